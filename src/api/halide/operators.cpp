// The typing rules of arithmetic.
#include "api/halide/bridge.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace Halide {
using Internal::beside;
using Internal::commonType;
using Internal::operand;
using Internal::raised;

namespace {

Expr folded(const core::Expr& e) {
  const core::Expr value = core::fold(e);
  return raised(value ? value : e);
}

Expr binary(Op op, const Expr& a, const Expr& b) {
  const Type type = commonType(a.type(), b.type());
  return folded(core::binary(op, operand(cast(type, a)), operand(cast(type, b))));
}

Expr integer(const Expr& a, const char* operation) {
  if (!a.type().is_int_or_uint())
    refuse("'", operation, "' needs integers, but ", operand(a), " has the type ", a.type());
  return a;
}

Expr condition(const Expr& a) {
  if (!a.type().is_bool())
    refuse(operand(a), " is used as a condition, but has the type ", a.type());
  return a;
}

Expr shift(Op op, const Expr& a, const Expr& distance) {
  const Type type = integer(a, "shift").type();
  const auto by = [&](Op direction, const Expr& size) {
    return folded(core::binary(direction, operand(a), operand(cast(type, size))));
  };
  const Op opposite = op == Op::Shl ? Op::Shr : Op::Shl;
  const std::optional<std::int64_t> known = core::asInteger(operand(integer(distance, "shift")));
  if (known && (*known >= type.bits() || *known <= -type.bits()))
    refuse("a ", type, " is shifted by ", *known, " bits");
  if (distance.type().is_uint() || known.value_or(-1) >= 0)
    return by(op, distance);
  return select(distance < 0, by(opposite, max(-distance, 0)), by(op, max(distance, 0)));
}

/// A longer chain of selects is slow to compile and to run.
constexpr int kLongestChain = 16;

/// Chooses among the values from `first` on, of which the last is the default.
Expr choose(const Expr& index, std::span<const Expr> values, int first) {
  const int count = static_cast<int>(values.size());
  if (const int half = count / 2; count > kLongestChain)
    return select(index >= first && index < first + half, choose(index, values.first(half), first),
                  choose(index, values.subspan(half), first + half));
  Expr chosen = values.back();
  for (int i = count - 2; i >= 0; --i)
    chosen = select(index == first + i, values[i], chosen);
  return chosen;
}

} // namespace

Type Internal::commonType(Type a, Type b) {
  if (a.is_handle() || b.is_handle())
    refuse("a handle or a string is used in arithmetic");
  if (a.is_float() != b.is_float())
    return a.is_float() ? a : b;
  return {a.code() == b.code() ? a.code() : Type::Int, std::max(a.bits(), b.bits())};
}

Expr Internal::beside(const Expr& a, const Expr& other) {
  const std::optional<std::int64_t> value = core::asInteger(operand(a));
  return value && a.type() == Int(32) ? literal(other, static_cast<int>(*value)) : a;
}

Expr Internal::literal(const Expr& other, int value) {
  const Type type = other.type();
  const core::Expr constant = core::constant(commonType(type, type), value);
  if (!type.is_float() && core::asNumber(constant) != value)
    refuse("the constant ", value, " does not fit the ", type, " beside it, ", lowered(other));
  return raised(constant);
}

Expr Internal::report(const std::vector<Expr>& values, const Expr& when, bool isRequirement) {
  core::Exprs args{operand(values[0]), operand(condition(when))};
  if (isRequirement)
    args.push_back(core::text("a requirement failed: "));
  for (std::size_t i = isRequirement; i < values.size(); ++i)
    args.insert(args.end(), {operand(values[i]), core::text(i + 1 < values.size() ? " "
                                                            : isRequirement       ? ""
                                                                                  : "\n")});
  return raised(core::make(isRequirement ? Op::Require : Op::Print, values[0].type(), args));
}

Expr Internal::tagged(const std::vector<Expr>& resultAndKeys) {
  return raised(core::make(Op::Tag, resultAndKeys[0].type(), lowered(resultAndKeys)));
}

Expr gather(const std::vector<Expr>& values) {
  if (values.empty())
    refuse("scatter() and gather() need at least one value");
  for (const Expr& each : values)
    if (each.type() != values[0].type())
      refuse("a scatter() or gather() has both a ", values[0].type(), " and a ", each.type());
  return raised(core::make(Op::Packet, values[0].type(), Internal::lowered(values)));
}

Expr cast(Type type, const Expr& a) {
  const bool exists =
      type.is_bool() ||
      (std::has_single_bit(static_cast<unsigned>(type.bits())) && type.bits() <= 64 &&
       type.bits() >= (type.is_float() ? 16 : 8) && !type.is_bfloat());
  if (!exists)
    refuse("pipelines do not have the type ", type);
  if (type.is_handle() && core::isConstant(operand(a), 0))
    return raised(core::constant(type, 0));
  if (type.is_handle() != a.type().is_handle())
    refuse("a handle cannot be cast to or from a number; use reinterpret");
  return raised(core::cast(type, operand(a)));
}

Expr saturating_cast(Type type, const Expr& a) {
  const Type from = a.type();
  if (type.is_float() || type.can_represent(from))
    return cast(type, a);
  if (from == Float(16))
    return saturating_cast(type, cast<float>(a));
  if (from.is_float()) {
    // The largest value of a wide type is not a float.
    const Expr most = cast(from, type.max());
    const Expr above = max(select(is_nan(a), 0, a), cast(from, type.min()));
    return type.bits() < 32 ? cast(type, min(above, most))
                            : select(above >= most, type.max(), cast(type, above));
  }
  Expr e = a;
  if (core::asNumber(core::highest(type)) < core::asNumber(core::highest(from)))
    e = min(e, cast(from, type.max()));
  if (core::asNumber(core::lowest(type)) > core::asNumber(core::lowest(from)))
    e = max(e, cast(from, type.min()));
  return cast(type, e);
}

