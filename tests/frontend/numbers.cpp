#include "numbers.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace cw::test {
namespace {

int greatestExponent(const NumberType& type) {
  return (1 << (type.bits - type.precision - 1)) - 1;
}

Number toWhole(Number value, Rounding mode) {
  if (mode == Rounding::Nearest)
    return std::rint(value);
  if (mode == Rounding::TowardsZero)
    return std::trunc(value);
  return mode == Rounding::Up ? std::ceil(value) : std::floor(value);
}

} // namespace

std::string NumberType::vector(int width) const {
  return width == 1 ? name : name + std::to_string(width);
}

Number NumberType::lowest() const {
  if (isFloat())
    return -highest();
  return isSigned ? -highest() - 1 : 0;
}

Number NumberType::highest() const {
  return isFloat() ? std::ldexp(2 - ulp(1), greatestExponent(*this))
                   : std::ldexp(1.0L, bits - isSigned) - 1;
}

Number NumberType::ulp(Number value) const {
  return std::ldexp(1.0L, std::max(std::ilogb(value), 1 - greatestExponent(*this)) - precision + 1);
}

Number NumberType::round(Number value, Rounding mode) const {
  if (!isFloat())
    return std::isnan(value) ? 0 : std::clamp(toWhole(value, mode), lowest(), highest()) + 0;
  if (!std::isfinite(value))
    return value;
  const Number rounded = toWhole(value / ulp(value), mode) * ulp(value);
  if (std::fabs(rounded) <= highest())
    return rounded;
  const bool outwards =
      mode == Rounding::Nearest || mode == (value > 0 ? Rounding::Up : Rounding::Down);
  return std::copysign(outwards ? HUGE_VALL : highest(), value);
}

std::uint64_t NumberType::toBits(Number value) const {
  if (!isFloat())
    return static_cast<std::uint64_t>(static_cast<__int128>(value));
  const std::uint64_t sign = std::uint64_t{std::signbit(value)} << (bits - 1);
  const std::uint64_t unit = std::uint64_t{1} << (precision - 1);
  const int bias = greatestExponent(*this);
  if (!std::isfinite(value))
    return sign | (2 * bias + 1) * unit | (std::isnan(value) ? unit / 2 : 0);
  const int exponent = std::max(std::ilogb(value), 1 - bias);
  return sign |
         ((exponent + bias - 1) * unit + static_cast<std::uint64_t>(std::fabs(value) / ulp(value)));
}

Number NumberType::fromBits(std::uint64_t pattern) const {
  pattern &= ~std::uint64_t{0} >> (64 - bits);
  const bool isNegative = isSigned && pattern >> (bits - 1);
  if (!isFloat())
    return static_cast<Number>(pattern) - (isNegative ? std::ldexp(1.0L, bits) : 0);
  const std::uint64_t unit = std::uint64_t{1} << (precision - 1);
  const int bias = greatestExponent(*this);
  const int field = static_cast<int>(pattern / unit) & (2 * bias + 1);
  Number magnitude = pattern % unit ? std::nanl("") : HUGE_VALL;
  if (field <= 2 * bias)
    magnitude = std::ldexp(static_cast<Number>(pattern % unit + (field ? unit : 0)),
                           std::max(field, 1) - bias - precision + 1);
  return isNegative ? -magnitude : magnitude;
}

Number NumberType::sample(std::mt19937_64& random) const {
  const auto between = [&](int low, int high) {
    return low + static_cast<int>(random() % (high - low + 1));
  };
  const Number sign = isSigned && random() % 2 ? -1 : 1;
  switch (random() % 4) {
  case 0: {
    const std::array specials{0.0L, 1.0L, fromBits(1), highest(), HUGE_VALL, std::nanl("")};
    return round(sign * specials[random() % specials.size()]);
  }
  case 1: {
    const Number power = std::ldexp(1.0L, std::min(8 * between(1, 8), bits * 2) - between(0, 1));
    return round(sign * (power + between(-2, 2) * (isFloat() ? ulp(power) / 2 : 1)));
  }
  case 2:
    return round(sign * between(0, 1200) / 4);
  default:
    return fromBits(random());
  }
}

NumberType integerOf(int bits, bool isSigned) {
  return *std::ranges::find_if(kIntegers, [&](const NumberType& type) {
    return type.bits == bits && type.isSigned == isSigned;
  });
}

std::vector<std::byte> pack(const NumberType& type, const std::vector<Number>& values) {
  std::vector<std::byte> bytes(values.size() * type.size());
  for (std::size_t index = 0; index < values.size(); ++index) {
    const std::uint64_t pattern = type.toBits(values[index]);
    std::memcpy(&bytes[index * type.size()], &pattern, type.size());
  }
  return bytes;
}

std::vector<Number> unpack(const NumberType& type, const std::vector<std::byte>& bytes) {
  std::vector<Number> values;
  for (std::size_t offset = 0; offset < bytes.size(); offset += type.size()) {
    std::uint64_t pattern = 0;
    std::memcpy(&pattern, &bytes[offset], type.size());
    values.push_back(type.fromBits(pattern));
  }
  return values;
}

bool isSame(Number a, Number b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

} // namespace cw::test
