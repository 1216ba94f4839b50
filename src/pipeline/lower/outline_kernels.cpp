// Turns each nest of GPU loops into a launch. Block loops become the grid. A group is a row of
// threads as long as its largest nest of thread loops, and each nest numbers its points along that
// row, so nests of different shapes waste no threads. Barriers part those that conflict.
//
//   gpu_block b below n:              launch (n * 34, 1, 1, 34, 1, 1):
//     allocate f[34]                    allocate f[34] in shared memory
//     gpu_thread t below 34: A     →    A
//     gpu_thread t below 32: B          barrier
//                                       if thread_id < 32: B
#include "pipeline/lower/kernels.hpp"

#include <algorithm>
#include <array>

namespace cw::pipeline {
namespace {

constexpr int kUsualGroup = 256;
constexpr std::int64_t kSharedBytes = 32 << 10;
constexpr std::int64_t kPrivateBytes = 4 << 10;
constexpr std::size_t kGridDimensions = 3;

void raise(Expr& bound, const Expr& value) {
  bound = bound ? max(bound, value) : value;
}

void dropBarriers(Block& block) {
  std::erase_if(block, [](const Statement& s) { return s.kind == Kind::Barrier; });
  for (Statement& s : block) {
    dropBarriers(s.body);
    dropBarriers(s.otherwise);
  }
}

class Outliner {
public:
  /// `sharesAnySize` puts storage whose size is not a constant in shared memory too.
  Outliner(const Statement& root, int number, bool sharesAnySize)
      : stage_(root.stage), name_(cat(root.stage, ".k", number)),
        group_(variable(name_ + ".group")), sharesAnySize_(sharesAnySize) {}

  /// Whether what run() put in shared memory by its own choice has room there.
  [[nodiscard]] Expr fits() const {
    return chosenBytes_ ? chosenBytes_ <= constant(kLong, kSharedBytes - sharedBytes_)
                        : boolean(true);
  }

  Block run(Statement root) {
    Block body{std::move(root)};
    atGroupLevel(body);
    thinBarriers(body, private_);
    // A large producer is better done in turns than by threads that its consumer would leave idle.
    const Expr wanted =
        select(threads_ <= 2 * kUsualGroup, threads_, max(lastThreads_, kUsualGroup));
    Block out{let(group_->name, min(max(wanted, owners_), kLargestGroup))};
    Statement launch{.kind = Kind::Launch, .name = name_, .stage = stage_};
    Expr groups = constant(kLong, 1);
    Expr groupIndex = 0;
    for (std::size_t d = kGridDimensions; d-- > 0;) {
      const Expr count = grid(d);
      out.push_back(let(count->name, grid_[d] ? max(grid_[d], 0) : 1));
      launch.exprs.insert(launch.exprs.begin(), cast(kLong, count));
      groups = groups * cast(kLong, count);
      groupIndex = (groupIndex * count) + make(Op::GroupId, kInt, {}, static_cast<int>(d));
    }
    launch.exprs[0] = launch.exprs[0] * cast(kLong, group_);
    launch.exprs.insert(launch.exprs.end(), {group_, 1, 1});

    for (Hoisted& hoisted : hoisted_) {
      Statement& s = hoisted.allocation;
      if (s.space == Space::Shared) {
        launch.body.push_back(s);
        continue;
      }
      // Each group, or each thread, has a slice of one buffer in the device's memory.
      const Expr slice = hoisted.perThread ? (groupIndex * group_) + thread() : groupIndex;
      const Expr start = slice * cast(kInt, s.exprs[1]);
      rewriteAll(body, [&](const Expr& e) {
        return e->op == Op::Load && e->name == s.name ? remake(e, {e[0] + start}) : e;
      });
      s.exprs[1] =
          s.exprs[1] * groups * (hoisted.perThread ? cast(kLong, group_) : constant(kLong, 1));
      out.push_back(s);
    }
    append(launch.body, std::move(body));
    out.push_back(std::move(launch));
    return out;
  }

private:
  struct Hoisted {
    Statement allocation;
    bool perThread;
  };

