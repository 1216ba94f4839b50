// Written by fit.py. Do not edit.
#pragma once

namespace cw::math {

template <class T>
struct Fitted;

template <>
struct Fitted<float> {
  // Constants as sums of parts. A short part times an exponent is exact.
  static constexpr float kLn2[] = {0x1.62e43p-1f};
  static constexpr float kLn2Short[] = {0x1.62e4p-1f, 0x1.7f7d1cp-20f};
  static constexpr float kLog2OfE[] = {0x1.715476p+0f, 0x1.4ae0cp-26f};
  static constexpr float kTwiceLog2OfE[] = {0x1.715476p+1f, 0x1.4ae0cp-25f};
  static constexpr float kThirdOfTwiceLog2OfE[] = {0x1.ec709ep-1f, -0x1.e2fe02p-28f};
  static constexpr float kLog2Of10[] = {0x1.a934fp+1f};
  static constexpr float kLog10OfE[] = {0x1.bcb7b2p-2f};
  static constexpr float kRootOfHalf[] = {0x1.6a09e6p-1f};
  static constexpr float kOneOverPi[] = {0x1.45f306p-2f};
  static constexpr float kHalfPi[] = {0x1.921fb6p+0f, -0x1.777a5cp-25f, -0x1.ee59dap-50f};
  static constexpr float kHalfPiShort[] = {0x1.92p+0f, 0x1.fb4p-12f, 0x1.444p-24f, 0x1.68c234p-39f};
  static constexpr float kStirlingOffset[] = {0x1.acfe3ap-2f};
  static constexpr float kErfLimit[] = {0x1.f5c29p+1f};
  static constexpr float kErfcLimit[] = {0x1.433334p+3f};
  static constexpr float kLog10Of2Short[] = {0x1.344p-2f, 0x1.3509f8p-18f};

