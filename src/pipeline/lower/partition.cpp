// Gives a loop a steady state, free of the clamps and guards that matter only near its ends.
//
//   for x below n:                     for x below n, from 1 until w:
//     f[x] = g[clamp(x - 1, 0, w)]  →    f[x] = g[x - 1]
//                                      otherwise:
//                                        f[x] = g[clamp(x - 1, 0, w)]
//
// Of a min or max, the side that moves with the loop is taken to be the usual one. Each partition
// doubles the code, so only innermost loops and those that free a vector's lanes get one.
#include "pipeline/lower/passes.hpp"
#include "pipeline/simplify.hpp"

#include <algorithm>

namespace cw::pipeline {
namespace {

/// A reduction as short as this is left to the loop around it.
constexpr std::int64_t kShortLoop = 16;

bool isCandidate(const Statement& s) {
  return s.kind == Kind::For && s.mayPartition &&
         (s.loop == LoopKind::Serial || s.loop == LoopKind::Parallel) &&
         !(s.isRVar && asInteger(s.exprs[0]).value_or(kShortLoop + 1) <= kShortLoop);
}

bool hasCandidate(const Block& block) {
  return std::ranges::any_of(block, [](const Statement& s) {
    return isCandidate(s) || (!isVectorLoop(s) && hasCandidate(s.body));
  });
}

class SteadyState {
public:
  SteadyState(const Statement& loop, bool dropsClamps)
      : end_(loop.exprs[0]), loop_(loop.name), dropsClamps_(dropsClamps),
        isScalar_(!hasCandidate(loop.body) && !any(loop.body, isVectorLoop)) {}

  void assume(Block& block) {
    const std::size_t depth = path_.depth();
    for (Statement& s : block) {
      if (keepsShift(s))
        continue;
      for (Expr& e : s.exprs)
        if (dropsClamps_)
          e = rewrite(e, [&](const Expr& node) { return steady(node); });
      if (s.kind == Kind::If && s.otherwise.empty() && (dropsClamps_ || lane_.empty()))
        s.exprs[0] = steadyCondition(s.exprs[0]);
      if (s.kind == Kind::Let)
        enter(s, s);
      const std::size_t outside = path_.depth();
      const std::string outerLane = lane_;
      if (s.kind == Kind::For)
        enter(s, s);
      if (isVectorLoop(s))
        lane_ = s.name;
      assume(s.body);
      if (s.kind == Kind::If)
        assume(s.otherwise);
      lane_ = outerLane;
      leave(outside);
    }
    leave(depth);
  }

  /// One past the last iteration of the steady state.
  [[nodiscard]] Expr end() const {
    return shift_ ? select(allOf(tailFits_), end_, min(end_, tailStart_)) : end_;
  }

  Expr first = 0;
  bool isWorthwhile = false;

private:
  [[nodiscard]] bool moves(const Expr& e) const { return uses(path_.expand(e), loop_); }

  void enter(const Statement& usual, const Statement& inTail) {
    path_.enter(usual);
    tailPath_.enter(inTail);
  }

  void leave(std::size_t depth) {
    path_.leave(depth);
    tailPath_.leave(depth);
  }

  /// The min of a ShiftInwards tail stays, so that the last iteration is steady too if it can be.
  bool keepsShift(const Statement& s) {
    if (!dropsClamps_ || s.kind != Kind::Let || s.name.find(".at'") == std::string::npos)
      return false;
    const Expr& e = s.exprs[0];
    if (e->op != Op::Min || e->readsMemory || moves(e[0]) == moves(e[1]) ||
        (shift_ && !same(shift_, e)))
      return false;
    const int usual = moves(e[0]) ? 0 : 1;
    if (!shift_) {
      const Expr most = path_.most(e[usual] - e[1 - usual]);
      const std::optional<Affine> line = most ? affineIn(most, loop_) : std::nullopt;
      if (!line || line->factor <= 0)
        return false;
      shift_ = e;
      tailStart_ = ((0 - line->base) / constant(kInt, line->factor)) + 1;
    }
    enter(let(s.name, e[usual]), let(s.name, e[1 - usual]));
    return true;
  }

  /// Narrows the steady state to where excess <= 0, if it can.
  bool require(const Expr& excess) {
    if (excess->readsMemory || !moves(excess))
      return false;
    const Expr most = path_.most(excess);
    const std::optional<Affine> line = most ? affineIn(most, loop_) : std::nullopt;
    if (!line || line->factor == 0)
      return false;
    const Expr step = constant(kInt, std::abs(line->factor));
    if (line->factor > 0)
      end_ = simplify(min(end_, ((0 - line->base) / step) + 1));
    else
      first = simplify(max(first, (line->base + step - 1) / step));
    if (const Expr inTail = shift_ ? tailPath_.most(excess) : most; !same(inTail, most))
      tailFits_.push_back(inTail && !uses(inTail, loop_) ? inTail <= 0 : boolean(false));
    isWorthwhile |=
        isScalar_ || !dropsClamps_ || (!lane_.empty() && uses(path_.expand(excess), lane_));
    return true;
  }