  static Expr thread() { return make(Op::ThreadId, kInt, {}); }
  [[nodiscard]] Expr grid(std::size_t d) const { return variable(cat(name_, ".grid.", d)); }

  [[nodiscard]] Expr onHost(const Statement& s, const Expr& e) const {
    Expr most = path_.largest(e);
    if (!most)
      refuse("the size of '", s.name, "' has no bound that is known before its kernel is launched");
    return most;
  }

  void hoist(Statement s, bool perThread) {
    const Expr count = s.exprs[1] = onHost(s, s.exprs[1]);
    s.exprs.resize(2);
    const std::int64_t bytes = asInteger(count).value_or(0) * s.exprs[0]->type.bytes();
    const bool fits = s.memory == MemoryType::GPUShared ||
                      (asInteger(count) ? sharedBytes_ + bytes <= kSharedBytes : sharesAnySize_);
    s.space = !perThread && s.memory != MemoryType::Heap && fits ? Space::Shared : Space::Device;
    sharedBytes_ += s.space == Space::Shared ? bytes : 0;
    if (s.space == Space::Shared && s.memory != MemoryType::GPUShared && !asInteger(count)) {
      const Expr more = count * constant(kLong, s.exprs[0]->type.bytes());
      chosenBytes_ = chosenBytes_ ? chosenBytes_ + more : more;
    }
    hoisted_.push_back({std::move(s), perThread});
  }

  /// The loop as one point of it.
  static Statement pointOf(Statement loop, const Expr& index) {
    Block body{let(loop.name, index),
               branch(variable(loop.name) < loop.exprs[0], std::move(loop.body))};
    return branch(boolean(true), std::move(body));
  }

  /// Applies `action` to the blocks inside a statement, with the path leading to them.
  void descend(Statement& s, const std::function<void(Block&)>& action) {
    const std::size_t depth = path_.depth();
    if (s.kind == Kind::For)
      path_.enter(s);
    action(s.body);
    action(s.otherwise);
    path_.leave(depth);
  }

  void atThreadLevel(Block& block, const std::string& stage, const std::string& nest,
                     Exprs& extents) {
    const std::size_t depth = path_.depth();
    Block out;
    for (Statement& s : block) {
      if (s.kind == Kind::Let)
        path_.enter(s);
      if (s.kind == Kind::Allocate) {
        s.space = Space::Stack;
        private_.insert(s.name);
        const std::int64_t most = kPrivateBytes / s.exprs[0]->type.bytes();
        if (asInteger(s.exprs[1]).value_or(most + 1) > most) {
          hoist(std::move(s), true);
          continue;
        }
      }
      if (s.isAtomic && private_.contains(s.exprs[0]->name))
        s.isAtomic = false;
      const bool isThread =
          s.kind == Kind::For && s.loop == LoopKind::GpuThread && s.stage == stage;
      const std::size_t d = isThread ? depthWithin(s.body, s) : 0;
      if (isThread) {
        extents.resize(std::max(extents.size(), d + 1));
        raise(extents[d], onHost(s, s.exprs[0]));
      }
      descend(s, [&](Block& inner) { atThreadLevel(inner, stage, nest, extents); });
      s.loop = LoopKind::Serial;
      out.push_back(isThread ? pointOf(std::move(s), variable(cat(nest, ".", d))) : std::move(s));
    }
    path_.leave(depth);
    block = std::move(out);
  }

  /// A statement with no thread loop is a nest of one point.
  Statement spread(Statement s) {
    const std::string nest = cat(name_, ".nest", ++nests_);
    const std::string stage = isGpuLoop(s) ? s.stage : "";
    Block inner{std::move(s)};
    Exprs extents;
    atThreadLevel(inner, stage, nest, extents);

    const Expr point = thread() + (variable(nest) * group_);
    Expr count = 1;
    Block body;
    for (std::size_t d = 0; d < extents.size(); ++d) {
      const Expr index = point / count;
      body.push_back(let(cat(nest, ".", d), d + 1 == extents.size() ? index : index % extents[d]));
      count = count * max(extents[d], 0);
    }
    append(body, std::move(inner));
    raise(threads_, count);
    lastThreads_ = count;
    return {.kind = Kind::For,
            .name = nest,
            .exprs = {(count + group_ - 1) / group_},
            .body = {branch(point < count, std::move(body))}};
  }

