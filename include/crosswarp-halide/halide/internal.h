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
std::optional<uint64_t> as_const_uint(const Expr& e);
std::optional<double> as_const_float(const Expr& e);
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

/// What all of a process's JIT pipelines share.
struct JITSharedRuntime {
  /// They come after a pipeline's own. Returns the old ones.
  static JITHandlers set_default_handlers(const JITHandlers& handlers);
  /// 0 means HL_NUM_THREADS, or else all. Returns the old number.
  static int set_num_threads(int threads);
  static int get_num_threads();
  /// 0 means the default.
  static void memoization_cache_set_size(int64_t bytes);
  static void memoization_cache_evict(uint64_t evictionKey);
  /// Empties the cache of memoised values.
  static void release_all();
};

struct Call {
  enum CallType { Extern, PureExtern };
  /// A call to the C function `name`.
  static Expr make(Type type, const std::string& name, const std::vector<Expr>& args,
                   CallType kind);
};

template <class Result, class... Parameters, class... Args>
Expr callExtern(Call::CallType kind, const char* name, const Args&... args) {
  if (((args.type() != type_of<Parameters>()) || ...))
    throw CompileError(std::string("an argument of '") + name + "' has the wrong type");
  return Call::make(type_of<Result>(), name, {args...}, kind);
}

} // namespace Halide::Internal

namespace Halide {
inline bool exceptions_enabled() {
  return true;
}
} // namespace Halide

#define _halide_user_assert(condition)                                                             \
  (condition) ? void()                                                                             \
              : Halide::Internal::Complaint::Thrower() & Halide::Internal::Complaint().flush()

// HalideExtern_N(result, name, types...) lets an expression call the C function `name`. A pure one
// has no effect, so it may be called more often than is written, or less.
#define CW_HALIDE_EXTERN(kind, R, name, ...)                                                       \
  template <class... Args, class = std::enable_if_t<(std::is_class_v<Args> || ...)>>               \
  Halide::Expr name(const Args&... args) {                                                         \
    return Halide::Internal::callExtern<R, __VA_ARGS__>(Halide::Internal::Call::kind, #name,       \
                                                        Halide::Expr(args)...);                    \
  }
#define HalideExtern_1(...) CW_HALIDE_EXTERN(Extern, __VA_ARGS__)
#define HalideExtern_2(...) CW_HALIDE_EXTERN(Extern, __VA_ARGS__)
#define HalideExtern_3(...) CW_HALIDE_EXTERN(Extern, __VA_ARGS__)
#define HalideExtern_4(...) CW_HALIDE_EXTERN(Extern, __VA_ARGS__)
#define HalideExtern_5(...) CW_HALIDE_EXTERN(Extern, __VA_ARGS__)
#define HalidePureExtern_1(...) CW_HALIDE_EXTERN(PureExtern, __VA_ARGS__)
#define HalidePureExtern_2(...) CW_HALIDE_EXTERN(PureExtern, __VA_ARGS__)
#define HalidePureExtern_3(...) CW_HALIDE_EXTERN(PureExtern, __VA_ARGS__)
#define HalidePureExtern_4(...) CW_HALIDE_EXTERN(PureExtern, __VA_ARGS__)
#define HalidePureExtern_5(...) CW_HALIDE_EXTERN(PureExtern, __VA_ARGS__)
