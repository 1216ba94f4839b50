#include "pipeline/interval.hpp"

#include "pipeline/simplify.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace cw::pipeline {
namespace {

bool wraps(Type type) {
  return type.is_uint() || (type.is_int() && type.bits() < 32);
}

Interval everything(Type type) {
  return wraps(type) ? Interval{lowest(type), highest(type)} : Interval{};
}

/// Undefined if either operand is, or if a constant overflows.
Expr both(Op op, const Expr& a, const Expr& b) {
  if (!a || !b)
    return {};
  const Expr e = binary(op, a, b);
  const Expr folded = fold(e);
  if (!folded || !e->type.is_int())
    return folded ? folded : e;
  const auto [p, q] = std::pair(asNumber(a), asNumber(b));
  const double exact = op == Op::Add   ? p + q
                       : op == Op::Sub ? p - q
                       : op == Op::Mul ? p * q
                       : op == Op::Shl ? std::ldexp(p, static_cast<int>(q))
                                       : 0;
  return exact < asNumber(lowest(e->type)) || exact > asNumber(highest(e->type)) ? Expr() : folded;
}

/// Undefined only if both operands are.
Expr either(Op op, const Expr& a, const Expr& b) {
  return a && b ? both(op, a, b) : a ? a : b;
}

std::optional<double> numberAt(const Expr& end) {
  const Expr value = end && !end->variables ? simplify(end) : end;
  return value && value->op == Op::Const ? std::optional(asNumber(value)) : std::nullopt;
}

bool isNonNegative(const Interval& a) {
  return a.min && (a.min->type.is_uint() || numberAt(a.min).value_or(-1) >= 0);
}

/// The hull of a function that is monotonic in each operand, from its corners.
Interval corners(const Interval& a, const Interval& b,
                 const std::function<Expr(const Expr&, const Expr&)>& function) {
  if (!a.isBounded() || !b.isBounded())
    return {};
  Interval hull;
  for (const Expr& x : a.isPoint() ? Exprs{a.min} : Exprs{a.min, a.max})
    for (const Expr& y : b.isPoint() ? Exprs{b.min} : Exprs{b.min, b.max}) {
      const Expr corner = function(x, y);
      if (!corner)
        return {};
      hull = {either(Op::Min, hull.min, corner), either(Op::Max, hull.max, corner)};
    }
  return hull;
}

Interval scale(Op op, const Interval& a, const Interval& b) {
  if (const std::optional<double> factor = b.isPoint() ? numberAt(b.min) : std::nullopt) {
    const Interval scaled{both(op, a.min, b.min), both(op, a.max, b.min)};
    return *factor >= 0 ? scaled : Interval{scaled.max, scaled.min};
  }
  if (op == Op::Mul && a.isPoint() && numberAt(a.min))
    return scale(op, b, a);
  if (op == Op::Mul || b.isPoint() || numberAt(b.min).value_or(0) > 0)
    return corners(a, b, [&](const Expr& x, const Expr& y) { return both(op, x, y); });
  if (!a.isBounded() || a.min->type.is_float())
    return {};
  const Expr zero = constant(a.min->type, 0);
  if (isNonNegative(a) && isNonNegative(b))
    return {zero, a.max};
  const Expr size = max(a.max, zero - a.min);
  return {zero - size, size};
}

Interval arithmetic(Op op, const Interval& a, const Interval& b) {
  if (op == Op::Add)
    return {both(op, a.min, b.min), both(op, a.max, b.max)};
  if (op == Op::Sub)
    return {both(op, a.min, b.max), both(op, a.max, b.min)};
  return scale(op, a, b);
}

Interval convert(Type type, const Interval& a) {
  return {a.min ? cast(type, a.min) : Expr(), a.max ? cast(type, a.max) : Expr()};
}

/// `a`, which has another type, if all of it is sure to fit.
Interval narrow(Type type, const Interval& a) {
  const bool fits = numberAt(a.min).value_or(-kUnbounded) >= asNumber(lowest(type)) &&
                    numberAt(a.max).value_or(kUnbounded) <= asNumber(highest(type));
  return fits ? convert(type, {simplify(a.min), simplify(a.max)}) : everything(type);
}

/// The magnitudes of `a`, which has this signed type.
Interval magnitude(Type type, const Interval& a) {
  const Expr zero = constant(type, 0);
  const Interval flipped{both(Op::Sub, zero, a.max), both(Op::Sub, zero, a.min)};
  return {either(Op::Max, either(Op::Max, a.min, flipped.min), zero),
          both(Op::Max, a.max, flipped.max)};
}

bool isIntegerAbs(const Expr& e) {
  return e->op == Op::Math && e->name == "abs";
}

class Bounds {
public:
  explicit Bounds(const Intervals& scope) : scope_(scope) {}

