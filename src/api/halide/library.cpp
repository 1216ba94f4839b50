// What is written in the language itself: inline reductions and boundary conditions.
#include "api/halide/bridge.hpp"

#include <crosswarp-halide/halide/boundary.h>
#include <crosswarp-halide/halide/reductions.h>

namespace Halide {
using namespace Internal;

namespace {

/// A function of whatever an expression leaves free besides its domain.
struct Reducer {
  Reducer(const RDom& given, const Expr& e, const Func& own, Location where)
      : f(own), domain(given.defined() ? core::domainOf({lowered(given.x)}, where)
                                       : core::domainOf({operand(e)}, where)) {
    if (!domain)
      refuse(where, f.name(), "() needs an expression that uses an RDom");
    core::Bindings renamed;
    core::IdSet seen;
    core::Exprs parts = domain->predicates;
    parts.insert(parts.begin(), operand(e));
    for (const core::Expr& part : parts)
      core::visit(part, seen, [&](const core::Expr& node) {
        const core::Referent* owner = node->referent.get();
        if (node->op != Op::Var || owner == domain.get() ||
            dynamic_cast<const core::Parameter*>(owner))
          return;
        actual.push_back(raised(node));
        formal.push_back(owner ? Var()
                               : actual.back()); // An outer reduction's RVar is a Var in here.
        renamed[node->name] = lowered(formal.back());
      });
    for (const core::Domain::Variable& each : domain->variables)
      position.push_back(raised(core::variable(each.name, core::kInt, domain)));
    value = raised(core::substitute(operand(e), renamed));
    if (!core::domainOf({lowered(value)}, where))
      value = select(position[0] == position[0], value, value);
  }

  Func f;
  std::shared_ptr<core::Domain> domain;
  std::vector<Expr> formal, actual, position;
  Expr value;
};

template <class Combine>
Expr reduce(const Reducer& r, const Expr& start, Location where, Combine combine) {
  r.f(r.formal) = {cast(r.value.type(), start), where};
  r.f(r.formal) = {combine(r.f(r.formal), r.value), where};
  return r.f(r.actual);
}

/// The first place where the best value is, and then the value.
Tuple search(const Reducer& r, bool wantsLeast, Location where) {
  std::vector<Expr> start;
  for (const core::Domain::Variable& each : r.domain->variables)
    start.push_back(raised(each.min));
  start.push_back(wantsLeast ? r.value.type().max() : r.value.type().min());
  std::vector<Expr> found = r.position;
  found.push_back(r.value);
  r.f(r.formal) = {Tuple(start), where};
  const Tuple old = r.f(r.formal);
  const Expr best = old[old.size() - 1];
  r.f(r.formal) = {select(wantsLeast ? r.value < best : r.value > best, Tuple(found), old), where};
  return r.f(r.actual);
}

/// `fold` brings an offset from the region's start into [0, extent).
Func extend(const char* name, const Func& source, const Region& bounds,
            Expr (*fold)(const Expr& offset, const Expr& extent)) {
  const std::vector<Var> args = source.args();
  if (bounds.size() > args.size())
    refuse(name, " is given ", bounds.size(), " ranges for '", source.name(), "', which has ",
           args.size(), " dimensions");
  std::vector<Expr> at(args.begin(), args.end());
  for (std::size_t d = 0; d < bounds.size(); ++d) {
    const auto& [first, extent] = bounds[d];
    if (!first.defined() && !extent.defined())
      continue;
    const Expr last = first + extent - 1;
    if (fold)
      at[d] = select(at[d] >= first && at[d] <= last, likely(at[d]),
                     first + fold(at[d] - first, extent));
    at[d] = clamp(at[d], first, last);
  }
  Func f(name, Access::stage(source).function->location);
  f(args) = source(at);
  return f;
}

} // namespace

#define CW_REDUCE(name, start, combined)                                                           \
  Expr name(const RDom& domain, const Expr& e, const Func& f, Location where) {                    \
    return reduce({domain, e, f, where}, start, where,                                             \
                  [](const Expr& a, const Expr& b) { return combined; });                          \
  }
CW_REDUCE(sum, 0, a + b)
CW_REDUCE(saturating_sum, 0, saturating_add(a, b))
CW_REDUCE(product, 1, (a) * (b))
CW_REDUCE(minimum, e.type().max(), min(a, b))
CW_REDUCE(maximum, e.type().min(), max(a, b))

Tuple argmin(const RDom& domain, const Expr& e, const Func& f, Location where) {
  return search({domain, e, f, where}, true, where);
}

Tuple argmax(const RDom& domain, const Expr& e, const Func& f, Location where) {
  return search({domain, e, f, where}, false, where);
}

namespace BoundaryConditions {

Func repeat_edge(const Func& source, const Region& bounds) {
  return extend("repeat_edge", source, bounds, nullptr);
}

Func repeat_image(const Func& source, const Region& bounds) {
  return extend("repeat_image", source, bounds,
                [](const Expr& offset, const Expr& extent) { return offset % extent; });
}

Func mirror_image(const Func& source, const Region& bounds) {
  return extend("mirror_image", source, bounds, [](const Expr& offset, const Expr& extent) {
    const Expr phase = offset % (2 * extent);
    return min(phase, (2 * extent) - 1 - phase);
  });
}

Func mirror_interior(const Func& source, const Region& bounds) {
  return extend("mirror_interior", source, bounds, [](const Expr& offset, const Expr& extent) {
    const Expr phase = offset % (2 * (extent - 1));
    return min(phase, (2 * (extent - 1)) - phase);
  });
}

Func constant_exterior(const Func& source, const Tuple& value, const Region& bounds) {
  const std::vector<Var> args = source.args();
  Tuple result = repeat_edge(source, bounds)(args);
  if (value.size() != result.size())
    refuse("constant_exterior is given ", value.size(), " values for '", source.name(),
           "', which has ", result.size());
  // One select for each dimension, so that each loop can shed its own.
  for (std::size_t d = 0; d < bounds.size(); ++d)
    for (std::size_t i = 0; bounds[d].min.defined() && i < value.size(); ++i)
      result[i] = select(args[d] >= bounds[d].min && args[d] < bounds[d].min + bounds[d].extent,
                         likely(result[i]), cast(result[i].type(), value[i]));
  Func f("constant_exterior", Access::stage(source).function->location);
  f(args) = {result, Location()};
  return f;
}

} // namespace BoundaryConditions
} // namespace Halide
