// Arithmetic on expressions. An int beside an Expr takes that Expr's type, and must fit it.
#pragma once

#include "expr.h"

namespace Halide {

namespace Internal {
/// `value` as a constant of the type of `other`.
Expr literal(const Expr& other, int value);
Expr report(const std::vector<Expr>& values, const Expr& condition, bool isRequirement);
Expr tagged(const std::vector<Expr>& resultAndKeys);

inline Expr printable(const char* text) {
  return Expr(std::string(text));
}
inline Expr printable(const Expr& e) {
  return e;
}
} // namespace Internal

#define CW_HALIDE_MIXED(name)                                                                      \
  Expr name(const Expr& a, const Expr& b);                                                         \
  inline Expr name(const Expr& a, int b) {                                                         \
    return name(a, Internal::literal(a, b));                                                       \
  }                                                                                                \
  inline Expr name(int a, const Expr& b) {                                                         \
    return name(Internal::literal(b, a), b);                                                       \
  }
#define CW_HALIDE_NUMERIC(name)                                                                    \
  CW_HALIDE_MIXED(name)                                                                            \
  inline Expr name(const Expr& a, float b) {                                                       \
    return name(a, Expr(b));                                                                       \
  }                                                                                                \
  inline Expr name(float a, const Expr& b) {                                                       \
    return name(Expr(a), b);                                                                       \
  }
CW_HALIDE_NUMERIC(operator+)
CW_HALIDE_NUMERIC(operator-)
CW_HALIDE_NUMERIC(operator*)
CW_HALIDE_NUMERIC(operator/)
CW_HALIDE_NUMERIC(operator%)
CW_HALIDE_NUMERIC(operator<)
CW_HALIDE_NUMERIC(operator<=)
CW_HALIDE_NUMERIC(operator>)
CW_HALIDE_NUMERIC(operator>=)
CW_HALIDE_NUMERIC(operator==)
CW_HALIDE_NUMERIC(operator!=)
CW_HALIDE_NUMERIC(min)
CW_HALIDE_NUMERIC(max)
CW_HALIDE_MIXED(operator&)
CW_HALIDE_MIXED(operator|)
CW_HALIDE_MIXED(operator^)
#undef CW_HALIDE_NUMERIC
#undef CW_HALIDE_MIXED

Expr operator-(const Expr& a);
Expr operator~(const Expr& a);
Expr operator!(const Expr& a);
Expr operator<<(const Expr& a, const Expr& b);
Expr operator>>(const Expr& a, const Expr& b);
Expr operator&&(const Expr& a, const Expr& b);
Expr operator||(const Expr& a, const Expr& b);

Expr cast(Type type, const Expr& a);
Expr saturating_cast(Type type, const Expr& a);
Expr reinterpret(Type type, const Expr& a);
/// A definition whose value depends on this leaves the memory as it is.
Expr undef(Type type);
template <class T>
Expr cast(const Expr& a) {
  return cast(type_of<T>(), a);
}
template <class T>
Expr saturating_cast(const Expr& a) {
  return saturating_cast(type_of<T>(), a);
}
template <class T>
Expr reinterpret(const Expr& a) {
  return reinterpret(type_of<T>(), a);
}
template <class T>
Expr undef() {
  return undef(type_of<T>());
}

/// These keep the type of `a`.
inline Expr& operator+=(Expr& a, const Expr& b) {
  return a = a + cast(a.type(), b);
}
inline Expr& operator-=(Expr& a, const Expr& b) {
  return a = a - cast(a.type(), b);
}
inline Expr& operator*=(Expr& a, const Expr& b) {
  return a = a * cast(a.type(), b);
}
inline Expr& operator/=(Expr& a, const Expr& b) {
  return a = a / cast(a.type(), b);
}

inline Expr operator&&(const Expr& a, bool b) {
  return b ? a : cast<bool>(0);
}
inline Expr operator&&(bool a, const Expr& b) {
  return b && a;
}
inline Expr operator||(const Expr& a, bool b) {
  return b ? cast<bool>(1) : a;
}
inline Expr operator||(bool a, const Expr& b) {
  return b || a;
}

template <class A, class B, class C, class... Rest, class = Internal::IfAll<Expr, A, B, C, Rest...>>
Expr min(A&& a, B&& b, C&& c, Rest&&... rest) {
  return min(a, min(b, c, rest...));
}
template <class A, class B, class C, class... Rest, class = Internal::IfAll<Expr, A, B, C, Rest...>>
Expr max(A&& a, B&& b, C&& c, Rest&&... rest) {
  return max(a, max(b, c, rest...));
}

Expr clamp(const Expr& a, const Expr& least, const Expr& most);
inline Expr unsafe_promise_clamped(const Expr& a, const Expr& least, const Expr& most) {
  return clamp(a, least, most);
}

Expr select(const Expr& condition, const Expr& a, const Expr& b);
Tuple select(const Expr& condition, const Tuple& a, const Tuple& b);
Tuple select(const Tuple& conditions, const Tuple& a, const Tuple& b);
/// Two calls may each be an Expr or a Tuple.
Expr select(const Expr& condition, const FuncRef& a, const FuncRef& b);
template <class... Rest, class = Internal::IfAll<Expr, Rest...>>
Expr select(const Expr& first, const Expr& a, const Expr& second, const Expr& b, Rest&&... rest) {
  return select(first, a, select(second, b, Expr(rest)...));
}
template <class Condition, class A, class... Rest,
          class = std::enable_if_t<std::is_same_v<A, Tuple> && (sizeof...(Rest) > 2)>>
Tuple select(const Condition& first, const A& a, const Rest&... rest) {
  return select(first, a, Tuple(select(rest...)));
}
/// An index that is out of range gives the last value.
Expr mux(const Expr& index, const std::vector<Expr>& values);
inline Expr mux(const Expr& index, std::initializer_list<Expr> values) {
  return mux(index, std::vector(values));
}
Tuple mux(const Expr& index, const std::vector<Tuple>& values);
inline Expr mux(const Expr& index, const Tuple& values) {
  return mux(index, values.as_vector());
}

/// No operation in `a` is fused with another, and its divisions stay divisions.
Expr strict_float(const Expr& a);
/// Gives `result`. A memoised function depends on the keys in its place, or else on its value.
template <class... Keys>
Expr memoize_tag(const Expr& result, const Keys&... keys) {
  return Internal::tagged({result, keys...});
}

/// In an update, each makes one store for each of its values. All are evaluated, and then stored.
Expr gather(const std::vector<Expr>& values);
inline Expr scatter(const std::vector<Expr>& values) {
  return gather(values);
}
template <class... Rest>
Expr gather(const Expr& first, const Rest&... rest) {
  return gather(std::vector<Expr>{first, rest...});
}
template <class... Rest>
Expr scatter(const Expr& first, const Rest&... rest) {
  return gather(first, rest...);
}

/// The context that the pipeline was given.
Expr user_context_value();

/// Marks the side of a select that loop partitioning should expect.
Expr likely(const Expr& a);
inline Expr likely_if_innermost(const Expr& a) {
  return likely(a);
}

/// Each gives its first value, and prints them all when it is evaluated.
inline Expr print_when(const Expr& condition, const std::vector<Expr>& values) {
  return Internal::report(values, condition, false);
}
inline Expr print(const std::vector<Expr>& values) {
  return print_when(cast<bool>(1), values);
}
template <class... Rest>
Expr print_when(const Expr& condition, const Expr& a, const Rest&... rest) {
  return Internal::report({a, Internal::printable(rest)...}, condition, false);
}
template <class... Rest>
Expr print(const Expr& a, const Rest&... rest) {
  return print_when(cast<bool>(1), a, rest...);
}
/// Gives `a`. If the condition is false, the pipeline fails and says the rest.
template <class... Rest>
Expr require(const Expr& condition, const Expr& a, const Rest&... rest) {
  return Internal::report({a, Internal::printable(rest)...}, condition, true);
}

/// These take a value, so that a pointer to one has the type that programs expect.
namespace ConciseCasts {
#define CW_HALIDE_CAST(name, T)                                                                    \
  inline Expr name(Expr a) {                                                                       \
    return cast<T>(a);                                                                             \
  }                                                                                                \
  inline Expr name##_sat(Expr a) {                                                                 \
    return saturating_cast<T>(a);                                                                  \
  }
CW_HALIDE_CAST(i8, int8_t)
CW_HALIDE_CAST(i16, int16_t)
CW_HALIDE_CAST(i32, int32_t)
CW_HALIDE_CAST(i64, int64_t)
CW_HALIDE_CAST(u8, uint8_t)
CW_HALIDE_CAST(u16, uint16_t)
CW_HALIDE_CAST(u32, uint32_t)
CW_HALIDE_CAST(u64, uint64_t)
CW_HALIDE_CAST(f16, float16_t)
CW_HALIDE_CAST(f32, float)
CW_HALIDE_CAST(f64, double)
#undef CW_HALIDE_CAST
} // namespace ConciseCasts

} // namespace Halide
