// Simplifies each expression with what its loops, conditions and lets say. Afterwards each let has
// a name of its own and holds one atom, so that linear relations between lets are plain to see:
//
//   let a = min(x, 8) - 1         let a'1 = min(x, 8)
//   let b = min(x, 8) + 2    →    for i below 4
//   for i below b - a + 1
#include "pipeline/lower/passes.hpp"
#include "pipeline/simplify.hpp"

#include <algorithm>
#include <ranges>

namespace cw::pipeline {
namespace {

/// A longer loop is not made constant by a guard.
constexpr double kLongestFixedLoop = 16384;

class BlockSimplifier {
public:
  Block run(Block block) {
    const Scope scope(*this);
    Block out;
    for (Statement& s : block)
      add(std::move(s), out);
    return out;
  }

private:
  /// Undoes what was bound, named or assumed while it lived.
  class Scope {
  public:
    explicit Scope(BlockSimplifier& owner)
        : owner_(owner), facts_(owner.simplify_.facts.mark()), undo_(owner.undo_.size()) {}
    ~Scope() {
      for (; owner_.undo_.size() > undo_; owner_.undo_.pop_back())
        owner_.undo_.back()();
      owner_.simplify_.facts.forget(facts_);
      owner_.simplify_.changed();
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

  private:
    BlockSimplifier& owner_;
    std::size_t facts_;
    std::size_t undo_;
  };

  template <class Map>
  void set(Map& map, const typename Map::key_type& key, const Expr& value) {
    const Expr old = std::exchange(map[key], value);
    undo_.emplace_back([&map, key, old] {
      if (old)
        map[key] = old;
      else
        map.erase(key);
    });
    simplify_.changed();
  }

  Expr name(const std::string& stem, const Expr& value, Block& out) {
    if (value->op == Op::Var || value->op == Op::Const)
      return value;
    const Expr named = variable(cat(stem.substr(0, stem.find('\'')), "'", ++count_), value->type);
    simplify_.facts.declare(named, value);
    set(simplify_.names, value->id, named);
    out.push_back(let(named->name, value));
    return named;
  }

  void addLet(const Statement& s, Block& out) {
    Expr value = simplify_(s.exprs[0]);
    if (value->type == kInt) {
      const Linear sum(value);
      Linear named(constant(kInt, sum.constant));
      for (const auto& [atom, factor] : sum.terms)
        named.add(name(s.name, atom, out), factor);
      value = simplify_.build(named);
    } else {
      value = name(s.name, value, out);
    }
    set(simplify_.bindings, s.name, value);
  }

  void assume(const Expr& condition) {
    for (const auto& [id, value] : simplify_.assume(condition))
      set(simplify_.names, id, value);
  }

  void addIf(Statement s, Block& out) {
    const Expr condition = s.exprs[0] = simplify_(s.exprs[0]);
    if (condition->op == Op::Const) {
      append(out, run(std::move(condition->value ? s.body : s.otherwise)));
      return;
    }
    for (const auto& [arm, holds] :
         {std::pair(&s.body, condition), {&s.otherwise, negation(condition)}}) {
      const Scope scope(*this);
      assume(holds);
      *arm = run(std::move(*arm));
    }
    if (!s.body.empty() || !s.otherwise.empty())
      out.push_back(std::move(s));
  }

  Block loopBody(const Expr& index, const Expr& end, Block body) {
    const Scope scope(*this);
    set(simplify_.bindings, index->name, index);
    simplify_.facts.declare(index);
    simplify_.facts.assume(Linear(0 - index));
    simplify_.facts.assume(Linear(index - end + 1));
    return run(std::move(body));
  }

  void addFor(Statement s, Block& out) {
    const Expr index = variable(s.name);
    Expr extent = simplify_(s.exprs[0]);
    const bool wantsConstant = s.loop == LoopKind::Vectorised || s.loop == LoopKind::Unrolled ||
                               s.loop == LoopKind::GpuThread;
    if (extent->op != Op::Const) {
      const double most = simplify_.facts.upper(Linear(extent), wantsConstant ? -kUnbounded : 1);
      if (most <= (wantsConstant ? kLongestFixedLoop : 1)) {
        s.body = {branch(index < s.exprs[0], std::move(s.body))};
        s.otherwise = {branch(index < s.exprs[0], std::move(s.otherwise))};
        extent = static_cast<int>(std::max(most, 0.0));
      }
    }
    if (asInteger(extent).value_or(1) <= 0)
      return;
    const bool isGpu = s.loop == LoopKind::GpuBlock || s.loop == LoopKind::GpuThread;
    if (isConstant(extent, 1) && !isGpu && s.exprs.size() == 1) {
      s.body.insert(s.body.begin(), let(s.name, 0));
      append(out, run(std::move(s.body)));
      return;
    }
    for (Expr& e : s.exprs)
      e = simplify_(e);
    s.exprs[0] = extent;
    s.body = loopBody(index, extent, std::move(s.body));
    s.otherwise = loopBody(index, extent, std::move(s.otherwise));
    if (!s.body.empty() || !s.otherwise.empty())
      out.push_back(std::move(s));
  }

  void add(Statement s, Block& out) {
    if (s.kind == Kind::Let)
      return addLet(s, out);
    if (s.kind == Kind::If)
      return addIf(std::move(s), out);
    if (s.kind == Kind::For)
      return addFor(std::move(s), out);
    for (Expr& e : s.exprs) {
      e = simplify_(e);
      if (s.kind == Kind::Check && isConstant(s.exprs[0], 1))
        return;
    }
    if (s.kind == Kind::Launch && !s.body.empty()) {
      const Scope scope(*this);
      assume(make(Op::ThreadId, kInt, {}) < s.exprs[3]);
      s.body = run(std::move(s.body));
      if (s.body.empty())
        return;
    }
    if (s.kind == Kind::Produce) {
      s.body = run(std::move(s.body));
      if (s.body.empty())
        return;
    }
    out.push_back(std::move(s));
  }

  Simplifier simplify_;
  std::vector<std::function<void()>> undo_;
  int count_ = 0;
};

void dropUnusedLets(Block& block, IdSet& seen) {
  Block kept;
  for (Statement& s : std::views::reverse(block)) {
    if (s.kind == Kind::Let && !seen.contains(variable(s.name, s.exprs[0]->type)->id))
      continue;
    dropUnusedLets(s.body, seen);
    dropUnusedLets(s.otherwise, seen);
    for (const Expr& e : s.exprs)
      visit(e, seen, [](const Expr&) {});
    kept.push_back(std::move(s));
  }
  std::ranges::reverse(kept);
  block = std::move(kept);
}

} // namespace

void simplify(Block& body) {
  body = BlockSimplifier().run(std::move(body));
  IdSet seen;
  dropUnusedLets(body, seen);
}

} // namespace cw::pipeline