  Interval operator()(const Expr& e) {
    if (e->op == Op::Var) {
      const auto found = scope_.find(e->name);
      return found == scope_.end() ? Interval{e, e} : found->second;
    }
    if (const auto found = done_.find(e->id); found != done_.end())
      return found->second;
    Interval result = ofOperation(e);
    if (wraps(e->type) && !result.isBounded())
      result = everything(e->type);
    return done_[e->id] = result;
  }

private:
  Interval ofOperation(const Expr& e) {
    if (e->op == Op::Likely || e->op == Op::Print || e->op == Op::Require || e->op == Op::Trace ||
        e->op == Op::Tag)
      return (*this)(e[0]);
    if (e->op == Op::Packet)
      return ofAny(e->args);
    // The detour through an unsigned type would lose ends that are not constants.
    if (e->op == Op::Cast && e->type == kInt && isIntegerAbs(e[0]) && e[0][0]->type == kInt)
      return ofMagnitude(e);
    if (e->op == Op::AtMost || e->op == Op::AtLeast)
      return (*this)(binary(e->op == Op::AtMost ? Op::Min : Op::Max, e[0], e[1]));
    if ((e->op >= Op::Undef && e->op <= Op::Extern) || e->op == Op::Load)
      return {};
    std::vector<Interval> in;
    Exprs points;
    for (const Expr& arg : e->args)
      if (in.emplace_back((*this)(arg)).isPoint())
        points.push_back(in.back().min);
    if (points.size() == in.size()) {
      const Expr point = remake(e, std::move(points));
      return {point, point};
    }
    return ofRanges(e, in);
  }

  Interval ofAny(const Exprs& choices) {
    Interval hull = (*this)(choices[0]);
    for (const Expr& each : std::span(choices).subspan(1)) {
      const Interval more = (*this)(each);
      hull = {both(Op::Min, hull.min, more.min), both(Op::Max, hull.max, more.max)};
    }
    return hull;
  }

  Interval ofMagnitude(const Expr& cast) {
    const Interval a = (*this)(cast[0][0]);
    if (!a.isPoint())
      return magnitude(kInt, a);
    const Expr point = remake(cast, {remake(cast[0], {a.min})});
    return {point, point};
  }

  static Interval ofCast(Type type, Type from, const Interval& a) {
    if (type.is_bool())
      return {};
    if (type.is_float() || type.can_represent(from) || (from.is_float() && !wraps(type)))
      return convert(type, a);
    return narrow(type, a);
  }

  static Interval ofRanges(const Expr& e, const std::vector<Interval>& in) {
    const Type type = e->type;
    const Interval& a = in[0];
    const Interval& b = in.back();
    const Expr zero = type.is_handle() ? Expr() : constant(type, 0);
    switch (e->op) {
    case Op::Cast:
      return ofCast(type, e[0]->type, a);
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::Div:
      if (!wraps(type))
        return arithmetic(e->op, a, b);
      if (type.bits() == 64 || (type.bits() == 32 && e->op == Op::Mul))
        return {};
      return narrow(type, arithmetic(e->op, convert(kLong, a), convert(kLong, b)));
    case Op::Mod:
      if (type.is_float() || !b.isBounded())
        return {zero, {}};
      if (numberAt(b.min).value_or(0) > 0)
        return {zero, both(Op::Sub, b.max, constant(type, 1))};
      return {zero, type.is_uint()
                        ? b.max
                        : max(max(b.max, zero - b.min), constant(type, 1)) - constant(type, 1)};
    case Op::Min:
      return {both(Op::Min, a.min, b.min), either(Op::Min, a.max, b.max)};
    case Op::Max:
      return {either(Op::Max, a.min, b.min), both(Op::Max, a.max, b.max)};
    case Op::Select:
      if (a.isPoint() && in[1].isBounded() && b.isBounded())
        return {select(a.min, in[1].min, b.min), select(a.min, in[1].max, b.max)};
      return {both(Op::Min, in[1].min, b.min), both(Op::Max, in[1].max, b.max)};
    case Op::And:
      if (!isNonNegative(a) && !isNonNegative(b))
        return {};
      return {zero, either(Op::Min, isNonNegative(a) ? a.max : Expr(),
                           isNonNegative(b) ? b.max : Expr())};
    case Op::Shl:
    case Op::Shr:
      if (numberAt(b.min).value_or(-1) < 0 || numberAt(b.max).value_or(64) >= type.bits())
        return {};
      if (e->op == Op::Shl && wraps(type))
        return type.bits() > 16 ? Interval{}
                                : narrow(type, ofRanges(make(Op::Shl, kLong, e->args),
                                                        {convert(kLong, a), convert(kLong, b)}));
      return corners(a, b, [&](const Expr& x, const Expr& y) { return both(e->op, x, y); });
    case Op::MulAdd: {
      // Either rounding may be the device's.
      const auto with = [&](Op side, const Expr& addend) {
        return !addend ? Interval{} : corners(a, in[1], [&](const Expr& x, const Expr& y) {
          const auto [p, q, r] = std::tuple(numberAt(x), numberAt(y), numberAt(addend));
          if (!p || !q || !r)
            return make(Op::MulAdd, type, {x, y, addend});
          return both(side, real(type, std::fma(*p, *q, *r)),
                      real(type, asNumber(real(type, *p * *q)) + *r));
        });
      };
      return {with(Op::Min, b.min).min, with(Op::Max, b.max).max};
    }
    case Op::Math:
      return ofMath(e, a);
    default:
      return {};
    }
  }