  // Coefficients from the constant term up, with the error before they were rounded.
  /// f(x) = f(0) + x P(x), within 2^-23.4.
  static constexpr float kExp[] = {0x1.fffff6p-1f, 0x1.fffdc4p-2f, 0x1.555a6cp-3f, 0x1.573a86p-5f,
                                   0x1.0fa836p-7f};
  /// f(x) = f(0) + x + x^2 P(x), within 2^-26.2.
  static constexpr float kExpm1[] = {0x1.fffffep-2f, 0x1.5554bp-3f, 0x1.555674p-5f, 0x1.122784p-7f,
                                     0x1.6bec1cp-10f};
  /// f(x) = f(0) + x P(x), within 2^-23.4.
  static constexpr float kExp2[] = {0x1.62e42ap-1f, 0x1.ebf9bcp-3f, 0x1.c6b754p-5f, 0x1.3ceab6p-7f,
                                    0x1.5bba18p-10f};
  /// f(x) = f(0) + x P(x), within 2^-28.9.
  static constexpr float kPreciseExp2[] = {0x1.62e43p-1f,  0x1.ebfbdcp-3f, 0x1.c6aee8p-5f,
                                           0x1.3b2d4ep-7f, 0x1.5f3e8p-10f, 0x1.41fbbp-13f};
  /// f(x) = f(0) + x P(x), within 2^-28.9.
  static constexpr float kExp10[] = {0x1.26bb1cp+1f, 0x1.53524ap+1f, 0x1.046f68p+1f,
                                     0x1.2bd9d6p+0f, 0x1.158476p-1f, 0x1.a68beap-3f};
  /// f(x) = x + x^3 P(x^2), within 2^-26.2.
  static constexpr float kSinh[] = {0x1.5554bp-3f, 0x1.1227a4p-7f};
  /// f(x) = 1 + x^2 P(x^2), within 2^-34.3.
  static constexpr float kCosh[] = {0x1p-1f, 0x1.55548p-5f, 0x1.6d964ap-10f};
  /// f(x) = x + x^3 P(x^2), within 2^-27.1.
  static constexpr float kSin[] = {-0x1.55554ap-3f, 0x1.110ebp-7f, -0x1.9f6908p-13f,
                                   0x1.5d56cp-19f};
  /// f(x) = x P(x^2), within 2^-27.5.
  static constexpr float kSinpi[] = {0x1.921fb6p+1f, -0x1.4abbc2p+2f, 0x1.4668bp+1f,
                                     -0x1.324ccap-1f, 0x1.3daff8p-4f};
  /// f(x) = x P(x^2), within 2^-26.0.
  static constexpr float kTan[] = {0x1p+0f, -0x1.88736cp-4f};
  static constexpr float kTanDenominator[] = {0x1p+0f, -0x1.b7726p-2f, 0x1.3e88b4p-7f};
  /// f(x) = x + x^3 P(x^2), within 2^-27.6.
  static constexpr float kAsin[] = {0x1.5555c8p-3f, 0x1.3301e4p-4f, 0x1.747e42p-5f, 0x1.8c28a2p-6f,
                                    0x1.596cc8p-5f};
  /// f(x) = x + x^3 P(x^2), within 2^-25.8.
  static constexpr float kAtan[] = {-0x1.5554dcp-2f, 0x1.9978f4p-3f,  -0x1.230aep-3f,
                                    0x1.b4e15p-4f,   -0x1.35570ap-4f, 0x1.61fea6p-5f,
                                    -0x1.0c2d16p-6f, 0x1.7ed446p-9f};
  /// f(x) = x + x^3 P(x^2), within 2^-25.5.
  static constexpr float kAtanNearZero[] = {-0x1.555454p-2f, 0x1.9924bcp-3f, -0x1.1c3704p-3f,
                                            0x1.49e176p-4f};
  /// f(x) = x P(x^2), within 2^-25.7.
  static constexpr float kErf[] = {0x1.20dd74p+0f, 0x1.85f604p-3f,  0x1.b01f38p-5f,
                                   0x1.ed96e8p-9f, 0x1.2ab954p-12f, 0x1.1326ep-19f};
  static constexpr float kErfDenominator[] = {0x1p+0f,        0x1.01109ap-1f,  0x1.d365ep-4f,
                                              0x1.ea85d4p-7f, 0x1.30c30ep-10f, 0x1.3f8896p-15f};
  /// erfc(x) = exp(-x^2) P(x), within 2^-27.4.
  static constexpr float kErfc[] = {0x1p+0f, 0x1.3d0a24p+0f, 0x1.76985ep-1f, 0x1.d5778p-3f,
                                    0x1.0cb11cp-5f};
  static constexpr float kErfcDenominator[] = {0x1p+0f,        0x1.2ef3dp+1f,  0x1.337e26p+1f,
                                               0x1.534eacp+0f, 0x1.a014c6p-2f, 0x1.dc3cf8p-5f};
  /// f(x) = f(0) + x P(x), within 2^-24.8.
  static constexpr float kReciprocalFactorial[] = {
      0x1.27886ep-1f,  -0x1.4fc546p-1f,  -0x1.5d9876p-5f, 0x1.5ad55ap-3f,
      -0x1.8d5058p-5f, -0x1.e2d986p-10f, 0x1.277c16p-9f};
  /// lgamma(x + 1/4) = (x - 3/4) (x - 7/4) P(x), within 2^-24.2.
  static constexpr float kLgamma[] = {0x1.f6739p-1f, 0x1.384f16p+2f, 0x1.a1d3aep+2f, 0x1.2f6e4cp+1f,
                                      0x1.397b44p-3f};
  static constexpr float kLgammaDenominator[] = {0x1p+0f,        0x1.9665p+2f,   0x1.837c0cp+3f,
                                                 0x1.e6fb32p+2f, 0x1.58ce4cp+0f, 0x1.43502p-5f};
  /// lgamma(x) = (x - 1/2) log(x) - x + log(2 pi) / 2 + P(1 / x^2) / x, within 2^-31.0.
  static constexpr float kStirling[] = {0x1.555552p-4f, -0x1.6bdbacp-9f, 0x1.81671p-11f};
  /// c atanh(x) = its Taylor series below x^3 + that power times P(x^2), within 2^-30.2.
  static constexpr float kLog2Tail[] = {0x1.ec70d2p-1f, 0x1.274c4ep-1f, 0x1.b94d0ep-2f};
  /// f(x) = f(0) + x + x^2 P(x), within 2^-25.0.
  static constexpr float kLog1p[] = {-0x1.fffffap-2f, 0x1.5556f4p-2f,  -0x1.00049ap-2f,
                                     0x1.98d2c2p-3f,  -0x1.535d2ep-3f, 0x1.318514p-3f,
                                     -0x1.25049cp-3f, 0x1.65c7bep-4f};
  /// f(x) = f(0) + x P(x), within 2^-22.5.
  static constexpr float kFastLog2[] = {0x1.715476p+0f,  -0x1.715528p-1f, 0x1.ec7724p-2f,
                                        -0x1.70e2a8p-2f, 0x1.25fd3p-2f,   -0x1.fdb326p-3f,
                                        0x1.df51d4p-3f,  -0x1.2a9facp-3f};
  /// f(x) = f(0) + x P(x), within 2^-23.5.
  static constexpr float kFastExp2[] = {0x1.62e4bap-1f, 0x1.ebdb56p-3f, 0x1.c91ce6p-5f,
                                        0x1.277858p-7f, 0x1.e974eep-10f};
  /// f(x) = x P(x^2), within 2^-21.3.
  static constexpr float kFastSinTurns[] = {0x1.921fb4p+2f, -0x1.4abb94p+5f, 0x1.46666p+6f,
                                            -0x1.32759p+6f, 0x1.4ac154p+5f,  -0x1.8f284ap+3f};
  /// f(x) = 1 + x^2 P(x^2), within 2^-26.3.
  static constexpr float kFastCosTurns[] = {-0x1.3bd3cap+4f, 0x1.03c1b4p+6f,  -0x1.55cd96p+6f,
                                            0x1.e1601p+5f,   -0x1.9fb40ep+4f, 0x1.a2efd6p+2f};
};

template <>
struct Fitted<double> {
  // Constants as sums of parts. A short part times an exponent is exact.
  static constexpr double kLn2[] = {0x1.62e42fefa39efp-1};
  static constexpr double kLn2Short[] = {0x1.62e42fefa38p-1, 0x1.ef35793c7673p-45};
  static constexpr double kLog2OfE[] = {0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56};
  static constexpr double kTwiceLog2OfE[] = {0x1.71547652b82fep+1, 0x1.777d0ffda0d24p-55};
  static constexpr double kThirdOfTwiceLog2OfE[] = {0x1.ec709dc3a03fdp-1, 0x1.d27f05548af0cp-55};
  static constexpr double kLog2Of10[] = {0x1.a934f0979a371p+1};
  static constexpr double kLog10OfE[] = {0x1.bcb7b1526e50ep-2};
  static constexpr double kRootOfHalf[] = {0x1.6a09e667f3bcdp-1};
  static constexpr double kOneOverPi[] = {0x1.45f306dc9c883p-2};
  static constexpr double kHalfPi[] = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54,
                                       -0x1.f1976b7ed8fbcp-110};
  static constexpr double kHalfPiShort[] = {0x1.921fb54p+0, 0x1.10b4612p-30, -0x1.676733bp-60,
                                            0x1.701b839a25205p-92};
  static constexpr double kStirlingOffset[] = {0x1.acfe390c97d69p-2};
  static constexpr double kErfLimit[] = {0x1.7b851eb851eb8p+2};
  static constexpr double kErfcLimit[] = {0x1.b4ccccccccccdp+4};
  static constexpr double kLog10Of2Short[] = {0x1.34413509f78p-2, 0x1.fef311f12b358p-46};

