// Functions that are written inside an expression.
#pragma once

#include "func.h"

namespace Halide {

/// Inline reductions, over the RDom that `e` uses or the one that is given.
#define CW_HALIDE_REDUCTION(Result, name)                                                          \
  Result name(const RDom& domain, const Expr& e, const Func& f,                                    \
              Internal::Location where = Internal::Location::here());                              \
  inline Result name(const Expr& e, const Func& f,                                                 \
                     Internal::Location where = Internal::Location::here()) {                      \
    return name(RDom(), e, f, where);                                                              \
  }                                                                                                \
  inline Result name(const RDom& domain, const Expr& e, const std::string& label = #name,          \
                     Internal::Location where = Internal::Location::here()) {                      \
    return name(domain, e, Func(label, where), where);                                             \
  }                                                                                                \
  inline Result name(const Expr& e, const std::string& label = #name,                              \
                     Internal::Location where = Internal::Location::here()) {                      \
    return name(RDom(), e, label, where);                                                          \
  }
CW_HALIDE_REDUCTION(Expr, sum)
CW_HALIDE_REDUCTION(Expr, saturating_sum)
CW_HALIDE_REDUCTION(Expr, product)
CW_HALIDE_REDUCTION(Expr, minimum)
CW_HALIDE_REDUCTION(Expr, maximum)
CW_HALIDE_REDUCTION(Tuple, argmin)
CW_HALIDE_REDUCTION(Tuple, argmax)
#undef CW_HALIDE_REDUCTION

/// lambda(x, y, e) is a Func of those variables.
template <class... Args>
Func lambda(const Args&... args) {
  std::vector<Expr> parts{Expr(args)...};
  const Expr value = parts.back();
  parts.pop_back();
  Func f("lambda", Internal::Location());
  f(parts.empty() ? std::vector<Expr>{_} : parts) = {value, Internal::Location()};
  return f;
}

template <class T>
T evaluate(JITUserContext* context, const Expr& e) {
  const Buffer<T> result = lambda(e).realize(context);
  return result();
}
template <class T>
T evaluate(const Expr& e) {
  return evaluate<T>(nullptr, e);
}
template <class First, class... Rest>
void evaluate(Tuple tuple, First first, Rest... rest) {
  size_t next = 0;
  *first = evaluate<std::remove_pointer_t<First>>(tuple[next++]);
  ((*rest = evaluate<std::remove_pointer_t<Rest>>(tuple[next++])), ...);
}
/// On one thread of the GPU, if HL_JIT_TARGET has one.
template <class T>
T evaluate_may_gpu(const Expr& e) {
  Func f = lambda(e);
  if (get_jit_target_from_environment().has_gpu_feature())
    f.gpu_single_thread();
  return Buffer<T>(f.realize())();
}
template <class First, class... Rest>
void evaluate_may_gpu(Tuple tuple, First first, Rest... rest) {
  evaluate(tuple, first, rest...);
}

} // namespace Halide
