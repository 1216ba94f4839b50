// ring_buffer: a producer fills one half of a ring while its consumer empties the other. With async
// the two run at the same time. They meet after each half, so any thread pool will do.
//
//   for y below n:           realize f, twice as large
//     realize f              for round below n + 1:
//     produce f: A     →       parallel side below 2:
//     B                          if side == 0: let y = round;     if y < n:  produce f: A
//                                if side == 1: let y = round - 1; if 0 <= y: B
#include "pipeline/lower/passes.hpp"

#include <algorithm>

namespace cw::pipeline {
namespace {

/// What has buffers of its own making, or runs elsewhere, would not follow the ring.
bool isPlain(const Block& block) {
  bool isDescribed = false;
  forEachNode(block, [&](const Expr& e) { isDescribed |= e->op == Op::Descriptor; });
  return !isDescribed && !any(block, isGpuLoop);
}

class Ring {
public:
  Ring(const Graph& graph, Statement loop)
      : graph_(graph), loop_(std::move(loop)), half_(variable(loop_.name + ".ring.half")) {
    path_.enter(loop_);
  }

  /// What replaces the loop, or nothing if it cannot have a ring.
  Block run() {
    Block ahead;
    if (!cut(loop_.body, ahead))
      return {};
    const Expr round = variable(loop_.name + ".ring.round");
    const Expr side = variable(loop_.name + ".ring.side");
    const bool isAsync =
        std::ranges::any_of(members, [&](auto& name) { return graph_[name].isAsync; });
    const Block sides{branch(equal(side, 0), {batch(round, std::move(ahead))}),
                      branch(equal(side, 1), {batch(round - 1, std::move(loop_.body))})};
    storage_.push_back(
        repeat(round, ((loop_.exprs[0] + half_ - 1) / half_) + 1,
               {repeat(side, 2, sides, isAsync ? LoopKind::Parallel : LoopKind::Serial)}));
    return std::move(storage_);
  }

  std::vector<std::string> members; ///< The functions that now run ahead.

private:
  static Statement repeat(const Expr& index, const Expr& count, Block body,
                          LoopKind kind = LoopKind::Serial) {
    return {.kind = Kind::For,
            .name = index->name,
            .exprs = {count},
            .body = std::move(body),
            .loop = kind,
            .mayPartition = false};
  }

  [[nodiscard]] Statement batch(const Expr& round, Block body) const {
    const Expr step = variable(loop_.name + ".ring.step");
    const Expr index = variable(loop_.name);
    return repeat(step, half_,
                  {let(loop_.name, (round * half_) + step),
                   branch(allOf({0 <= index, index < loop_.exprs[0]}), std::move(body))});
  }

  /// Moves all up to the last function with a ring from `behind` to `ahead`. Both get the lets.
  bool cut(Block& behind, Block& ahead) {
    if (behind.size() == 1 && behind[0].kind == Kind::If && behind[0].otherwise.empty())
      return cut(behind[0].body, ahead.emplace_back(branch(behind[0].exprs[0], {})).body);
    const auto last = std::find_if(behind.rbegin(), behind.rend(), [&](const Statement& s) {
      return s.kind == Kind::Produce && graph_[s.name].ring;
    });
    if (last == behind.rend())
      return false;
    storage_.push_back(let(half_->name, max(graph_[last->name].ring / 2, 1)));
    Block first(behind.begin(), last.base());
    behind.erase(behind.begin(), last.base());
    Block lets;
    for (Statement& s : first) {
      if (s.kind == Kind::Produce)
        members.push_back(s.name);
      if (s.kind == Kind::Realise && !enlarge(s))
        return false;
      if (s.kind == Kind::Let) {
        path_.enter(s);
        lets.push_back(s);
      }
      if (s.kind != Kind::Realise)
        ahead.push_back(std::move(s));
    }
    behind.insert(behind.begin(), lets.begin(), lets.end());
    for (Block* block : {&ahead, &behind})
      rewriteAll(*block, [&](const Expr& e) { return inRing(e); });
    return true;
  }

  /// The slots lie one after another along the outermost dimension of storage.
  bool enlarge(const Statement& realise) {
    const Function& function = graph_[realise.name];
    if (function.dimensions.empty() ||
        function.dimensions[function.storageOrder.back()].storageExtent)
      return false;
    Statement whole{.kind = Kind::Realise, .name = function.name};
    Exprs& shifts = shifts_[function.name];
    for (int d = 0; d < std::ssize(function.dimensions); ++d) {
      Expr extent = path_.largest(realise.exprs[(2 * d) + 1]);
      if (!extent)
        return false;
      shifts.push_back(0 - realise.exprs[2 * d]);
      if (d == function.storageOrder.back()) {
        shifts[d] = shifts[d] + (variable(loop_.name) % (half_ * 2) * extent);
        extent = extent * half_ * 2;
      }
      whole.exprs.insert(whole.exprs.end(), {0, extent});
    }
    storage_.push_back(std::move(whole));
    return true;
  }

  [[nodiscard]] Expr inRing(const Expr& e) const {
    const auto shifts = e->op == Op::Call ? shifts_.find(e->name) : shifts_.end();
    if (shifts == shifts_.end())
      return e;
    Exprs args = e->args;
    for (std::size_t d = 0; d < args.size(); ++d)
      args[d] = args[d] + shifts->second[d];
    return remake(e, std::move(args));
  }

  const Graph& graph_;
  Statement loop_;
  Expr half_;
  Path path_;
  Block storage_;
  std::map<std::string, Exprs> shifts_; ///< From a function's coordinates to the ring's.
};

void fill(const Graph& graph, Block& block, std::set<std::string>& ahead) {
  for (Statement& s : block) {
    if (isLockstep(s))
      continue;
    fill(graph, s.body, ahead);
    fill(graph, s.otherwise, ahead);
    if (s.kind != Kind::For || s.loop != LoopKind::Serial || !isPlain(s.body))
      continue;
    Ring ring(graph, s);
    if (Block replacement = ring.run(); !replacement.empty()) {
      s = branch(boolean(true), std::move(replacement));
      ahead.insert(ring.members.begin(), ring.members.end());
    }
  }
}

} // namespace

void fillRings(Graph& graph, Block& body) {
  if (std::ranges::none_of(graph.functions, [](auto& entry) { return bool(entry.second.ring); }))
    return;
  std::set<std::string> ahead;
  fill(graph, body, ahead);
  for (auto& [name, function] : graph.functions) {
    if (ahead.contains(name))
      function.isAsync = false; // It needs no other fork.
    else if (function.ring)
      warn(function.location, cat("ring_buffer() has no effect on '", name,
                                  "', which is not computed in a serial loop free of GPU, external "
                                  "and memoized stages"));
  }
}

} // namespace cw::pipeline
