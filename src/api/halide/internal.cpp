#include "api/halide/bridge.hpp"
#include "pipeline/simplify.hpp"

#include <crosswarp-halide/halide/internal.h>

namespace Halide {

Expr user_context_value() {
  return Internal::raised(core::parameterised(core::make(Op::Context, Handle(), {})));
}

Expr Internal::simplify(const Expr& e) {
  return raised(core::simplify(lowered(e)));
}

std::optional<int64_t> Internal::as_const_int(const Expr& e) {
  return e.defined() && e.type().is_int() ? core::asInteger(lowered(e)) : std::nullopt;
}

std::optional<uint64_t> Internal::as_const_uint(const Expr& e) {
  return e.defined() && e.type().is_uint() ? core::asInteger(lowered(e)) : std::nullopt;
}

std::optional<double> Internal::as_const_float(const Expr& e) {
  if (e.defined() && e.type().is_float() && is_const(e))
    return core::asNumber(lowered(e));
  return std::nullopt;
}

bool Internal::is_const(const Expr& e) {
  return operand(e)->op == Op::Const;
}

std::string Internal::unique_name(const std::string& prefix) {
  return core::uniqueName(prefix);
}

Expr Internal::Call::make(Type type, const std::string& name, const std::vector<Expr>& args,
                          CallType kind) {
  if (name.empty())
    refuse("a C function needs a name");
  return raised(
      core::make(Op::Extern, type, lowered(args), kind == PureExtern ? core::kPure : 0, name));
}

} // namespace Halide
