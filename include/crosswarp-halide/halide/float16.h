// IEEE half precision, on the host.
#pragma once

#include "vocabulary.h"

#include <cmath>

namespace Halide {

class float16_t {
public:
  static constexpr int mantissa_bits = 10;
  static constexpr uint16_t sign_mask = 0x8000, exponent_mask = 0x7c00, mantissa_mask = 0x03ff;

  float16_t() = default;
  explicit float16_t(double value) : value_(static_cast<_Float16>(value)) {}
  explicit operator double() const { return static_cast<double>(value_); }
  explicit operator float() const { return static_cast<float>(value_); }
  explicit operator int() const { return static_cast<int>(value_); }

  static float16_t make_from_bits(uint16_t bits) {
    float16_t made;
    memcpy(&made.value_, &bits, sizeof bits);
    return made;
  }
  static float16_t make_zero() { return make_from_bits(0); }
  static float16_t make_negative_zero() { return make_from_bits(sign_mask); }
  static float16_t make_infinity() { return make_from_bits(exponent_mask); }
  static float16_t make_negative_infinity() { return -make_infinity(); }
  static float16_t make_nan() { return float16_t(NAN); }
  uint16_t to_bits() const {
    uint16_t bits = 0;
    memcpy(&bits, &value_, sizeof bits);
    return bits;
  }

  bool is_nan() const { return std::isnan(number()); }
  bool is_infinity() const { return std::isinf(number()); }
  bool is_negative() const { return (to_bits() & sign_mask) != 0; }
  bool is_zero() const { return number() == 0; }

  float16_t operator-() const { return make_from_bits(to_bits() ^ sign_mask); }
#define CW_HALIDE_ARITHMETIC(op)                                                                   \
  float16_t operator op(float16_t other) const { return float16_t(number() op other.number()); }   \
  float16_t& operator op## = (float16_t other) { return *this = *this op other; }
#define CW_HALIDE_COMPARISON(op)                                                                   \
  bool operator op(float16_t other) const { return number() op other.number(); }
  CW_HALIDE_ARITHMETIC(+)
  CW_HALIDE_ARITHMETIC(-)
  CW_HALIDE_ARITHMETIC(*)
  CW_HALIDE_ARITHMETIC(/)
  CW_HALIDE_COMPARISON(==)
  CW_HALIDE_COMPARISON(!=)
  CW_HALIDE_COMPARISON(<)
  CW_HALIDE_COMPARISON(<=)
  CW_HALIDE_COMPARISON(>)
  CW_HALIDE_COMPARISON(>=)
#undef CW_HALIDE_ARITHMETIC
#undef CW_HALIDE_COMPARISON

private:
  double number() const { return static_cast<double>(value_); }
  _Float16 value_ = 0;
};

} // namespace Halide

template <>
constexpr halide_type_t halide_type_of<Halide::float16_t>() {
  return {halide_type_float, 16};
}
