#include "api/halide/bridge.hpp"
#include "pipeline/stage.hpp"

#include <algorithm>

namespace Halide {
using namespace Internal;

namespace {

core::Stage edit(const StageHandle& stage, Location where) {
  return {stage.function, stage.index, stage.path, where.file ? where : stage.function->location};
}

std::vector<std::string> namesOf(const auto& list) {
  std::vector<std::string> names;
  for (const auto& each : list)
    names.push_back(each.name());
  return names;
}

core::Function::Dimension& dimensionOf(const StageHandle& stage, const VarOrRVar& variable) {
  return stage.function->dimension(variable.name(), variable.location);
}

core::Expr positive(const Expr& e, Location where) {
  core::Expr size = index(e);
  if (!size || core::asInteger(size).value_or(1) < 1)
    refuse(where, size, " is not a positive size");
  return size;
}

void ignore(const StageHandle& stage, const char* directive) {
  std::fputs(cat(stage.function->location, "warning: ", directive, " has no effect on '", stage.function->name, "'\n").c_str(), stderr);
}

} // namespace

LoopLevel::LoopLevel() : level_(std::make_shared<core::Level>()) {}

LoopLevel::LoopLevel(const Func& f, const VarOrRVar& loop, int stage) : LoopLevel() {
  *level_ = {core::Level::Kind::Loop, f.name(), loop.name(), stage, loop.location};
}

LoopLevel LoopLevel::root() {
  LoopLevel root;
  root.level_->kind = core::Level::Kind::Root;
  return root;
}

void LoopLevel::set(const LoopLevel& other) {
  *level_ = *other.level_;
  core::noteEdit();
}

bool LoopLevel::is_root() const {
  return level_->kind == core::Level::Kind::Root;
}

bool LoopLevel::is_inlined() const {
  return level_->kind == core::Level::Kind::Inline;
}

void StageHandle::split(const VarOrRVar& whole, const VarOrRVar& outer, const VarOrRVar& inner,
                        const Expr& factor, TailStrategy tail) const {
  edit(*this, whole.location)
      .split(whole.name(), outer.name(), inner.name(), lowered(factor), tail);
}

void StageHandle::fuse(const VarOrRVar& inner, const VarOrRVar& outer,
                       const VarOrRVar& fused) const {
  edit(*this, inner.location).fuse(inner.name(), outer.name(), fused.name());
}

void StageHandle::rename(const VarOrRVar& from, const VarOrRVar& to) const {
  edit(*this, from.location).rename(from.name(), to.name());
}

void StageHandle::reorder(const Loops& loops) const {
  Loops named = loops;
  if (!named.empty() && named.back().name() == core::kOutermost)
    named.pop_back();
  if (!named.empty())
    edit(*this, named[0].location).reorder(namesOf(named));
}

void StageHandle::mark(const Loops& loops, Mark kind) const {
  static_assert(static_cast<int>(Mark::GpuThread) == static_cast<int>(core::LoopKind::GpuThread));
  for (const VarOrRVar& loop : loops)
    edit(*this, loops[0].location).mark(loop.name(), static_cast<core::LoopKind>(kind));
}

void StageHandle::markPart(const VarOrRVar& loop, const Expr& factor, TailStrategy tail,
                           Mark kind) const {
  const VarOrRVar inner(Var(cat(loop.name(), "#", edit(*this, loop.location).schedule().derived)),
                        loop.location);
  split(loop, loop, inner, factor, tail);
  mark({kind == Mark::Parallel ? loop : inner}, kind);
}

void StageHandle::tile(const Loops& whole, const Loops& outer, const Loops& inner,
                       const std::vector<Expr>& factors, TailStrategy tail) const {
  if (outer.size() != whole.size() || inner.size() != whole.size() ||
      factors.size() != whole.size())
    refuse(function->location, "the lists of a tile() of '", function->name, "' differ in length");
  for (std::size_t d = 0; d < whole.size(); ++d)
    split(whole[d], outer[d], inner[d], factors[d], tail);
  Loops order = inner;
  order.insert(order.end(), outer.begin(), outer.end());
  reorder(order);
}

void StageHandle::singleThread(Location where) const {
  edit(*this, where).runOnOneThread();
}

void StageHandle::atomic(bool trusted, Location where) const {
  edit(*this, where).makeAtomic(trusted);
}

void StageHandle::allowRaces() const {
  edit(*this, {}).schedule().allowsRaces = true;
}

void StageHandle::partition(const Loops& loops, Partition policy) const {
  for (const VarOrRVar& loop : loops)
    edit(*this, loop.location).loop(loop.name()).mayPartition = policy != Partition::Never;
  core::Stage stage = edit(*this, {});
  for (core::Loop& loop : stage.schedule().loops)
    loop.mayPartition = loops.empty() ? policy != Partition::Never : loop.mayPartition;
}

void StageHandle::computeWith(const StageHandle& other, const VarOrRVar& loop) const {
  edit(*this, loop.location).schedule().partner = other.function->name; ignore(*this, "compute_with");
}

void StageHandle::expect(const VarOrRVar& loop) const {
  edit(*this, loop.location).loop(loop.name()); ignore(*this, "prefetch"); }

Func& Func::hoist_storage(const LoopLevel& /*level*/) { ignore(stage_, "hoist_storage"); return *this; }

Func& Func::async() { ignore(stage_, "async"); return *this; }

StageHandle StageHandle::specialize(const Expr& condition, Location where) const {
  StageHandle special = *this;
  special.path.push_back(edit(*this, where).specialise(lowered(condition)));
  return special;
}

void StageHandle::specializeFail(const std::string& message) const {
  edit(*this, {}).schedule().failure = message;
}

std::string Stage::name() const {
  return stage_.function->stageName(stage_.index);
}

Func Stage::rfactor(const std::vector<std::pair<RVar, Var>>& kept, Location where) {
  std::vector<std::pair<std::string, std::string>> names;
  for (const auto& [r, v] : kept)
    names.emplace_back(r.name(), v.name());
  return Func(edit(stage_, where).rfactor(names));
}

Func Stage::rfactor(const RVar& r, const Var& v, Location where) {
  return rfactor({{r, v}}, where);
}

Func& Func::compute_at(const LoopLevel& level) {
  stage_.function->computeLevel = level.level();
  core::noteEdit();
  return *this;
}

Func& Func::store_at(const LoopLevel& level) {
  stage_.function->storeLevel = level.level();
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
  dimensionOf(stage_, variable).modulus = positive(modulus, variable.location);
  dimensionOf(stage_, variable).remainder = index(remainder);
  return *this;
}

Func& Func::bound_storage(V variable, E extent) {
  dimensionOf(stage_, variable).storageExtent = positive(extent, variable.location);
  return *this;
}

Func& Func::align_storage(V variable, E multiple) {
  dimensionOf(stage_, variable).storageMultiple = positive(multiple, variable.location);
  return *this;
}

Func& Func::fold_storage(V variable, E extent, bool /*forwards*/) {
  dimensionOf(stage_, variable).fold = positive(extent, variable.location);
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

Func& Func::trace_loads() {
  stage_.function->tracesLoads = true;
  core::noteEdit();
  return *this;
}

Func& Func::trace_stores() {
  stage_.function->tracesStores = true;
  core::noteEdit();
  return *this;
}

} // namespace Halide
