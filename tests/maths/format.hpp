// The floating-point types under test. Their values are held in doubles.
#pragma once

#include <array>
#include <cmath>
#include <string_view>

namespace cw::test::maths {

struct Format {
  std::string_view name; ///< In OpenCL C.
  int precision;
  int maxExponent; ///< 2^maxExponent overflows.

  [[nodiscard]] bool isFloat() const { return precision == 24; }
  [[nodiscard]] double leastNormal() const { return std::ldexp(1.0, 2 - maxExponent); }
  [[nodiscard]] double least() const { return std::ldexp(leastNormal(), 1 - precision); }
  [[nodiscard]] double greatest() const { return next(INFINITY, 0); }

  [[nodiscard]] double round(long double x) const {
    return isFloat() ? static_cast<float>(x) : static_cast<double>(x);
  }
  [[nodiscard]] double next(double from, double towards) const {
    return isFloat() ? std::nextafterf(from, towards) : std::nextafter(from, towards);
  }
};

inline constexpr Format kFloat{"float", 24, 128};
inline constexpr Format kDouble{"double", 53, 1024};

/// Those that a function does not take are zero.
using Operands = std::array<double, 3>;

} // namespace cw::test::maths