Expr reinterpret(Type type, const Expr& a) {
  if (type.bits() != a.type().bits())
    refuse("a ", a.type(), " cannot be reinterpreted as a ", type);
  return raised(core::make(Op::Reinterpret, type, {operand(a)}));
}

Expr undef(Type type) {
  return raised(core::make(Op::Undef, type, {}));
}

#define CW_FORWARD(name, expression)                                                               \
  Expr name(const Expr& a, const Expr& b) {                                                        \
    return expression;                                                                             \
  }
CW_FORWARD(operator+, binary(Op::Add, a, b))
CW_FORWARD(operator-, binary(Op::Sub, a, b))
CW_FORWARD(operator*, binary(Op::Mul, a, b))
CW_FORWARD(operator/, binary(Op::Div, a, b))
CW_FORWARD(operator<, binary(Op::Lt, a, b))
CW_FORWARD(operator<=, binary(Op::Le, a, b))
CW_FORWARD(operator>, binary(Op::Lt, b, a))
CW_FORWARD(operator>=, binary(Op::Le, b, a))
CW_FORWARD(operator==, binary(Op::Eq, a, b))
CW_FORWARD(operator!=, !(a == b))
CW_FORWARD(min, binary(Op::Min, a, b))
CW_FORWARD(max, binary(Op::Max, a, b))
CW_FORWARD(operator&, binary(Op::And, integer(a, "&"), integer(b, "&")))
CW_FORWARD(operator|, binary(Op::Or, integer(a, "|"), integer(b, "|")))
CW_FORWARD(operator^, binary(Op::Xor, integer(a, "^"), integer(b, "^")))
CW_FORWARD(operator&&, binary(Op::And, condition(a), condition(b)))
CW_FORWARD(operator||, binary(Op::Or, condition(a), condition(b)))
CW_FORWARD(operator<<, shift(Op::Shl, a, b))
CW_FORWARD(operator>>, shift(Op::Shr, a, b))

Expr operator%(const Expr& a, const Expr& b) {
  const bool isFloat = commonType(a.type(), b.type()).is_float();
  return isFloat ? a - (b * floor(binary(Op::Div, a, b))) : binary(Op::Mod, a, b);
}

Expr operator-(const Expr& a) {
  return a.type().is_float() ? a * -1 : 0 - a;
}

Expr operator~(const Expr& a) {
  return folded(core::negation(operand(integer(a, "~"))));
}

Expr operator!(const Expr& a) {
  return ~condition(a);
}

Expr clamp(const Expr& a, const Expr& least, const Expr& most) {
  const auto limit = [&](const Expr& e) {
    const core::Expr same = operand(cast(a.type(), e));
    const bool isExact = operand(e)->op == Op::Const && same->op == Op::Const &&
                         core::asNumber(same) == core::asNumber(operand(e));
    if (!isExact && !a.type().can_represent(e.type()))
      refuse("a ", a.type(), " is clamped to the ", e.type(), " ", operand(e),
             "; cast one of them");
    return raised(same);
  };
  const Expr below = most.defined() ? min(a, limit(most)) : a;
  return least.defined() ? max(below, limit(least)) : below;
}

Expr likely(const Expr& a) {
  return raised(core::make(Op::Likely, a.type(), {operand(a)}));
}

Expr select(const Expr& when, const Expr& a, const Expr& b) {
  if (operand(b)->op == Op::Likely && operand(a)->op != Op::Likely)
    return select(!when, b, a);
  if (operand(a)->op == Op::Likely)
    return select(likely(condition(when)), raised(operand(a)[0]),
                  operand(b)->op == Op::Likely ? raised(operand(b)[0]) : b);
  const Expr yes = beside(a, b);
  const Expr no = beside(b, yes);
  if (yes.type() != no.type())
    refuse("select() has a ", yes.type(), " on one side and a ", no.type(),
           " on the other: ", operand(a), " and ", operand(b));
  return raised(core::select(operand(condition(when)), operand(yes), operand(no)));
}

Expr select(const Expr& when, const FuncRef& a, const FuncRef& b) {
  return select(when, a.operator Expr(), b.operator Expr());
}

Tuple select(const Expr& when, const Tuple& a, const Tuple& b) {
  if (a.size() != b.size())
    refuse("select() has Tuples of ", a.size(), " and ", b.size(), " elements");
  Tuple chosen = a;
  for (std::size_t i = 0; i < a.size(); ++i)
    chosen[i] = select(when, a[i], b[i]);
  return chosen;
}

Tuple select(const Tuple& conditions, const Tuple& a, const Tuple& b) {
  Tuple chosen = select(conditions[0], a, b);
  for (std::size_t i = 0; i < a.size(); ++i)
    chosen[i] = select(conditions[i], a[i], b[i]);
  return chosen;
}

Tuple mux(const Expr& index, const std::vector<Tuple>& values) {
  Tuple chosen = values.at(values.size() - 1);
  for (int i = static_cast<int>(values.size()) - 2; i >= 0; --i)
    chosen = select(index == i, values[i], chosen);
  return chosen;
}

Expr mux(const Expr& index, const std::vector<Expr>& values) {
  if (values.empty())
    refuse("mux() needs at least one value");
  const auto typed =
      std::ranges::find_if(values, [](const Expr& e) { return e.type() != Int(32); });
  std::vector<Expr> alike = values;
  for (Expr& each : alike)
    each = typed == values.end() ? each : beside(each, *typed);
  return choose(index, alike, 0);
}

} // namespace Halide
