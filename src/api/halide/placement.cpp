// The directives that apply to a whole function: where it is computed and how it is stored.
#include "api/halide/bridge.hpp"

#include <algorithm>

namespace Halide {
using namespace Internal;

namespace {

core::Function::Dimension& dimensionOf(const StageHandle& stage, const VarOrRVar& variable) {
  return stage.function->dimension(variable.name(), Access::location(variable));
}

core::Expr positive(const Expr& e, Location where) {
  core::Expr size = index(e);
  if (!size || core::asInteger(size).value_or(1) < 1)
    refuse(where, size, " is not a positive size");
  return size;
}

} // namespace

Func& Func::compute_at(const LoopLevel& level) {
  stage_.function->computeLevel = Access::level(level);
  core::noteEdit();
  return *this;
}

Func& Func::store_at(const LoopLevel& level) {
  stage_.function->storeLevel = Access::level(level);
  core::noteEdit();
  return *this;
}

Func& Func::store_in(MemoryType memory) {
  stage_.function->memory = memory;
  core::noteEdit();
  return *this;
}

Func& Func::bound(V variable, E min, E extent) {
  core::Function::Dimension& dimension = dimensionOf(stage_, variable);
  dimension.min = index(min);
  dimension.extent = index(raised(operand(extent)));
  return *this;
}

Func& Func::align_bounds(V variable, E modulus, E remainder) {
  dimensionOf(stage_, variable).modulus = positive(modulus, Access::location(variable));
  dimensionOf(stage_, variable).remainder = index(remainder);
  return *this;
}

Func& Func::bound_storage(V variable, E extent) {
  dimensionOf(stage_, variable).storageExtent = positive(extent, Access::location(variable));
  return *this;
}

Func& Func::align_storage(V variable, E multiple) {
  dimensionOf(stage_, variable).storageMultiple = positive(multiple, Access::location(variable));
  return *this;
}

Func& Func::fold_storage(V variable, E extent, bool /*forwards*/) {
  dimensionOf(stage_, variable).fold = positive(extent, Access::location(variable));
  return *this;
}

Func& Func::reorder_storage(const std::vector<Var>& order, Location where) {
  core::Function& f = *stage_.function;
  std::vector<int> wanted;
  for (const Var& variable : order) {
    const auto d = static_cast<int>(&f.dimension(variable.name(), where) - f.dimensions.data());
    if (std::ranges::count(wanted, d))
      refuse(where, "'", variable.name(), "' appears twice in a reorder_storage of '", f.name, "'");
    wanted.push_back(d);
  }
  auto next = wanted.begin();
  for (int& d : f.storageOrder)
    if (std::ranges::count(wanted, d))
      d = *next++;
  return *this;
}

Func& Func::set_estimate(V variable, E min, E extent) {
  dimensionOf(stage_, variable).minEstimate = index(min);
  dimensionOf(stage_, variable).extentEstimate = index(extent);
  return *this;
}

Func& Func::set_estimates(const Region& region, Location where) {
  if (std::ssize(region) != dimensions())
    refuse(where, "'", name(), "' has ", dimensions(), " dimensions, but is given ", region.size(),
           " estimates");
  for (std::size_t d = 0; d < region.size(); ++d)
    set_estimate({args()[d], where}, region[d].min, region[d].extent);
  return *this;
}

Func Func::in(const std::vector<Func>& callers) const {
  return Func(core::wrap(stage_.function, namesOf(callers), false));
}

Func Func::clone_in(const std::vector<Func>& callers) const {
  return Func(core::wrap(stage_.function, namesOf(callers), true));
}

#define CW_SET(method, flag)                                                                       \
  Func& Func::method {                                                                             \
    stage_.function->flag = true;                                                                  \
    core::noteEdit();                                                                              \
    return *this;                                                                                  \
  }
CW_SET(trace_loads(), tracesLoads)
CW_SET(trace_stores(), tracesStores)
CW_SET(trace_realizations(), tracesRealisations)
CW_SET(async(), isAsync)
CW_SET(hoist_storage(const LoopLevel& /*level*/), hoistsStorage)

void Func::debug_to_file(const std::string& file) {
  stage_.function->debugFile = file;
  core::noteEdit();
}

Func& Func::ring_buffer(E extent) {
  const Location where = stage_.function->location;
  const core::Expr slots = core::parameterised(positive(extent, where));
  if (!slots)
    refuse(where, "the ring of '", name(), "' may depend only on parameters, but is ",
           lowered(extent));
  // One slot is what every function has.
  stage_.function->ring = core::isConstant(slots, 1) ? core::Expr() : slots;
  core::noteEdit();
  return *this;
}

Func& Func::memoize(const EvictionKey& eviction) {
  const core::Expr key = lowered(eviction.key);
  if (key && (key->type.is_float() || core::contains(key, [](const core::Expr& e) {
                return e->op == Op::Call || e->op == Op::Image ||
                       (e->op == Op::Var && !dynamic_cast<core::Parameter*>(e->referent.get()));
              })))
    refuse(stage_.function->location,
           "an eviction key must be an integer or a handle that depends only on scalar parameters, "
           "but is ",
           key);
  stage_.function->isMemoised = true;
  stage_.function->evictionKey = key;
  core::noteEdit();
  return *this;
}

Func& Func::copy_to_host() {
  const core::Function& f = *stage_.function;
  if (!f.isPure() ||
      (f.stages[0].values[0]->op != Op::Call && f.stages[0].values[0]->op != Op::Image))
    refuse(f.location, "'", name(), "' is scheduled as a copy, but is not one");
  return *this;
}

} // namespace Halide
