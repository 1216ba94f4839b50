#include "api/halide/bridge.hpp"
#include "pipeline/stage.hpp"

#include <algorithm>

namespace Halide {
using namespace Internal;

namespace {

core::Stage edit(const StageHandle& stage, Location where) {
  return {stage.function, stage.index, stage.path, where.file ? where : stage.function->location};
}

} // namespace

LoopLevel::LoopLevel() : level_(std::make_shared<core::Level>()) {}

LoopLevel::LoopLevel(const Func& f, const VarOrRVar& loop, int stage) : LoopLevel() {
  *level_ = {core::Level::Kind::Loop, f.name(), loop.name(), stage, Access::location(loop)};
}

LoopLevel::LoopLevel(const StageHandle& stage, const VarOrRVar& loop)
    : LoopLevel(Func(stage.function), loop, stage.index) {}

std::string LoopLevel::to_string() const {
  return is_root() ? "root" : is_inlined() ? "inlined" : cat(level_->function, ".", level_->loop);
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
  edit(*this, Access::location(whole))
      .split(whole.name(), outer.name(), inner.name(), lowered(factor), tail);
}

void StageHandle::fuse(const VarOrRVar& inner, const VarOrRVar& outer,
                       const VarOrRVar& fused) const {
  edit(*this, Access::location(inner)).fuse(inner.name(), outer.name(), fused.name());
}

void StageHandle::rename(const VarOrRVar& from, const VarOrRVar& to) const {
  edit(*this, Access::location(from)).rename(from.name(), to.name());
}

void StageHandle::reorder(const Loops& loops) const {
  Loops named = loops;
  if (!named.empty() && named.back().name() == core::kOutermost)
    named.pop_back();
  if (!named.empty())
    edit(*this, Access::location(named[0])).reorder(namesOf(named));
}

void StageHandle::mark(const Loops& loops, Mark kind) const {
  static_assert(static_cast<int>(Mark::GpuThread) == static_cast<int>(core::LoopKind::GpuThread));
  for (const VarOrRVar& loop : loops)
    edit(*this, Access::location(loops[0])).mark(loop.name(), static_cast<core::LoopKind>(kind));
}

void StageHandle::markPart(const VarOrRVar& loop, const Expr& factor, TailStrategy tail,
                           Mark kind) const {
  const VarOrRVar inner(
      Var(cat(loop.name(), "#", edit(*this, Access::location(loop)).schedule().derived)),
      Access::location(loop));
  split(loop, loop, inner, factor, tail);
  mark({kind == Mark::Parallel ? loop : inner}, kind);
}

void StageHandle::tile(const Loops& whole, const Loops& outer, const Loops& inner,
                       const std::vector<Expr>& factors,
                       const std::vector<TailStrategy>& tails) const {
  if (outer.size() != whole.size() || inner.size() != whole.size() ||
      factors.size() != whole.size() || tails.size() != whole.size())
    refuse(function->location, "the lists of a tile() of '", function->name, "' differ in length");
  for (std::size_t d = 0; d < whole.size(); ++d)
    split(whole[d], outer[d], inner[d], factors[d], tails[d]);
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
    edit(*this, Access::location(loop)).loop(loop.name()).mayPartition = policy != Partition::Never;
  core::Stage stage = edit(*this, {});
  for (core::Loop& loop : stage.schedule().loops)
    loop.mayPartition = loops.empty() ? policy != Partition::Never : loop.mayPartition;
}

void StageHandle::computeWith(const LoopLevel& level) const {
  edit(*this, Access::level(level)->location).schedule().partner = *Access::level(level);
}

void StageHandle::prefetch(const std::string& buffer, const VarOrRVar& at, const VarOrRVar& from,
                           const Expr& offset) const {
  core::Stage stage = edit(*this, Access::location(at));
  stage.schedule().prefetches.push_back({buffer, at.name(), from.name(), Internal::index(offset)});
}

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

std::string Stage::dump_argument_list() const {
  std::string list = "Vars:";
  for (const core::Loop& loop : edit(stage_, {}).schedule().loops)
    list += " " + loop.name;
  return list + "\n";
}

Func Stage::rfactor(const std::vector<std::pair<RVar, Var>>& kept, Location where) {
  std::vector<std::pair<std::string, std::string>> names;
  names.reserve(kept.size());
  for (const auto& [r, v] : kept)
    names.emplace_back(r.name(), v.name());
  return Func(edit(stage_, where).rfactor(names));
}

Func Stage::rfactor(const RVar& r, const Var& v, Location where) {
  return rfactor({{r, v}}, where);
}

} // namespace Halide
