// A function is computed only if something may use it. The conditions of its uses are carried out
// to where it is produced, and what cannot be known there is taken to hold.
//
//   produce f: A                           produce f: if p: A
//   for x: g(x) = select(p, f(x), 0)   →   for x: g(x) = select(p, f(x), 0)
//
// A select still reads both sides, so the storage stays.
#include "pipeline/lower/passes.hpp"

#include <algorithm>
#include <ranges>
#include <span>

namespace cw::pipeline {
namespace {

/// For each function, when its values matter: Ands and Ors of other conditions.
using Uses = std::map<std::string, Expr>;
using Test = std::function<bool(const Expr&)>;

/// A deeper condition is not worth testing.
constexpr std::uint32_t kDeepest = 40;

bool isJunction(const Expr& e) {
  return e->op == Op::And || e->op == Op::Or;
}

Expr junction(Op op, const Expr& a, const Expr& b) {
  if (a->op == Op::Const || b->op == Op::Const) {
    const bool isFirst = a->op == Op::Const;
    return isConstant(isFirst ? a : b, op == Op::And) == isFirst ? b : a;
  }
  if (same(a, b))
    return a;
  return std::max(a->depth, b->depth) < kDeepest ? binary(op, a, b) : boolean(true);
}

/// When `condition` has this value.
Expr holds(const Expr& condition, bool value) {
  if (condition->depth >= kDeepest)
    return boolean(true);
  if (condition->op == Op::Const)
    return boolean(isConstant(condition, value));
  if (condition->op == Op::Not || condition->op == Op::Likely)
    return holds(condition[0], value == (condition->op == Op::Likely));
  if (isJunction(condition))
    return junction((condition->op == Op::And) == value ? Op::And : Op::Or,
                    holds(condition[0], value), holds(condition[1], value));
  if (contains(condition, hasEffect))
    return boolean(true);
  return value ? condition : negation(condition);
}

Expr choose(const Expr& condition, const Expr& a, const Expr& b) {
  return same(a, b) ? a
                    : junction(Op::Or, junction(Op::And, holds(condition, true), a),
                               junction(Op::And, holds(condition, false), b));
}

Expr without(const Expr& e, const Test& isUnknown, IdMap<Expr>& done) {
  if (!isJunction(e))
    return contains(e, isUnknown) ? boolean(true) : e;
  if (const auto found = done.find(e->id); found != done.end())
    return found->second;
  const Expr known =
      junction(e->op, without(e[0], isUnknown, done), without(e[1], isUnknown, done));
  return done[e->id] = known;
}

/// Takes each part that contains an unknown node to hold.
void forget(Expr& condition, const Test& isUnknown) {
  IdMap<Expr> done;
  if (condition->op != Op::Const)
    condition = without(condition, isUnknown, done);
}

void forget(Uses& uses, Op op, const std::string& name) {
  for (auto& [function, condition] : uses)
    forget(condition, [&](const Expr& e) { return e->op == op && e->name == name; });
}

void add(Uses& uses, const Uses& more) {
  for (const auto& [function, condition] : more)
    if (const auto [at, isNew] = uses.emplace(function, condition); !isNew)
      at->second = junction(Op::Or, at->second, condition);
}

Uses choose(const Expr& condition, Uses a, Uses b) {
  for (const auto& [function, unused] : b)
    a.emplace(function, boolean(false));
  for (auto& [function, used] : a)
    used = choose(condition, used, b.emplace(function, boolean(false)).first->second);
  return a;
}

Uses usesOf(const Exprs& expressions) {
  Uses all;
  IdMap<Uses> below;
  IdSet seen;
  for (const Expr& root : expressions) {
    visit(root, seen, [&](const Expr& e) {
      const bool isUse = e->op == Op::Call || e->op == Op::Descriptor;
      if (!e->readsMemory && !isUse)
        return;
      Uses own;
      if (e->op == Op::Select)
        own = choose(e[0], below[e[1]->id], below[e[2]->id]);
      for (const Expr& arg : std::span(e->args).first(e->op == Op::Select ? 1 : e->args.size()))
        add(own, below[arg->id]);
      if (isEager(e))
        add(all, own);
      if (isUse)
        own[e->name] = boolean(true);
      below[e->id] = std::move(own);
    });
    add(all, below[root->id]);
  }
  return all;
}

/// The store that `s` is, or that it is only a condition of.
const Statement* storeOf(const Statement& s) {
  if (s.kind == Kind::If && s.body.size() == 1)
    return storeOf(s.body[0]);
  return s.kind == Kind::Provide ? &s : nullptr;
}

class Skipper {
public:
  explicit Skipper(const Graph& graph) : graph_(graph) {}

