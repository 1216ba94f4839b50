// OpenCL C's scalar types on the host. A long double holds every value of each exactly.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace cw::test {

using Number = long double;

enum class Rounding : std::uint8_t { Nearest, TowardsZero, Up, Down };

struct NumberType {
  const char* name = "";
  int bits = 0;
  bool isSigned = false;
  int precision = 0; ///< The bits of a floating-point type's significand; 0 for an integer.

  [[nodiscard]] bool isFloat() const { return precision != 0; }
  [[nodiscard]] std::size_t size() const { return bits / 8; }
  [[nodiscard]] std::string vector(int width) const;
  [[nodiscard]] Number lowest() const;
  [[nodiscard]] Number highest() const;

  /// The nearest value in the direction of `mode`. An integer type saturates.
  [[nodiscard]] Number round(Number value, Rounding mode = Rounding::Nearest) const;
  /// The gap between the floating-point values around `value`.
  [[nodiscard]] Number ulp(Number value) const;

  [[nodiscard]] std::uint64_t toBits(Number value) const;
  /// Ignores the bits beyond the type's.
  [[nodiscard]] Number fromBits(std::uint64_t pattern) const;

  /// A special value, one near a power of two, a small one or any bit pattern.
  [[nodiscard]] Number sample(std::mt19937_64& random) const;
};

inline constexpr NumberType kChar{"char", 8, true}, kUchar{"uchar", 8};
inline constexpr NumberType kShort{"short", 16, true}, kUshort{"ushort", 16};
inline constexpr NumberType kInt{"int", 32, true}, kUint{"uint", 32};
inline constexpr NumberType kLong{"long", 64, true}, kUlong{"ulong", 64};
inline constexpr NumberType kHalf{"half", 16, true, 11};
inline constexpr NumberType kFloat{"float", 32, true, 24}, kDouble{"double", 64, true, 53};

inline constexpr std::array kIntegers{kChar, kUchar, kShort, kUshort, kInt, kUint, kLong, kUlong};
inline constexpr std::array kFloats{kFloat, kDouble};
inline constexpr std::array kScalars{kChar, kUchar, kShort, kUshort, kInt,
                                     kUint, kLong,  kUlong, kFloat,  kDouble};
inline constexpr std::array kWidths{2, 3, 4, 8, 16};

NumberType integerOf(int bits, bool isSigned);

std::vector<std::byte> pack(const NumberType& type, const std::vector<Number>& values);
std::vector<Number> unpack(const NumberType& type, const std::vector<std::byte>& bytes);

/// Equal with the same sign, or both NaN.
bool isSame(Number a, Number b);

/// Whether it would be subnormal as a float, which some devices flush.
inline bool isTiny(Number value) {
  return value != 0 && value > -0x1p-126L && value < 0x1p-126L;
}

} // namespace cw::test
