// The few helpers of Halide::Internal that ordinary programs use, and calls to C functions.
#pragma once

#include "arithmetic.h"

#include <optional>
#include <sstream>

namespace Halide::Internal {

template <class T>
Expr make_const(Type type, T value) {
  using Widest = std::conditional_t<std::is_floating_point_v<T>, double,
                                    std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>;
  return cast(type, Expr(static_cast<Widest>(value)));
}
inline Expr make_zero(Type type) {
  return make_const(type, 0);
}
inline Expr make_one(Type type) {
  return make_const(type, 1);
}
inline Expr const_true() {
  return make_one(Bool());
}
inline Expr const_false() {
  return make_zero(Bool());
}

Expr simplify(const Expr& e);
std::optional<int64_t> as_const_int(const Expr& e);
bool is_const(const Expr& e);
inline bool equal(const Expr& a, const Expr& b) {
  return a.same_as(b);
}
inline bool is_const_zero(const Expr& e) {
  return e.same_as(make_zero(e.type()));
}
inline bool is_const_one(const Expr& e) {
  return e.same_as(make_one(e.type()));
}
inline bool can_prove(const Expr& e) {
  return is_const_one(simplify(e));
}
std::string unique_name(const std::string& prefix);

template <class To, class From>
To reinterpret_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

/// Collects a message, and throws it at the end of the statement.
struct Complaint : std::ostringstream {
  struct Thrower {
    [[noreturn]] void operator&(const std::ostream& said) const {
      throw CompileError(static_cast<const Complaint&>(said).str());
    }
  };
};

struct Call {
  enum CallType { Extern, PureExtern };
  /// A call to the C function `name`.
  static Expr make(Type type, const std::string& name, const std::vector<Expr>& args, CallType);
};

template <class Result, class... Parameters, class... Args>
Expr callExtern(const char* name, const Args&... args) {
  if (((args.type() != type_of<Parameters>()) || ...))
    throw CompileError(std::string("an argument of '") + name + "' has the wrong type");
  return Call::make(type_of<Result>(), name, {args...}, Call::Extern);
}

} // namespace Halide::Internal

#define _halide_user_assert(condition)                                                             \
  (condition) ? void()                                                                             \
              : Halide::Internal::Complaint::Thrower() & Halide::Internal::Complaint().flush()

// HalideExtern_N(result, name, types...) lets an expression call the C function `name`.
#define CW_HALIDE_EXTERN(name, parameters, arguments, ...)                                         \
  inline Halide::Expr name parameters {                                                            \
    return Halide::Internal::callExtern<__VA_ARGS__> arguments;                                    \
  }
#define HalideExtern_1(R, name, A) CW_HALIDE_EXTERN(name, (Halide::Expr a), (#name, a), R, A)
#define HalideExtern_2(R, name, A, B)                                                              \
  CW_HALIDE_EXTERN(name, (Halide::Expr a, Halide::Expr b), (#name, a, b), R, A, B)
#define HalideExtern_3(R, name, A, B, C)                                                           \
  CW_HALIDE_EXTERN(name, (Halide::Expr a, Halide::Expr b, Halide::Expr c), (#name, a, b, c), R, A, \
                   B, C)
#define HalideExtern_4(R, name, A, B, C, D)                                                        \
  CW_HALIDE_EXTERN(name, (Halide::Expr a, Halide::Expr b, Halide::Expr c, Halide::Expr d),         \
                   (#name, a, b, c, d), R, A, B, C, D)
#define HalideExtern_5(R, name, A, B, C, D, E)                                                     \
  CW_HALIDE_EXTERN(                                                                                \
      name, (Halide::Expr a, Halide::Expr b, Halide::Expr c, Halide::Expr d, Halide::Expr e),      \
      (#name, a, b, c, d, e), R, A, B, C, D, E)
#define HalidePureExtern_1 HalideExtern_1
#define HalidePureExtern_2 HalideExtern_2
#define HalidePureExtern_3 HalideExtern_3
#define HalidePureExtern_4 HalideExtern_4
#define HalidePureExtern_5 HalideExtern_5