  // Coefficients from the constant term up, with the error before they were rounded.
  /// f(x) = f(0) + x P(x), within 2^-58.0.
  static constexpr double kExp[] = {0x1p+0,
                                    0x1.000000000000bp-1,
                                    0x1.55555555554b3p-3,
                                    0x1.5555555550161p-5,
                                    0x1.111111112f819p-7,
                                    0x1.6c16c18565e3ap-10,
                                    0x1.a01a0111df4a5p-13,
                                    0x1.a019973e0459ep-16,
                                    0x1.71df48855675dp-19,
                                    0x1.28afb33acf684p-22,
                                    0x1.ad5a118fec06cp-26};
  /// f(x) = f(0) + x + x^2 P(x), within 2^-55.6.
  static constexpr double kExpm1[] = {
      0x1.0000000000005p-1,  0x1.5555555555539p-3,  0x1.55555555522aep-5,  0x1.1111111118fafp-7,
      0x1.6c16c17ede4fcp-10, 0x1.a01a017517396p-13, 0x1.a019a766a9698p-16, 0x1.71de87f80156fp-19,
      0x1.28a1e918c0565p-22, 0x1.ae6bcf5eb23bp-26};
  /// f(x) = f(0) + x P(x), within 2^-58.0.
  static constexpr double kExp2[] = {
      0x1.62e42fefa39efp-1,  0x1.ebfbdff82c5a4p-3,  0x1.c6b08d7049fe8p-5,  0x1.3b2ab6fba00f2p-7,
      0x1.5d87fe78cd69ap-10, 0x1.4309130ee109fp-13, 0x1.ffcbfba99a945p-17, 0x1.62bfc787bd1d6p-20,
      0x1.b5267c8e9fe99p-24, 0x1.e61b763b48975p-28, 0x1.e79c60edc3a83p-32};
  /// f(x) = f(0) + x P(x), within 2^-58.0.
  static constexpr double kPreciseExp2[] = {
      0x1.62e42fefa39efp-1,  0x1.ebfbdff82c5a4p-3,  0x1.c6b08d7049fe8p-5,  0x1.3b2ab6fba00f2p-7,
      0x1.5d87fe78cd69ap-10, 0x1.4309130ee109fp-13, 0x1.ffcbfba99a945p-17, 0x1.62bfc787bd1d6p-20,
      0x1.b5267c8e9fe99p-24, 0x1.e61b763b48975p-28, 0x1.e79c60edc3a83p-32};
  /// f(x) = f(0) + x P(x), within 2^-58.0.
  static constexpr double kExp10[] = {
      0x1.26bb1bbb55516p+1, 0x1.53524c73cea77p+1,  0x1.0470591de2c29p+1, 0x1.2bd7609fd4f04p+0,
      0x1.1429ffd1f3a04p-1, 0x1.a7ed70a1f488dp-3,  0x1.16e4df63df347p-4, 0x1.41165e486be4bp-6,
      0x1.4898b466bbdbbp-8, 0x1.2f7482ec28162p-10, 0x1.f996499f7ef7p-13};
  /// f(x) = x + x^3 P(x^2), within 2^-61.7.
  static constexpr double kSinh[] = {0x1.5555555555559p-3, 0x1.111111110f6c8p-7,
                                     0x1.a01a01afdb567p-13, 0x1.71ddf86b2b2a4p-19,
                                     0x1.af5e981b42fedp-26};
  /// f(x) = 1 + x^2 P(x^2), within 2^-58.1.
  static constexpr double kCosh[] = {0x1.000000000000bp-1, 0x1.55555555500aap-5,
                                     0x1.6c16c1858b948p-10, 0x1.a01996ddf138fp-16,
                                     0x1.28b006e4a9d66p-22};
  /// f(x) = x + x^3 P(x^2), within 2^-61.6.
  static constexpr double kSin[] = {
      -0x1.5555555555555p-3,  0x1.11111111110cp-7,   -0x1.a01a01a0147a9p-13, 0x1.71de3a528034cp-19,
      -0x1.ae6454c7c9c5cp-26, 0x1.6123ca3f3192dp-33, -0x1.ae42df74932ebp-41, 0x1.8822f6bbbfee2p-49};
  /// f(x) = x P(x^2), within 2^-61.8.
  static constexpr double kSinpi[] = {
      0x1.921fb54442d18p+1,  -0x1.4abbce625be52p+2,  0x1.466bc6775aa6ep+1,
      -0x1.32d2cce627543p-1, 0x1.5078348519133p-4,   -0x1.e3074ddd20dd8p-8,
      0x1.e8f35e9e59279p-12, -0x1.6f797732e3087p-16, 0x1.9d1b8b4c383a9p-21};
  /// f(x) = x P(x^2), within 2^-66.2.
  static constexpr double kTan[] = {0x1p+0, -0x1.112b6be5ad77cp-3, 0x1.c0e893c08c4ep-9,
                                    -0x1.2bac54f1aa0e9p-16};
  static constexpr double kTanDenominator[] = {0x1p+0, -0x1.ddeb0b482c113p-2, 0x1.a47a1b707408fp-6,
                                               -0x1.46f6d64f1a5adp-12, 0x1.0b78aa0c2b10ap-21};
  /// f(x) = x + x^3 P(x^2), within 2^-55.9.
  static constexpr double kAsin[] = {
      0x1.555555555539p-3,  0x1.333333336e7cfp-4, 0x1.6db6db427c43cp-5,  0x1.f1c72c38747a7p-6,
      0x1.6e89f44b29384p-6, 0x1.1c6be1105eb63p-6, 0x1.c6fdcc45cebeep-7,  0x1.8ec2bc27a9998p-7,
      0x1.abd16639dea4cp-8, 0x1.3ff359a570f9ap-6, -0x1.09d1348cc468ap-6, 0x1.056cc93fc2f67p-5};
  /// f(x) = x + x^3 P(x^2), within 2^-55.0.
  static constexpr double kAtan[] = {
      -0x1.555555555544cp-2,  0x1.99999999840dfp-3,  -0x1.2492491fa19dfp-3, 0x1.c71c709e06cd5p-4,
      -0x1.745d02300c467p-4,  0x1.3b12b2e05fc17p-4,  -0x1.11089cce01c7fp-4, 0x1.e17815536439ap-5,
      -0x1.ad32b3d65ebe4p-5,  0x1.7ee3e53533ed8p-5,  -0x1.4f44ff7056dfep-5, 0x1.1715a52dc3266p-5,
      -0x1.a72626dea2127p-6,  0x1.162bc51d1c0e4p-6,  -0x1.2cf6c4aa70cf7p-7, 0x1.f96b75d80e53dp-9,
      -0x1.312955d065853p-10, 0x1.d3b985be3a40ap-13, -0x1.53e4932f7d28ap-16};
  /// f(x) = x + x^3 P(x^2), within 2^-59.4.
  static constexpr double kAtanNearZero[] = {
      -0x1.555555555553dp-2, 0x1.99999999957cep-3, -0x1.24924922aa508p-3, 0x1.c71c70e50f11fp-4,
      -0x1.745cf8c3874fp-4,  0x1.3b11179646b91p-4, -0x1.10eba8d3bf1cap-4, 0x1.df0e80c2d3687p-5,
      -0x1.9ccf817de6889p-5, 0x1.37ce2656156a5p-5, -0x1.255b4ceb5699ep-6};
  /// f(x) = x P(x^2), within 2^-54.9.
  static constexpr double kErf[] = {
      0x1.20dd750429b6dp+0,  0x1.c2e379919b6c7p-3,  0x1.0ed339ced05e9p-4,  0x1.c3789db4e77f1p-8,
      0x1.c094ac74fd15fp-11, 0x1.dd9ddd033dc1fp-15, 0x1.05b99bc069564p-18, 0x1.6be6cfc9724bbp-23,
      0x1.d07b08cffcbacp-28, 0x1.7a220c372dd7fp-33, 0x1.d58ebcbfb07bcp-39, 0x1.91322b3345b21p-46,
      0x1.21e89d7a8cd92p-56};
  static constexpr double kErfDenominator[] = {0x1p+0,
                                               0x1.0e906694f0c29p-1,
                                               0x1.13f555758b475p-3,
                                               0x1.6834a2005551ep-6,
                                               0x1.50237a1ee7055p-9,
                                               0x1.da1bdd34838e6p-13,
                                               0x1.03fe6b3c3163bp-16,
                                               0x1.c03df5420c336p-21,
                                               0x1.2df1252871862p-25,
                                               0x1.351471d2d2ce1p-30,
                                               0x1.c0741c606c5adp-36,
                                               0x1.75b89885c7e5bp-42,
                                               0x1.fe4c13c43e28dp-51};
  /// erfc(x) = exp(-x^2) P(x), within 2^-54.1.
  static constexpr double kErfc[] = {0x1p+0,
                                     0x1.1872c194c3daap+1,
                                     0x1.2ff9bdc504702p+1,
                                     0x1.a2a497e1d4a9bp+0,
                                     0x1.8fb9cad6cc731p-1,
                                     0x1.114844bb59fdap-2,
                                     0x1.0b87c02474cd5p-4,
                                     0x1.6adc036ff5efap-7,
                                     0x1.37ba3f6cd3e5fp-10,
                                     0x1.063c606a7f509p-14};
  static constexpr double kErfcDenominator[] = {0x1p+0,
                                                0x1.a8e17c16d8b41p+1,
                                                0x1.47b37b1e67627p+2,
                                                0x1.3622b700e5b74p+2,
                                                0x1.900c51561c9adp+1,
                                                0x1.70cbd3fa9d4dp+0,
                                                0x1.ee5f6df526258p-2,
                                                0x1.de806c2273498p-4,
                                                0x1.427bcdcf04796p-6,
                                                0x1.1442e6924ce85p-9,
                                                0x1.d0cd0a1ab1c1ep-14};
  /// f(x) = f(0) + x P(x), within 2^-61.2.
  static constexpr double kReciprocalFactorial[] = {
      0x1.2788cfc6fb618p-1,  -0x1.4fcf4026af9bcp-1,  -0x1.5815e8fa36e6dp-5,
      0x1.5512320b8b493p-3,  -0x1.59af10480c3ap-5,   -0x1.3b4af13ef35c7p-7,
      0x1.d919b9422fd73p-8,  -0x1.317076b82047bp-10, -0x1.c37058d9bbc64p-13,
      0x1.0c9d17ee102fbp-13, -0x1.5274188f7ce24p-16, -0x1.48dcab2c5ee99p-20,
      0x1.2f33f9328af4bp-20, -0x1.d0112e0ce8afbp-23, 0x1.20c7d20c895eep-26};
  /// lgamma(x + 1/4) = (x - 3/4) (x - 7/4) P(x), within 2^-52.6.
  static constexpr double kLgamma[] = {
      0x1.f6739273f2303p-1, 0x1.889965e996e69p+3, 0x1.e7088d11d35e8p+5, 0x1.3425bebb6b947p+7,
      0x1.ab2093defe7dcp+7, 0x1.45c4dc39c71edp+7, 0x1.06fe475a859eap+6, 0x1.9db8917cd7bd1p+3,
      0x1.0f9639878bb29p+0, 0x1.a889551b4c2fcp-6, 0x1.4a7fd2898bbbfp-15};
  static constexpr double kLgammaDenominator[] = {0x1p+0,
                                                  0x1.bc22c50116087p+3,
                                                  0x1.3773328c168acp+6,
                                                  0x1.c7fe13288df7ap+7,
                                                  0x1.78d5fc835a069p+8,
                                                  0x1.65011a21e02b8p+8,
                                                  0x1.7b94a16efc565p+7,
                                                  0x1.ad9d8896b3701p+5,
                                                  0x1.d6eef3c229122p+2,
                                                  0x1.a431f1a28c4d7p-2,
                                                  0x1.99fdbc6e4f572p-8};
  /// lgamma(x) = (x - 1/2) log(x) - x + log(2 pi) / 2 + P(1 / x^2) / x, within 2^-58.6.
  static constexpr double kStirling[] = {
      0x1.5555555555549p-4,   -0x1.6c16c16bb504cp-9, 0x1.a019ffdf12aefp-11,
      -0x1.381295102d8dep-11, 0x1.b90db4a9e9833p-11, -0x1.f0bf4db8f696cp-10,
      0x1.7a7ff222483fep-8,   -0x1.258fabf19c41bp-6, 0x1.1b3c2de7f941p-5};
  /// c atanh(x) = its Taylor series below x^5 + that power times P(x^2), within 2^-66.3.
  static constexpr double kLog2Tail[] = {
      0x1.2776c50ef9d24p-1, 0x1.a61762a759a1dp-2, 0x1.484b1421835b2p-2, 0x1.0c9a63de79a0ap-2,
      0x1.c69f8935fb096p-3, 0x1.87b106e41252dp-3, 0x1.85e6891a4aeeap-3};
  /// c atanh(x) = its Taylor series below x^3 + that power times P(x^2), within 2^-59.5.
  static constexpr double kTwiceAtanh[] = {
      0x1.5555555555592p-1, 0x1.999999997fdb5p-2, 0x1.24924941f12bap-2, 0x1.c71c520967ddap-3,
      0x1.74663ee3e0e4cp-3, 0x1.39a1bb59967bfp-3, 0x1.2f055bc6a9d7cp-3};
};

/// 1 / (2 pi) in base 2^32, from two words before the point.
constexpr unsigned [[clang::address_space(4)]] kTurnsPerRadian[] = {
    0x00000000, 0x00000000, 0x28be60db, 0x9391054a, 0x7f09d5f4, 0x7d4d3770, 0x36d8a566, 0x4f10e410,
    0x7f9458ea, 0xf7aef158, 0x6dc91b8e, 0x909374b8, 0x01924bba, 0x82746487, 0x3f877ac7, 0x2c4a69cf,
    0xba208d7d, 0x4baed121, 0x3a671c09, 0xad17df90, 0x4e64758e, 0x60d4ce7d, 0x272117e2, 0xef7e4a0e,
    0xc7fe25ff, 0xf7816603, 0xfbcbc462, 0xd6829b47, 0xdb4d9fb3, 0xc9f2c26d, 0xd3d18fd9, 0xa797fa8b,
    0x5d49eeb1, 0xfaf97c5e, 0xcf41ce7d, 0xe294a4ba, 0x9afed7ec, 0x47e35742, 0x1580cc11};

} // namespace cw::math
