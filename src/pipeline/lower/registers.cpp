// Gives each thread its own part of a group's storage, if no other thread touches that part. Every
// nest that uses it must have the same shape, so that a point is always the same thread's, and
// every offset must be one function of the point plus a constant.
//
//   allocate f[64]                     allocate f[2] in the stack
//   gpu_thread t below 32:        →    gpu_thread t below 32:
//     f[t] = A; f[t + 32] = B            f[0] = A; f[1] = B
#include "pipeline/lower/kernels.hpp"
#include "pipeline/simplify.hpp"

#include <algorithm>

namespace cw::pipeline {
namespace {

/// No GPU has more registers for a thread.
constexpr std::int64_t kRegisterBytes = 1024;

/// A thread loop's index, by the number of loops inside it.
Expr axis(std::size_t depth) {
  return variable(cat("thread.axis.", depth));
}

class Ownership {
public:
  explicit Ownership(std::string buffer) : buffer_(std::move(buffer)) {}

  /// The number of threads, or 0 if they share.
  int find(std::span<Statement> scope, std::int64_t mostSlots) {
    walk(scope);
    if (!isRegular_ || !base_ || std::ssize(slots_) > mostSlots)
      return 0;
    std::int64_t threads = 1;
    for (const auto& [depth, extent] : shape_)
      threads = std::min<std::int64_t>(threads * extent, kLargestGroup + 1);
    if (threads > kLargestGroup)
      return 0;
    std::set<std::int64_t> taken;
    for (std::int64_t thread = 0; thread < threads; ++thread) {
      Bindings point;
      for (std::int64_t rest = thread; const auto& [depth, extent] : shape_)
        point[axis(depth)->name] = constant(kInt, std::exchange(rest, rest / extent) % extent);
      const std::optional<std::int64_t> first = asInteger(simplify(substitute(base_, point)));
      for (const std::int64_t slot : slots_)
        if (!first || !taken.insert(*first + slot).second)
          return 0;
    }
    return static_cast<int>(threads);
  }

  /// Returns the number of elements that a thread has.
  std::int64_t renumber() {
    for (const auto& [e, offsets] : uses_)
      *e = renumbered(*e, offsets);
    return std::ssize(slots_);
  }

private:
  using Offsets = IdMap<std::int64_t>; ///< For each access, its constant.

  [[nodiscard]] bool isAccess(const Expr& e) const {
    return e->op == Op::Load && e->name == buffer_;
  }

  [[nodiscard]] Expr renumbered(const Expr& e, const Offsets& offsets) const {
    return rewrite(e, [&](const Expr& node) {
      if (!isAccess(node))
        return node;
      const auto slot = slots_.find(offsets.at(node->id));
      return remake(node, {constant(kInt, std::distance(slots_.begin(), slot))});
    });
  }

  void note(Expr& e) {
    Offsets offsets;
    visit(e, [&](const Expr& node) {
      if (!isAccess(node) || !isRegular_)
        return;
      Linear offset(simplify(path_.expand(node[0])));
      slots_.insert(offsets[node->id] = std::exchange(offset.constant, 0));
      base_ = base_ ? base_ : offset.expr();
      isRegular_ = nest_ && !node[0]->readsMemory && same(base_, offset.expr());
    });
    if (!offsets.empty())
      uses_.emplace_back(&e, std::move(offsets));
  }

  void walkNest(Statement& loop) {
    const std::size_t before = uses_.size();
    nest_ = &loop;
    nestShape_.clear();
    descend(loop);
    nest_ = nullptr;
    if (uses_.size() == before)
      return;
    shape_ = shape_.empty() ? nestShape_ : shape_;
    isRegular_ &= shape_ == nestShape_ &&
                  std::ranges::all_of(shape_, [](const auto& each) { return each.second > 0; });
  }

  void descend(Statement& s) {
    const std::size_t outside = path_.depth();
    if (nest_ && s.kind == Kind::For && s.loop == LoopKind::GpuThread && s.stage == nest_->stage) {
      const std::size_t depth = depthWithin(s.body, s);
      const std::int64_t extent = asInteger(s.exprs[0]).value_or(0);
      std::int64_t& known = nestShape_.try_emplace(depth, extent).first->second;
      known = known == extent ? extent : 0;
      path_.enter(let(s.name, axis(depth)));
    }
    walk(s.body);
    walk(s.otherwise);
    path_.leave(outside);
  }

  void walk(std::span<Statement> block) {
    const std::size_t outside = path_.depth();
    for (Statement& s : block) {
      if (!isRegular_)
        break;
      for (Expr& e : s.exprs)
        note(e);
      if (s.kind == Kind::Let)
        path_.enter(s);
      if (!nest_ && s.kind == Kind::For && s.loop == LoopKind::GpuThread)
        walkNest(s);
      else
        descend(s);
    }
    path_.leave(outside);
  }

  using Shape = std::map<std::size_t, std::int64_t>; ///< Extents, or 0 for one that varies.

  std::string buffer_;
  bool isRegular_ = true;
  Expr base_; ///< What all offsets have in common.
  std::set<std::int64_t> slots_;
  std::vector<std::pair<Expr*, Offsets>> uses_;
  Shape shape_;
  const Statement* nest_ = nullptr;
  Shape nestShape_;
  Path path_;
};

} // namespace

int keepInRegisters(Statement& allocation, std::span<Statement> scope) {
  if (allocation.memory == MemoryType::GPUShared || allocation.memory == MemoryType::Heap)
    return 0;
  Ownership ownership(allocation.name);
  const int threads = ownership.find(scope, kRegisterBytes / allocation.exprs[0]->type.bytes());
  if (threads > 0) {
    allocation.exprs = {allocation.exprs[0], constant(kLong, ownership.renumber())};
    allocation.space = Space::Stack;
  }
  return threads;
}

} // namespace cw::pipeline