  void atGroupLevel(Block& block) {
    const std::size_t depth = path_.depth();
    Block out;
    for (Statement& s : block) {
      if (s.kind == Kind::Let) {
        path_.enter(s);
        out.push_back(std::move(s));
      } else if (s.kind == Kind::Allocate) {
        const int owners = keepInRegisters(s, std::span(block).subspan(&s - block.data() + 1));
        owners_ = std::max(owners_, owners);
        if (owners > 0) {
          private_.insert(s.name);
          out.push_back(std::move(s));
        } else {
          hoist(std::move(s), false);
        }
      } else if (s.loop == LoopKind::GpuThread ||
                 (!isGpuLoop(s) && !any(s.body, isGpuLoop) && !any(s.otherwise, isGpuLoop))) {
        out.push_back(spread(std::move(s)));
        out.push_back({.kind = Kind::Barrier});
      } else {
        const bool isBlock = s.loop == LoopKind::GpuBlock && s.stage == stage_;
        const std::size_t d = isBlock ? depthWithin(s.body, s) : 0;
        if (isBlock)
          raise(grid_.at(d), onHost(s, s.exprs[0]));
        // The iterations of a pure loop of one stage do not read what the others write.
        const bool isApart =
            s.kind == Kind::For && !s.isRVar && !any(s.body, [](const Statement& inner) {
              return inner.kind == Kind::Produce || inner.isRVar;
            });
        descend(s, [&](Block& inner) { atGroupLevel(inner); });
        s.loop = LoopKind::Serial;
        if (isApart)
          dropBarriers(s.body);
        out.push_back(isBlock
                          ? pointOf(std::move(s), make(Op::GroupId, kInt, {}, static_cast<int>(d)))
                          : std::move(s));
        if (isApart)
          out.push_back({.kind = Kind::Barrier});
      }
    }
    path_.leave(depth);
    block = std::move(out);
  }

  std::string stage_;
  std::string name_;
  Expr group_;
  bool sharesAnySize_;
  Expr chosenBytes_;
  Expr threads_ = 1;
  Expr lastThreads_ = 1;
  int owners_ = 0; ///< Threads that hold storage from one nest to the next, and cannot take turns.
  std::array<Expr, kGridDimensions> grid_;
  std::vector<Hoisted> hoisted_;
  std::set<std::string> private_;
  std::int64_t sharedBytes_ = 0;
  int nests_ = 0;
  Path path_;
};

void outline(Block& block, int& kernels) {
  for (Statement& s : block) {
    if (isGpuLoop(s) &&
        (s.loop == LoopKind::GpuThread || depthWithin(s.body, s) < kGridDimensions)) {
      Outliner outliner(s, kernels++, true);
      Block usual = outliner.run(s);
      const Expr fits = outliner.fits();
      s = branch(fits, std::move(usual),
                 fits->op == Op::Const ? Block() : Outliner(s, kernels++, false).run(s));
      continue;
    }
    if (isGpuLoop(s))
      s.loop = LoopKind::Serial;
    outline(s.body, kernels);
    outline(s.otherwise, kernels);
  }
}

} // namespace

std::size_t depthWithin(const Block& block, const Statement& loop) {
  std::size_t deepest = 0;
  for (const Statement& s : block) {
    const bool counts = s.kind == Kind::For && s.loop == loop.loop && s.stage == loop.stage;
    deepest =
        std::max({deepest, depthWithin(s.body, loop) + counts, depthWithin(s.otherwise, loop)});
  }
  return deepest;
}

void outlineKernels(Block& body) {
  int kernels = 0;
  outline(body, kernels);
}

} // namespace cw::pipeline
