// The rules that a definition must keep.
#include "pipeline/function.hpp"
#include "pipeline/simplify.hpp"

#include <algorithm>
#include <numeric>

namespace cw::pipeline {
namespace {

bool isFreeVariable(const Expr& e) {
  return e->op == Op::Var && !e->referent;
}

/// Gives a random number the point that it is a hash of.
Expr randomAt(const Expr& call, const Exprs& point, const std::string& function) {
  constexpr Type kWord = Halide::UInt(32);
  const auto word = [&](std::int64_t value) { return constant(kWord, value); };
  Expr state = word(static_cast<std::int64_t>(std::hash<std::string>()(function)) + call->value);
  Exprs parts = call->args;
  parts.insert(parts.end(), point.begin(), point.end());
  parts.emplace_back(0);
  for (const Expr& part : parts) {
    state = state + cast(kWord, part);
    for (const auto [shift, factor] : {std::pair(16, 0x21f0aaad), {15, 0x735a2d97}, {15, 1}})
      state = binary(Op::Xor, state, binary(Op::Shr, state, word(shift))) * word(factor);
  }
  return state;
}

void setSignature(Function& function, const std::vector<std::string>& variables,
                  std::vector<Type> types, Location location) {
  for (const std::string& name : variables)
    if (std::ranges::count(variables, name) > 1)
      refuse(location, "'", name, "' appears twice on the left of the definition of '",
             function.name, "'");
  if (!function.types.empty() && types != function.types)
    refuse(location, "'", function.name, "' is declared as ", function.types.size(), " of ",
           function.types[0], ", but is defined as ", types.size(), " of ", types[0]);
  if (function.declaredDimensions >= 0 && function.declaredDimensions != std::ssize(variables))
    refuse(location, "'", function.name, "' is declared in ", function.declaredDimensions,
           " dimensions, but is defined in ", variables.size());
  for (const std::string& name : variables)
    function.dimensions.push_back({.name = name});
  function.storageOrder.resize(variables.size());
  std::iota(function.storageOrder.begin(), function.storageOrder.end(), 0);
  function.types = std::move(types);
}

/// How many operands each Packet has, or 0 if there is none.
std::size_t packetSize(const Definition& stage) {
  std::size_t size = 0;
  IdSet seen;
  forEachExpr(const_cast<Definition&>(stage), [&](Expr& e) {
    visit(e, seen, [&](const Expr& node) {
      if (node->op != Op::Packet)
        return;
      if (size != 0 && size != node->args.size())
        refuse(stage.location, "one update has a scatter or gather of ", size, " and one of ",
               node->args.size());
      size = node->args.size();
    });
  });
  return size;
}

/// Whether what one iteration writes is never touched by an iteration with another value of `name`.
bool isIndependent(const Function& function, const Definition& stage, const std::string& name) {
  std::vector<Definition> stores = storesOf(stage);
  std::vector<Exprs> places;
  IdSet seen;
  for (Definition& store : stores) {
    places.push_back(store.args);
    forEachExpr(store, [&](Expr& e) {
      visit(e, seen, [&](const Expr& node) {
        if (node->op == Op::Call && node->name == function.name)
          places.push_back(node->args);
      });
    });
  }
  Bindings other;
  for (const int direction : {1, -1}) {
    Simplifier simplifier;
    for (const Domain::Variable& each : stage.domain.variables) {
      other[each.name] = variable(each.name + "'");
      for (const Expr& r : {variable(each.name), other[each.name]}) {
        simplifier.facts.declare(r);
        simplifier.facts.assume(Linear(simplify(each.min - r)));
        simplifier.facts.assume(Linear(simplify(r - each.min - each.extent + 1)));
      }
    }
    simplifier.facts.assume(Linear(((variable(name) - other[name]) * direction) + 1));
    for (const Definition& store : stores)
      for (const Exprs& place : places) {
        Exprs meets;
        for (std::size_t d = 0; d < place.size(); ++d)
          meets.push_back(equal(store.args[d], substitute(place[d], other)));
        if (!isConstant(simplifier(allOf(meets)), 0))
          return false;
      }
  }
  return true;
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

std::vector<Definition> storesOf(const Definition& stage) {
  const std::size_t size = packetSize(stage);
  std::vector<Definition> stores(std::max<std::size_t>(size, 1), stage);
  for (std::size_t i = 0; i < size; ++i)
    forEachExpr(stores[i], [&](Expr& e) {
      e = rewrite(e, [&](const Expr& node) { return node->op == Op::Packet ? node[i] : node; });
    });
  return stores;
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
  if ((packetSize(stage) != 0 && isPure) || packetSize({.domain = stage.domain}) != 0)
    refuse(location, "'", name,
           "' can use scatter and gather only in an update's coordinates and values");
  Exprs point;
  for (const std::string& each : pure)
    point.push_back(variable(each));
  for (const Domain::Variable& each : stage.domain.variables)
    point.push_back(variable(each.name));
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
      const bool isRandom = node->op == Op::Extern && node->name.empty();
      return isRandom ? randomAt(node, point, function.stageName(function.stages.size())) : node;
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
  for (const std::string& name : variables)
    external.schedule.loops.push_back({.name = name, .id = name, .isInCall = true});
  function.external = std::move(external);
  function.location = location;
  noteEdit();
}

} // namespace cw::pipeline
