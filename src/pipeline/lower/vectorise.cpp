// Replaces each vectorised loop by its body, with a ramp for its variable. An expression is then as
// wide as its widest operand, and an `if` on a vector is a mask.
//
//   vectorized i below 8:
//     f[x + i] = g[(x + i) / 2]   →   f[ramp(x, 1, 8)] = interleave(g[ramp(x / 2, 1, 4)],
//                                                                   g[ramp((x + 1) / 2, 1, 4)])
#include "pipeline/lower/passes.hpp"
#include "pipeline/reduction.hpp"
#include "pipeline/simplify.hpp"

#include <algorithm>
#include <set>

namespace cw::pipeline {
namespace {

constexpr std::int64_t kLongestPeriod = 4;

/// Whether one of a statement's stores needs what another may write.
bool isCoupled(const Statement& s) {
  std::set<std::string> written;
  for (std::size_t i = 0; i < s.exprs.size(); i += 2)
    written.insert(s.exprs[i]->name);
  for (std::size_t i = 0; s.exprs.size() > 2 && i < s.exprs.size(); i += 2)
    if (contains(s.exprs[i + 1], [&](const Expr& e) {
          return e->op == Op::Load && written.contains(e->name) && !same(e, s.exprs[i]);
        }))
      return true;
  return false;
}

class Widener {
public:
  Widener(std::string lane, std::int64_t lanes, bool isMasked)
      : lane_(std::move(lane)), lanes_(lanes), isMasked_(isMasked) {}

  Expr operator()(const Expr& e) {
    if (!(e->variables & variableBit(lane_)))
      return e;
    if (e->op == Op::Var)
      return e->name == lane_ ? ramp(0, 1) : e;
    if (const auto found = done_.find(e->id); found != done_.end())
      return found->second;
    if (e->op == Op::Load)
      return done_[e->id] = load(e);
    Exprs args;
    for (const Expr& arg : e->args)
      args.push_back((*this)(arg));
    return done_[e->id] = remake(e, std::move(args));
  }

  Expr place(const Expr& access) {
    const std::optional<Affine> line = affineIn(access[0], lane_);
    return remake(access, {line ? ramp(line->base, line->factor) : (*this)(access[0])});
  }

  /// A value that chooses by the lane's parity is cheaper as even lanes and odd lanes.
  Expr value(const Expr& e) {
    const auto isParity = [&](const Expr& node) {
      return node->op == Op::Mod && isConstant(node[1], 2) && !node->readsMemory &&
             uses(node, lane_);
    };
    const bool alternates = !isMasked_ && lanes_ % 2 == 0 && contains(e, [&](const Expr& node) {
      return node->op == Op::Select && contains(node[0], isParity);
    });
    return alternates ? interleave(phases(e, 2)) : (*this)(e);
  }

private:
  [[nodiscard]] Expr ramp(const Expr& base, std::int64_t stride) const {
    return make(Op::Ramp, kInt, {base, constant(kInt, stride)}, lanes_);
  }

  [[nodiscard]] Exprs phases(const Expr& e, int period) const {
    Exprs parts;
    for (int phase = 0; phase < period; ++phase)
      parts.push_back(simplify(substitute(e, {{lane_, (variable(lane_) * period) + phase}})));
    return parts;
  }

  [[nodiscard]] Expr interleave(Exprs parts) const {
    Widener narrower(lane_, lanes_ / std::ssize(parts), false);
    for (Expr& part : parts)
      part = narrower(part);
    return make(Op::Interleave, parts[0]->type, parts, narrower.lanes_);
  }

  Expr load(const Expr& e) {
    if (!uses(e, lane_))
      return e;
    if (isMasked_ || e[0]->readsMemory || affineIn(e[0], lane_))
      return place(e);
    for (int period = 2; period <= kLongestPeriod && lanes_ % period == 0; period *= 2) {
      const Exprs parts = phases(e, period);
      if (std::ranges::all_of(
              parts, [&](const Expr& part) { return affineIn(part[0], lane_).has_value(); }))
        return interleave(parts);
    }
    return place(e);
  }

  std::string lane_;
  std::int64_t lanes_;
  bool isMasked_;
  IdMap<Expr> done_;
};

class Vectoriser {
public:
  Vectoriser(const Statement& loop, bool isShared)
      : lane_(loop.name), lanes_(loop.exprs[0]->value), isShared_(isShared) {}

