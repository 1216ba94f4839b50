#include "maths/inputs.hpp"

#include <algorithm>
#include <climits>
#include <numbers>
#include <random>

namespace cw::test::maths {
namespace {

/// The fewer operands a function has, the more values each can take.
std::vector<double> specialValues(const Format& format, std::size_t operandCount) {
  const double lastOdd = std::ldexp(1.0, format.precision) - 1;
  std::vector<double> values{0, 1, INFINITY, NAN, format.least(), format.greatest()};
  if (operandCount <= 2)
    values.insert(values.end(), {0.5, 1.5, 2, 3, lastOdd, lastOdd + 1, format.leastNormal(),
                                 format.next(1, 0), format.next(1, 2)});
  if (operandCount == 1) {
    // The numbers of each format that are nearest to a multiple of pi / 2.
    values.push_back(format.isFloat() ? 0x1.f37c8ap+95 : 0x1.6ac5b262ca1ffp+849);
    const double overflow = format.maxExponent;
    const double underflow = -std::log2(format.least());
    for (const double exponent : {overflow, overflow + 1, overflow - 2, underflow, underflow + 1})
      for (const double log2OfBase : {1.0, std::numbers::log2e, std::log2(10.0)})
        values.push_back(format.round(exponent / log2OfBase));
    values.insert(values.end(), {0.25, 0.75, 2.5, 4, 10, 12, 28, 35, 171, lastOdd / 2});
    for (const double value : std::vector(values))
      values.insert(values.end(), {format.next(value, 0), format.next(value, INFINITY)});
  }
  for (const double value : std::vector(values))
    values.push_back(-value);
  return values;
}

std::vector<double> specialIntegers(const Format& format) {
  std::vector<double> values{0, INT_MIN};
  for (const int n : {1, 2, 3, format.maxExponent, 2 * format.maxExponent + format.precision - 3,
                      (1 << 24) + 1, INT_MAX})
    values.insert(values.end(), {1.0 * n, -1.0 * n});
  return values;
}

/// Uses only the engine, because the standard's distributions differ between libraries.
class Generator {
public:
  explicit Generator(const Format& format) : format_(format) {}

  Operands operands(std::string_view types) {
    const double x = real();
    if (types == "x")
      return {x};
    if (types == "xi")
      return {x, integer(x)};
    const double y = second(x);
    return {x, y, types == "xx" ? 0 : third(x, y)};
  }

private:
  int upTo(int count) { return static_cast<int>(engine_() % count); }
  int around(int reach) { return upTo(2 * reach + 1) - reach; }
  long double fraction() { return std::ldexp(static_cast<long double>(engine_()), -64); }
  long double within(double reach) { return (2 * fraction() - 1) * reach; }
  long double ofExponent(int n) { return std::ldexp((1 + fraction()) * (upTo(2) ? 1 : -1), n); }

  /// Off by a random number of low bits.
  double near(long double x) {
    return format_.round(x * (1 + std::ldexp(within(2), -upTo(format_.precision + 4))));
  }

  double real() {
    const int range = format_.maxExponent + format_.precision;
    switch (upTo(8)) {
    case 0:
      return format_.round(ofExponent(upTo(range + format_.maxExponent) - range));
    case 1:
      return format_.round(ofExponent(around(format_.precision + 4)));
    case 2:
      return near(around(1 << upTo(8)) / 2.0);
    case 3:
      return format_.round(std::floor(ofExponent(upTo(format_.precision))) *
                           std::numbers::pi_v<long double> / 2);
    case 4: // Few bits, so that results are exact or ties.
      return format_.round(std::ldexp(around(1 << upTo(format_.precision / 2 + 3)), around(8)));
    case 5:
      return format_.round(within(1));
    default:
      return format_.round(within(std::exp2(fraction() * std::log2(2 * range))));
    }
  }

  /// An exponent that keeps the power of x in range, or nearly.
  long double exponentFor(double x) {
    return within(format_.maxExponent + format_.precision) / std::log2(std::abs(x));
  }

  double second(double x) {
    switch (upTo(6)) {
    case 0:
      return format_.round(exponentFor(x));
    case 1:
      return format_.round(std::rint(exponentFor(x)));
    case 2:
      return near(x / (around(1 << upTo(20)) + upTo(2) / 2.0));
    case 3:
      return format_.round(x * ofExponent(around(3)));
    default:
      return real();
    }
  }

  double third(double x, double y) {
    const long double product = static_cast<long double>(x) * y;
    switch (upTo(3)) {
    case 0:
      return near(-product);
    case 1:
      return format_.round(product * ofExponent(around(2 * format_.precision + 10)));
    default:
      return real();
    }
  }

  double integer(double x) {
    const long double exponent = exponentFor(x);
    if (upTo(2) && std::abs(exponent) < INT_MAX)
      return static_cast<int>(exponent);
    return around(1 << (upTo(4) ? upTo(12) : upTo(30)));
  }

  Format format_;
  std::mt19937_64 engine_;
};

} // namespace

std::vector<Operands> inputs(std::string_view signature, const Format& format, std::size_t count) {
  const std::string_view types = signature.substr(1);
  std::vector<Operands> list(1);
  for (std::size_t position = 0; position < types.size(); ++position) {
    const std::vector<double> values =
        types[position] == 'i' ? specialIntegers(format) : specialValues(format, types.size());
    std::vector<Operands> longer;
    for (Operands operands : list)
      for (const double value : values) {
        operands[position] = value;
        longer.push_back(operands);
      }
    list = std::move(longer);
  }

  Generator generator(format);
  std::generate_n(std::back_inserter(list), count, [&] { return generator.operands(types); });
  return list;
}

} // namespace cw::test::maths