  Uses walk(Block& block, bool mayBranch) {
    Uses uses;
    for (Statement& s : std::views::reverse(block)) {
      Uses inner = walk(s.body, mayBranch && !isLockstep(s));
      if (s.kind == Kind::If)
        inner = choose(s.exprs[0], std::move(inner), walk(s.otherwise, mayBranch));
      if (s.kind == Kind::For)
        forget(inner, Op::Var, s.name);
      if (isGpuLoop(s)) // The host would have to wait for the device to read its memory.
        for (auto& [function, condition] : inner)
          forget(condition, [](const Expr& e) { return e->readsMemory; });
      if (s.kind == Kind::Let)
        expand(s, uses);
      if (s.kind == Kind::Realise)
        uses.erase(s.name);
      add(inner, usesOf(s.exprs));
      // What an update reads of its own function changes as it runs.
      if (const Statement* store = storeOf(s))
        forget(inner, Op::Call, store->exprs[0]->name);
      if (s.kind == Kind::Produce) {
        forget(uses, Op::Call, s.name);
        if (mayBranch && uses.contains(s.name) && maySkip(s.name))
          inner = guard(s, block, uses.at(s.name), std::move(inner));
      }
      add(uses, inner);
    }
    return uses;
  }

private:
  [[nodiscard]] bool maySkip(const std::string& name) const {
    return !graph_.isOutput(name) && graph_[name].debugFile.empty() &&
           std::ranges::count(graph_.functions, graph_[name].group,
                              [](const auto& entry) { return entry.second.group; }) == 1;
  }

  static void expand(const Statement& let, Uses& uses) {
    if (let.exprs[0]->readsMemory || let.exprs[0]->type.is_handle())
      return forget(uses, Op::Var, let.name);
    for (auto& [function, condition] : uses) {
      if (!pipeline::uses(condition, let.name))
        continue;
      // The condition may leave the guard that keeps this promise.
      const Expr value = rewrite(let.exprs[0], [](const Expr& e) {
        const bool isPromise = e->op == Op::AtMost || e->op == Op::AtLeast;
        return isPromise ? binary(e->op == Op::AtMost ? Op::Min : Op::Max, e[0], e[1]) : e;
      });
      condition = substitute(condition, {{let.name, value}});
    }
  }

  /// Returns what is then left of the producer's own uses.
  static Uses guard(Statement& produce, const Block& block, Expr needed, Uses inner) {
    const bool slides = std::ranges::none_of(block, [&](const Statement& s) {
      return s.kind == Kind::Realise && s.name == produce.name;
    });
    if (slides) // A later iteration may need what this one computes.
      forget(needed,
             [](const Expr& e) { return e->readsMemory || (e->op == Op::Var && !e->referent); });
    if (isConstant(needed, 1))
      return inner;
    produce.body = {branch(needed, std::move(produce.body))};
    for (auto& [function, condition] : inner)
      condition = junction(Op::And, needed, condition);
    return inner;
  }

  const Graph& graph_;
};

} // namespace

void skipStages(const Graph& graph, Block& body) {
  if (graph.functions.size() > 1)
    Skipper(graph).walk(body, true);
}

} // namespace cw::pipeline
