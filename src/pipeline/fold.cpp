// Operations on constants. Only those that every device rounds alike are folded.
#include "pipeline/expr.hpp"

#include <algorithm>
#include <cmath>

namespace cw::pipeline {
namespace {

Expr foldCast(Type type, const Expr& a) {
  if (type.is_bool())
    return boolean(asNumber(a) != 0);
  if (type.is_float() && type.bits() == 32 && a->type.bits() == 64 && !a->type.is_float())
    return real(type, a->type.is_int() ? static_cast<float>(a->value)
                                       : static_cast<float>(static_cast<std::uint64_t>(a->value)));
  if (type.is_float())
    return real(type, asNumber(a));
  if (!a->type.is_float())
    return constant(type, a->value);
  const double whole = std::trunc(asNumber(a));
  const bool fits = whole >= asNumber(lowest(type)) && whole <= asNumber(highest(type));
  return fits && std::abs(whole) < 0x1p63 ? constant(type, static_cast<std::int64_t>(whole))
                                          : Expr();
}

/// Nothing, unless `op` is a comparison.
template <class Number>
Expr foldComparison(Op op, Number a, Number b) {
  if (op != Op::Eq && op != Op::Lt && op != Op::Le)
    return {};
  return boolean(op == Op::Eq ? a == b : op == Op::Lt ? a < b : a <= b);
}

Expr foldReal(const Expr& e) {
  const Type type = e->type;
  const double a = asNumber(e[0]);
  const double b = asNumber(e->args.back());
  switch (e->op) {
  case Op::Add:
    return real(type, a + b);
  case Op::Sub:
    return real(type, a - b);
  case Op::Mul:
    return real(type, a * b);
  case Op::Div:
    return real(type, a / b);
  case Op::Min:
    return real(type, a < b ? a : b);
  case Op::Max:
    return real(type, a > b ? a : b);
  case Op::Math:
    if (e->name == "floor" || e->name == "ceil")
      return real(type, e->name == "floor" ? std::floor(a) : std::ceil(a));
    return {};
  default:
    return foldComparison(e->op, a, b);
  }
}

Expr foldInteger(const Expr& e) {
  const Type type = e[0]->type;
  const auto exact = [&](const Expr& c) -> __int128 {
    return c->type.is_int() ? static_cast<__int128>(c->value)
                            : static_cast<std::uint64_t>(c->value);
  };
  const auto result = [&](auto value) { return constant(type, static_cast<std::int64_t>(value)); };
  const __int128 a = exact(e[0]);
  const __int128 b = exact(e->args.back());
  const __int128 size = b < 0 ? -b : b;
  const __int128 remainder = b == 0 ? 0 : ((a % size) + size) % size;
  const int distance = static_cast<int>(b & (type.bits() - 1));
  switch (e->op) {
  case Op::Add:
    return result(a + b);
  case Op::Sub:
    return result(a - b);
  case Op::Mul:
    return result(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
  case Op::Div:
    return result(b == 0 ? 0 : (a - remainder) / b);
  case Op::Mod:
    return result(remainder);
  case Op::Min:
    return result(std::min(a, b));
  case Op::Max:
    return result(std::max(a, b));
  case Op::And:
    return result(a & b);
  case Op::Or:
    return result(a | b);
  case Op::Xor:
    return result(a ^ b);
  case Op::Not:
    return result(~a);
  case Op::Shl:
    return result(static_cast<std::uint64_t>(a) << distance);
  case Op::Shr:
    return result(a >> distance);
  case Op::Likely:
    return e[0];
  case Op::Math:
    return e->name == "abs" ? constant(e->type, static_cast<std::int64_t>(size)) : Expr();
  default:
    return foldComparison(e->op, a, b);
  }
}

} // namespace

Expr fold(const Expr& e) {
  if (e->args.empty() || !std::ranges::all_of(e->args, [](auto& a) { return a->op == Op::Const; }))
    return {};
  if (e->op == Op::Cast)
    return foldCast(e->type, e[0]);
  if (e->op == Op::Extern || e->op == Op::Trace)
    return {};
  return e[0]->type.is_float() ? foldReal(e) : foldInteger(e);
}

} // namespace cw::pipeline
