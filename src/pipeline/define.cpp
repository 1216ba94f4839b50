// The rules that a definition must keep.
#include "pipeline/function.hpp"

#include <algorithm>
#include <numeric>

namespace cw::pipeline {
namespace {

bool isFreeVariable(const Expr& e) {
  return e->op == Op::Var && !e->referent;
}

/// a * b + c becomes one operation.
Expr contract(const Expr& e) {
  if (!e->type.is_float() || (e->op != Op::Add && e->op != Op::Sub))
    return e;
  const auto isProduct = [](const Expr& a) {
    return a->op == Op::Mul && (a->variables || a->readsMemory);
  };
  const auto signedAs = [&](const Expr& a) { return e->op == Op::Sub ? a * real(e->type, -1) : a; };
  if (isProduct(e[0]))
    return make(Op::MulAdd, e->type, {e[0][0], e[0][1], signedAs(e[1])});
  if (isProduct(e[1]))
    return make(Op::MulAdd, e->type, {signedAs(e[1][0]), e[1][1], e[0]});
  return e;
}

void setSignature(Function& function, const std::vector<std::string>& variables,
                  std::vector<Type> types, Location location) {
  for (const std::string& name : variables)
    if (std::ranges::count(variables, name) > 1)
      refuse(location, "'", name, "' appears twice on the left of the definition of '",
             function.name, "'");
  for (const ParameterPtr& output : function.outputs)
    if (output->dimensions.size() != variables.size() || types != std::vector{output->type})
      refuse(location, "'", output->label, "' is declared as ", output->type, " in ",
             output->dimensions.size(), " dimensions, but is defined as ", types[0], " in ",
             variables.size());
  for (const std::string& name : variables)
    function.dimensions.push_back({.name = name});
  function.storageOrder.resize(variables.size());
  std::iota(function.storageOrder.begin(), function.storageOrder.end(), 0);
  function.types = std::move(types);
}

/// Whether two iterations of the variable's loop never touch the same element.
bool isIndependent(const Function& function, const Definition& stage, const std::string& name) {
  for (std::size_t d = 0; d < stage.args.size(); ++d) {
    const Expr& arg = stage.args[d];
    const auto differs = [&](const Expr& e) {
      return contains(e, [&](const Expr& node) {
        return node->op == Op::Call && node->name == function.name && !same(node[d], arg);
      });
    };
    if (arg->op == Op::Var && arg->name == name && std::ranges::none_of(stage.args, differs) &&
        std::ranges::none_of(stage.values, differs) &&
        std::ranges::none_of(stage.domain.predicates, differs))
      return true;
  }
  return false;
}

void checkCalls(const Function& function, const Expr& e, Location location, IdSet& seen) {
  visit(e, seen, [&](const Expr& node) {
    auto* callee = node->op == Op::Call ? static_cast<Function*>(node->referent.get()) : nullptr;
    if (!callee || callee == &function)
      return;
    // Only an update can close a cycle, and only through calls that it has not yet seen.
    forEachExpr(*callee, [&](Expr& inner) {
      if (contains(inner, [&](const Expr& each) { return each->referent.get() == &function; }))
        refuse(location, "'", function.name, "' cannot be updated from '", callee->name,
               "', which calls it");
      checkCalls(function, inner, location, seen);
    });
  });
}

} // namespace

std::shared_ptr<Domain> domainOf(const Exprs& expressions, Location location) {
  std::shared_ptr<Domain> domain;
  IdSet seen;
  for (const Expr& e : expressions)
    visit(e, seen, [&](const Expr& node) {
      const auto found = std::dynamic_pointer_cast<Domain>(node->referent);
      if (found && domain && found != domain)
        refuse(location, "a definition uses two RDoms, through '", node->name, "' and '",
               domain->variables[0].name, "'");
      domain = found ? found : domain;
    });
  return domain;
}

Schedule defaultSchedule(const Function& function, const Definition& stage) {
  Schedule schedule;
  for (const Domain::Variable& each : stage.domain.variables)
    schedule.loops.push_back({.name = each.name,
                              .id = each.name,
                              .reduces = !isIndependent(function, stage, each.name),
                              .isRVar = true});
  for (std::size_t d = 0; d < stage.args.size(); ++d)
    if (const std::string& name = function.dimensions[d].name; same(stage.args[d], variable(name)))
      schedule.loops.push_back({.name = name, .id = name});
  return schedule;
}

void define(Function& function, Exprs args, Exprs values, Location location) {
  const std::string& name = function.name;
  if (function.external)
    refuse(location, "'", name, "' is external, so it cannot be given another definition");
  if (values.empty() || std::ranges::any_of(values, [](const Expr& e) { return !e; }))
    refuse(location, "'", name, "' is defined as an undefined Expr");
  for (Expr& arg : args)
    arg = coordinate(arg, name);
  std::vector<Type> types;
  for (const Expr& value : values)
    types.push_back(value->type);
  Exprs all = args;
  all.insert(all.end(), values.begin(), values.end());
  const std::shared_ptr<Domain> domain = domainOf(all, location);

  const bool isPure = function.stages.empty();
  std::vector<std::string> pure;
  if (isPure) {
    if (domain || !std::ranges::all_of(args, isFreeVariable))
      refuse(location, "the first definition of '", name,
             "' must have only Vars on its left, and use no RDom");
    for (const Expr& arg : args)
      pure.push_back(arg->name);
  } else {
    if (args.size() != function.dimensions.size())
      refuse(location, "'", name, "' has ", function.dimensions.size(),
             " dimensions, but is updated with ", args.size(), " arguments");
    if (types.size() != function.types.size())
      refuse(location, "'", name, "' has ", function.types.size(), " values, but is updated with ",
             types.size());
    for (std::size_t element = 0; element < types.size(); ++element)
      if (types[element] != function.types[element])
        refuse(location, "'", name, "' has the type ", function.types[element],
               ", but is updated with ", types[element]);
    for (std::size_t d = 0; d < args.size(); ++d)
      if (isFreeVariable(args[d]) && args[d]->name == function.dimensions[d].name)
        pure.push_back(args[d]->name);
  }

  Definition stage{std::move(args), std::move(values), domain ? *domain : Domain(), {}, location};
  IdSet seen;
  forEachExpr(stage, [&](Expr& e) {
    if (!isPure)
      checkCalls(function, e, location, seen);
    e = rewrite(disown(e, function), [&](const Expr& node) {
      if (isFreeVariable(node) && std::ranges::count(pure, node->name) == 0)
        refuse(location, "the definition of '", name, "' uses '", node->name,
               "', which is not a variable in its own place on the left");
      for (std::size_t d = 0; node->referent.get() == &function && d < node->args.size(); ++d)
        if (const std::string& own = function.dimensions[d].name;
            std::ranges::count(pure, own) && !same(node[d], variable(own)))
          refuse(location, "this update of '", name, "' has '", own,
                 "' on its left, so it must read '", name, "' only at '", own, "'");
      // Predicates may call this function, so the domain must not be kept.
      if (domain && node->referent.get() == domain.get())
        return variable(node->name);
      return contract(node);
    });
  });
  if (isPure)
    setSignature(function, pure, std::move(types), location);

  stage.schedule = defaultSchedule(function, stage);
  function.stages.push_back(std::move(stage));
  noteEdit();
}

void defineExternal(Function& function, External external,
                    const std::vector<std::string>& variables, std::vector<Type> types,
                    Location location) {
  if (function.isDefined())
    refuse(location, "'", function.name, "' is already defined");
  if (types.empty())
    refuse(location, "'", function.name, "' needs a type");
  setSignature(function, variables, std::move(types), location);
  function.external = std::move(external);
  function.location = location;
  noteEdit();
}

} // namespace cw::pipeline