  /// False if the lanes would have to take different paths or have effects in order.
  bool widen(Block& block, bool isMasked) {
    Block out;
    for (Statement& s : block) {
      for (Expr& e : s.exprs) {
        e = perLane(substitute(e, varying_));
        if (contains(e, [&](const Expr& node) {
              return node->op == Op::Print || node->op == Op::Require || node->op == Op::Extern ||
                     node->op == Op::Prefetch || (node->op == Op::Trace && isMasked);
            }))
          return false;
      }
      const bool varies = !s.exprs.empty() && uses(s.exprs[0], lane_);
      if (s.kind == Kind::Let && varies) {
        varying_[s.name] = s.exprs[0];
        continue;
      }
      if (varies && (s.kind == Kind::For || s.kind == Kind::Check || s.kind == Kind::Evaluate))
        return false;
      Widener wide(lane_, lanes_, isMasked);
      if (s.kind == Kind::Allocate) {
        if (uses(s.exprs[1], lane_))
          return false;
        s.exprs = {s.exprs[0], s.exprs[1] * constant(kLong, lanes_)};
        own_.insert(s.name);
      } else if (s.isAtomic) {
        if (isCoupled(s))
          return false;
        for (std::size_t i = 0; i < s.exprs.size(); i += 2)
          if (!widenReduction(s.exprs[i], s.exprs[i + 1], wide, isMasked))
            return false;
      } else if (s.kind == Kind::Store) {
        for (std::size_t i = 0; i < s.exprs.size(); i += 2) {
          s.exprs[i] = wide.place(s.exprs[i]);
          s.exprs[i + 1] = wide.value(s.exprs[i + 1]);
        }
      } else if (s.kind == Kind::If) {
        s.exprs[0] = wide(s.exprs[0]);
      }
      if (!widen(s.body, isMasked || varies) || !widen(s.otherwise, isMasked || varies))
        return false;
      out.push_back(std::move(s));
    }
    block = std::move(out);
    return true;
  }

private:
  /// Lanes that all update one element are joined first.
  bool widenReduction(Expr& place, Expr& value, Widener& wide, bool isMasked) const {
    const std::optional<Reduction> reduction = reductionOf(value, place);
    const std::optional<Affine> line = affineIn(place[0], lane_);
    if (!reduction || !line || (line->factor == 0 ? isMasked : isShared_))
      return false;
    if (line->factor != 0) {
      place = wide.place(place);
      value = wide(value);
      return true;
    }
    const Exprs lanes{wide(reduction->operand), wide(variable(lane_))};
    value = binary(reduction->op, place,
                   make(Op::Reduce, place->type, lanes, static_cast<int>(reduction->op)));
    return true;
  }

  /// Each lane has its own copy of what is allocated inside the loop.
  [[nodiscard]] Expr perLane(const Expr& e) const {
    return simplify(rewrite(e, [&](const Expr& node) {
      if (node->op != Op::Load || !own_.contains(node->name))
        return node;
      return remake(node, {(node[0] * constant(kInt, lanes_)) + variable(lane_)});
    }));
  }

  std::string lane_;
  std::int64_t lanes_;
  bool isShared_; ///< Other threads run the same stage.
  Bindings varying_;
  std::set<std::string> own_;
};

void vectorise(Block& body, bool isShared, bool inKernel) {
  for (Statement& s : body) {
    if (isVectorLoop(s)) {
      s.loop = LoopKind::Serial;
      if (Block wide = s.body; Vectoriser(s, isShared).widen(wide, false))
        s = branch(boolean(true), std::move(wide));
    }
    s.isAtomic &= isShared;
    s.isLocked = s.isAtomic && isCoupled(s);
    if (s.isLocked && std::ranges::any_of(s.exprs, [](const Expr& e) {
          return contains(e, [](const Expr& node) { return node->op == Op::Require; });
        }))
      refuse(s.stage, " cannot use require(), since a failure would leave its lock held");
    if (s.isLocked && inKernel)
      refuse(s.stage,
             " cannot be atomic on a GPU: the values that it stores together depend on each other");
    for (Block* inner : {&s.body, &s.otherwise})
      vectorise(*inner, isShared || isLaunch(s) || s.loop == LoopKind::Parallel,
                inKernel || isLaunch(s));
  }
}

} // namespace

void vectoriseLoops(Block& body) {
  vectorise(body, false, false);
}

} // namespace cw::pipeline