  static Interval ofMath(const Expr& e, const Interval& a) {
    const std::string& name = e->name;
    const auto at = [&](const Expr& end) { return end ? remake(e, {end}) : Expr(); };
    if (name == "floor" || name == "ceil" || name == "rint" || name == "trunc")
      return {at(a.min), at(a.max)};
    if (name == "sqrt")
      return {real(e->type, 0), at(a.max)};
    // These are not rounded correctly, so they rise only to within a few units in the last place.
    const auto slack = [&](const Expr& end, double part) {
      return end ? end + (make(Op::Math, e->type, {end}, 0, "fabs") * real(e->type, part)) : end;
    };
    if (name == "exp" || name == "log" || name == "tanh" || name == "atan" || name == "erf")
      return {slack(at(a.min), -1e-5), slack(at(a.max), 1e-5)};
    if (isIntegerAbs(e))
      return narrow(e->type, magnitude(kLong, convert(kLong, a)));
    if (name == "fabs")
      return {real(e->type, 0), both(Op::Max, at(a.min), at(a.max))};
    if (name == "sin" || name == "cos")
      return {real(e->type, -1), real(e->type, 1)};
    if (!e->type.is_float())
      return {constant(e->type, 0), constant(e->type, e->type.bits())}; // It counts bits.
    return {};
  }

  const Intervals& scope_;
  IdMap<Interval> done_;
};

} // namespace

Interval boundsOf(const Expr& e, const Intervals& scope) {
  return Bounds(scope)(e);
}

Interval widen(const Interval& interval, const Intervals& scope) {
  const auto varies = [&](const Expr& end) {
    return std::ranges::any_of(scope, [&](const auto& entry) { return uses(end, entry.first); });
  };
  Bounds bounds(scope);
  Simplifier simplifier;
  return {varies(interval.min) ? simplifier(bounds(interval.min).min) : interval.min,
          varies(interval.max) ? simplifier(bounds(interval.max).max) : interval.max};
}

void include(std::optional<Box>& box, const Box& other) {
  if (!box) {
    box = other;
    return;
  }
  Simplifier simplifier;
  const auto merge = [&](Op op, Expr& end, const Expr& more) {
    if (!same(end, more))
      end = simplifier(both(op, end, more));
  };
  for (std::size_t d = 0; d < other.size(); ++d) {
    merge(Op::Min, (*box)[d].min, other[d].min);
    merge(Op::Max, (*box)[d].max, other[d].max);
  }
}

Box boxOf(const Exprs& coordinates, const Intervals& scope) {
  Bounds bounds(scope);
  Simplifier simplifier;
  Box box;
  for (const Expr& coordinate : coordinates) {
    const Interval interval = bounds(coordinate);
    box.push_back({simplifier(interval.min), simplifier(interval.max)});
  }
  return box;
}

std::vector<Box> boxesOf(const Exprs& accesses, const Intervals& scope) {
  Exprs coordinates;
  for (const Expr& access : accesses)
    coordinates.insert(coordinates.end(), access->args.begin(), access->args.end());
  const Box all = boxOf(coordinates, scope);
  std::vector<Box> boxes;
  for (auto next = all.begin(); const Expr& access : accesses) {
    boxes.emplace_back(next, next + std::ssize(access->args));
    next += std::ssize(access->args);
  }
  return boxes;
}

} // namespace cw::pipeline