  Expr steadyCondition(const Expr& condition) {
    Exprs left = conjuncts(condition);
    std::erase_if(left, [&](const Expr& part) {
      return (part->op == Op::Lt || part->op == Op::Le) && part[0]->type == kInt &&
             require(part[0] - part[1] + (part->op == Op::Lt));
    });
    return allOf(left);
  }

  Expr steady(const Expr& e) {
    if (e->op == Op::Likely)
      return make(Op::Likely, kBool, {steadyCondition(e[0])});
    if (e->op == Op::Select && e[0]->op == Op::Likely && isConstant(e[0][0], 1))
      return e[1];
    if ((e->op != Op::Min && e->op != Op::Max) || e->type != kInt || e->readsMemory)
      return e;
    const bool leftMoves = moves(e[0]);
    if (leftMoves == moves(e[1]))
      return e;
    const Expr& usual = e[leftMoves ? 0 : 1];
    const Expr& limit = e[leftMoves ? 1 : 0];
    return require(e->op == Op::Min ? usual - limit : limit - usual) ? usual : e;
  }

  Expr end_;
  std::string loop_;
  bool dropsClamps_;
  bool isScalar_;
  std::string lane_;
  Path path_;

  Expr shift_;
  Expr tailStart_;
  Path tailPath_; ///< As path_, for the iterations from tailStart_ on.
  Exprs tailFits_;
};

/// Takes the guards off an unrolled loop, if the condition for that can stand outside `path`, which
/// has these loops. Adds it to `fits`.
void dropGuards(Statement& loop, const Path& path, const std::vector<std::string>& loops,
                Exprs& fits) {
  if (loop.kind != Kind::For || loop.loop != LoopKind::Unrolled)
    return;
  SteadyState state(loop, false);
  Block whole = loop.body;
  state.assume(whole);
  if (!state.isWorthwhile)
    return;
  const Expr condition = path.expand(allOf({state.first <= 0, loop.exprs[0] <= state.end()}));
  if (!loops.empty() &&
      (condition->readsMemory ||
       std::ranges::any_of(loops, [&](const std::string& name) { return uses(condition, name); })))
    return;
  loop.body = std::move(whole);
  fits.push_back(condition);
}

/// The same for all loops inside.
void dropInnerGuards(Statement& outer, Path& path, std::vector<std::string> loops, Exprs& fits) {
  if (outer.kind == Kind::For)
    loops.push_back(outer.name);
  const std::size_t depth = path.depth();
  for (Statement& s : outer.body) {
    if (s.kind == Kind::Let)
      path.enter(s);
    dropGuards(s, path, loops, fits);
    dropInnerGuards(s, path, loops, fits);
  }
  path.leave(depth);
}

void hoistGuards(Block& body, bool inKernel) {
  for (Statement& s : body) {
    if (s.kind == Kind::For && (s.loop == LoopKind::Unrolled || (inKernel && s.isRVar)) &&
        !isGpuLoop(s) && !any(s.body, isGpuLoop)) {
      Statement whole = s;
      Path path;
      Exprs fits;
      dropGuards(whole, path, {}, fits);
      // A GPU's compiler does not take a test out of a loop, in case its threads disagree.
      if (inKernel)
        dropInnerGuards(whole, path, {}, fits);
      if (!fits.empty()) {
        hoistGuards(whole.body, inKernel);
        s = branch(allOf(fits), {std::move(whole)}, {std::move(s)});
        continue;
      }
    }
    hoistGuards(s.body, inKernel || isGpuLoop(s));
    hoistGuards(s.otherwise, inKernel);
  }
}

} // namespace

/// Copies of an unrolled body can share their work only if no guard stands between them, so one
/// test chooses between the loop with its guards and the loop without.
void hoistGuards(Block& body) {
  hoistGuards(body, false);
}

void partitionLoops(Block& body) {
  for (Statement& s : body) {
    if (isVectorLoop(s) || isLaunch(s))
      continue;
    partitionLoops(s.body);
    partitionLoops(s.otherwise);
    if (!isCandidate(s) || any(s.body, isLaunch))
      continue;
    SteadyState state(s, true);
    Block steady = s.body;
    state.assume(steady);
    if (!state.isWorthwhile)
      continue;
    if (s.loop == LoopKind::Parallel) {
      const Expr index = variable(s.name);
      s.body = {branch(allOf({state.first <= index, index < state.end()}), std::move(steady),
                       std::move(s.body))};
    } else {
      s.otherwise = std::exchange(s.body, std::move(steady));
      s.exprs.insert(s.exprs.end(), {state.first, state.end()});
    }
  }
}

} // namespace cw::pipeline
