// Two forms are known: each element reduced on its own, and a search, which keeps the least or the
// greatest of one element along with what came with it.
#include "pipeline/reduction.hpp"

#include "pipeline/simplify.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace cw::pipeline {
namespace {

bool calls(const Expr& e, const std::string& function) {
  return contains(e, [&](const Expr& node) {
    return (node->op == Op::Call || node->op == Op::Load) && node->name == function;
  });
}

Expr identityOf(Op op, Type type) {
  switch (op) {
  case Op::Mul:
    return constant(type, 1);
  case Op::Min:
    return highest(type);
  case Op::Max:
    return lowest(type);
  case Op::And:
    return constant(type, -1);
  default:
    return constant(type, 0);
  }
}

Expr oldOf(std::size_t element, Type type) {
  return variable(cat("old.", element), type);
}

Expr freshOf(std::size_t element, Type type) {
  return variable(cat("fresh.", element), type);
}

std::optional<Combiner> elementwise(const Exprs& values, const Exprs& selves) {
  Combiner combiner;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Type type = values[i]->type;
    const std::optional<Reduction> each = same(values[i], selves[i])
                                              ? Reduction{Op::Mul, constant(type, 1)}
                                              : reductionOf(values[i], selves[i]);
    if (!each)
      return std::nullopt;
    combiner.operands.push_back(each->operand);
    combiner.identities.push_back(identityOf(each->op, type));
    combiner.results.push_back(binary(each->op, oldOf(i, type), freshOf(i, type)));
  }
  return combiner;
}

/// A condition that only compares `self` and `operand`, in terms of the key's variables.
Expr comparisonOf(const Expr& e, const Expr& self, const Expr& operand, std::size_t key) {
  if (same(e, self) || same(e, operand))
    return same(e, self) ? oldOf(key, e->type) : freshOf(key, e->type);
  constexpr std::array kOps{Op::Eq, Op::Lt, Op::Le, Op::And, Op::Or, Op::Not};
  if (!e->type.is_bool() || std::ranges::count(kOps, e->op) == 0)
    return {};
  Exprs args;
  for (const Expr& arg : e->args)
    if (!args.emplace_back(comparisonOf(arg, self, operand, key)))
      return {};
  return remake(e, std::move(args));
}

/// Whether an element takes its operand when the key's is less than the old key, equal and greater.
using Takes = std::array<bool, 3>;

Takes takesOf(const Expr& result, std::size_t key, Type type) {
  Takes takes{};
  for (int fresh = 0; fresh < 3; ++fresh) {
    const Expr holds =
        simplify(substitute(result[0], {{oldOf(key, type)->name, constant(type, 1)},
                                        {freshOf(key, type)->name, constant(type, fresh)}}));
    takes[fresh] = result[isConstant(holds, 0) ? 2 : 1]->name.starts_with("fresh");
  }
  return takes;
}

std::optional<Combiner> search(const Exprs& values, const Exprs& selves, std::size_t key) {
  Combiner combiner{.isCommutative = values.size() == 1};
  std::vector<Exprs> forms; // The operands of each value, with variables for the last two.
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Expr& e = values[i];
    if (e->op != Op::Select && (i != key || (e->op != Op::Min && e->op != Op::Max)))
      return std::nullopt;
    Exprs& form = forms.emplace_back(e->args);
    const std::span<Expr> arms = std::span(form).last(2);
    const int own = same(arms[0], selves[i]) ? 0 : 1;
    if (!same(arms[own], selves[i]) || calls(arms[1 - own], selves[i]->name))
      return std::nullopt;
    arms[own] = oldOf(i, e->type);
    combiner.operands.push_back(std::exchange(arms[1 - own], freshOf(i, e->type)));
    combiner.identities.push_back(constant(e->type, 0));
  }

  const Type type = values[key]->type;
  std::optional<Takes> agreed;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const bool selects = values[i]->op == Op::Select;
    if (selects)
      forms[i][0] = comparisonOf(forms[i][0], selves[key], combiner.operands[key], key);
    if (!forms[i][0])
      return std::nullopt;
    combiner.results.push_back(remake(values[i], forms[i]));
    if (!selects)
      continue;
    const Takes takes = takesOf(combiner.results[i], key, type);
    if (takes[0] == takes[2] || takes != agreed.value_or(takes))
      return std::nullopt;
    agreed = takes;
  }
  if (!agreed || type.is_bool() || values[key]->op == ((*agreed)[0] ? Op::Max : Op::Min))
    return std::nullopt;
  combiner.identities[key] = identityOf((*agreed)[0] ? Op::Min : Op::Max, type);
  combiner.needsAnOperand = (*agreed)[1] && values.size() > 1;
  return combiner;
}

} // namespace

std::optional<Reduction> reductionOf(const Expr& e, const Expr& self) {
  constexpr std::array kOps{Op::Add, Op::Mul, Op::Min, Op::Max, Op::And, Op::Or, Op::Xor};
  if (e->op == Op::MulAdd)
    return reductionOf(e[2] + (e[0] * e[1]), self);
  if (e->op == Op::Sub && !calls(e[1], self->name))
    return reductionOf(e[0] + (constant(e->type, 0) - e[1]), self);
  if (std::ranges::count(kOps, e->op) == 0)
    return std::nullopt;
  for (int side = 0; side < 2; ++side) {
    const Expr& other = e[1 - side];
    if (calls(other, self->name))
      continue;
    if (same(e[side], self))
      return Reduction{e->op, other};
    if (const auto inner = reductionOf(e[side], self); inner && inner->op == e->op)
      return Reduction{e->op, binary(e->op, inner->operand, other)};
  }
  return std::nullopt;
}

Exprs Combiner::combine(const Exprs& old, const Exprs& fresh) const {
  Bindings values;
  for (std::size_t i = 0; i < old.size(); ++i) {
    values[oldOf(i, old[i]->type)->name] = old[i];
    values[freshOf(i, old[i]->type)->name] = fresh[i];
  }
  Exprs combined;
  for (const Expr& result : results)
    combined.push_back(substitute(result, values));
  return combined;
}

std::optional<Combiner> combinerOf(const Function& function, const Definition& stage) {
  const auto recurs = [&](const Expr& e) { return calls(e, function.name); };
  if (std::ranges::any_of(stage.args, recurs) ||
      std::ranges::any_of(stage.domain.predicates, recurs) || storesOf(stage).size() > 1)
    return std::nullopt;
  Exprs selves;
  for (const Expr& value : stage.values)
    selves.push_back(make(Op::Call, value->type, stage.args, std::ssize(selves), function.name));
  std::optional<Combiner> found = elementwise(stage.values, selves);
  for (std::size_t key = 0; !found && key < selves.size(); ++key)
    found = search(stage.values, selves, key);
  return found;
}

bool commutes(const Function& function, const Definition& stage) {
  const std::optional<Combiner> combiner = combinerOf(function, stage);
  return combiner && combiner->isCommutative;
}

} // namespace cw::pipeline
