#include "pipeline/function.hpp"

#include <algorithm>
#include <atomic>

namespace cw::pipeline {
namespace {

std::atomic<std::uint64_t>& edits() {
  static std::atomic<std::uint64_t> count = 1;
  return count;
}

void forEachExpr(Schedule& schedule, const std::function<void(Expr&)>& action) {
  action(schedule.condition);
  for (Split& split : schedule.splits)
    action(split.factor);
  for (Prefetch& prefetch : schedule.prefetches)
    action(prefetch.offset);
  for (Schedule& special : schedule.specialisations)
    forEachExpr(special, action);
}

} // namespace

void noteEdit() {
  ++edits();
}

std::uint64_t editCount() {
  return edits();
}

ParameterPtr Parameter::create(std::string name, Type type, int dimensions) {
  auto parameter = std::make_shared<Parameter>();
  parameter->label = name;
  parameter->name = std::move(name);
  parameter->type = type;
  if (dimensions >= 0)
    parameter->setDimensions(dimensions);
  return parameter;
}

void Parameter::setDimensions(int count) {
  isBuffer = true;
  const bool isNew = dimensions.empty();
  dimensions.resize(count);
  if (isNew && count > 0)
    dimensions[0].stride = 1;
}

Expr parameterised(const Expr& e) {
  const Expr direct = rewrite(e, [](const Expr& node) {
    const auto* callee =
        node->op == Op::Call ? static_cast<Function*>(node->referent.get()) : nullptr;
    const bool isImage =
        callee && callee->name.ends_with("_im") && callee->stages[0].values[0]->op == Op::Image;
    return isImage ? remake(callee->stages[0].values[0], node->args) : node;
  });
  if (!e || contains(direct, [](const Expr& node) {
        return (node->op >= Op::Undef && node->op <= Op::Extern && node->op != Op::Image) ||
               node->op == Op::Packet ||
               (node->op == Op::Var && !dynamic_cast<Parameter*>(node->referent.get()));
      }))
    return {};
  return rewrite(direct, [](const Expr& node) {
    if (node->op != Op::Image && node->op != Op::Context)
      return node;
    const ParameterPtr own = Parameter::create(cat(node->name, ".read.", node->id.low), node->type);
    own->value = node;
    return variable(own->name, node->type, own);
  });
}

Expr shapeOf(const std::string& buffer, std::string_view part, std::size_t d) {
  return variable(cat(buffer, ".", part, ".", d));
}

Expr shapeOf(const ParameterPtr& buffer, std::string_view part, std::size_t d) {
  if (d >= buffer->dimensions.size())
    refuse("'", buffer->label, "' has ", buffer->dimensions.size(),
           " dimensions, so it has no dim(", static_cast<int>(d), ")");
  return variable(shapeOf(buffer->name, part, d)->name, kInt, buffer);
}

int Schedule::find(const std::string& name) const {
  const auto found = std::ranges::find(loops, name, &Loop::name);
  return found == loops.end() ? -1 : static_cast<int>(found - loops.begin());
}

bool Function::isPureIn(std::size_t stage, std::size_t d) const {
  const Expr& arg = stages[stage].args[d];
  return arg->op == Op::Var && arg->name == dimensions[d].name;
}

std::string Function::stageName(std::size_t stage) const {
  return stage == 0 ? name : cat(name, ".update(", stage - 1, ")");
}

std::string Function::bufferName(std::size_t element) const {
  return element == 0 ? name : cat(name, ".", element);
}

Function::Dimension& Function::dimension(const std::string& variable, Location where) {
  const auto found = std::ranges::find(dimensions, variable, &Dimension::name);
  if (found == dimensions.end())
    refuse(where, "'", variable, "' is not one of the variables of '", name, "'");
  noteEdit();
  return *found;
}

const std::vector<ParameterPtr>& Function::outputBuffers() {
  if (!isDefined() && (types.empty() || declaredDimensions < 0))
    refuse(location, "'", name, "' has no definition yet");
  while (outputs.size() < types.size())
    outputs.push_back(
        Parameter::create(bufferName(outputs.size()), types[outputs.size()],
                          isDefined() ? static_cast<int>(dimensions.size()) : declaredDimensions));
  return outputs;
}

FunctionPtr createFunction(const std::string& name, Location location) {
  auto function = std::make_shared<Function>();
  function->name = name.empty() ? anonymousName("f") : uniqueName(name);
  function->origin = function->name;
  function->location = location;
  return function;
}

std::vector<FunctionPtr> functionsOf(const std::vector<FunctionPtr>& outputs) {
  std::vector<FunctionPtr> order;
  std::unordered_set<std::string> found;
  const std::function<void(const FunctionPtr&)> add = [&](const FunctionPtr& function) {
    if (!found.insert(function->name).second)
      return;
    IdSet seen;
    forEachExpr(*function, [&](Expr& e) {
      visit(e, seen, [&](const Expr& node) {
        if (node->op == Op::Call)
          add(std::static_pointer_cast<Function>(node->referent));
      });
    });
    order.push_back(function);
  };
  std::ranges::for_each(outputs, add);
  return order;
}

Expr coordinate(const Expr& e, std::string_view owner) {
  if (!e)
    refuse("an undefined Expr is an argument of '", owner, "'");
  if (!kInt.can_represent(e->type))
    refuse("an argument of '", owner, "' has the type ", e->type, "; cast it to int32");
  return cast(kInt, e);
}

Expr call(const FunctionPtr& function, Exprs args, int element) {
  const std::string& name = function->name;
  if (!function->isDefined())
    refuse(function->location, "'", name, "' is called before it is defined");
  if (args.size() != function->dimensions.size())
    refuse(function->location, "'", name, "' has ", function->dimensions.size(),
           " dimensions, but is called with ", args.size(), " arguments");
  if (static_cast<std::size_t>(element) >= function->types.size())
    refuse(function->location, "'", name, "' has ", function->types.size(),
           " values, so it has no element ", element);
  for (Expr& arg : args)
    arg = coordinate(arg, name);
  return make(Op::Call, function->types[element], std::move(args), element, name, function);
}

Expr disown(const Expr& e, const Referent& owner) {
  return rewrite(e, [&](const Expr& node) {
    if (node->referent.get() != &owner)
      return node;
    return make(node->op, node->type, node->args, node->value, node->name,
                std::shared_ptr<Referent>(std::shared_ptr<void>(), node->referent.get()));
  });
}

FunctionPtr wrap(const FunctionPtr& function, const std::vector<std::string>& callers,
                 bool clones) {
  const std::vector<std::string> keys = callers.empty() ? std::vector<std::string>{""} : callers;
  Exprs args;
  for (const Function::Dimension& dimension : function->dimensions)
    args.push_back(variable(dimension.name));
  call(function, args);

  const auto wrapperFor = [&](const std::string& key) {
    const auto found = function->wrappers.find(key);
    return found == function->wrappers.end() ? nullptr : found->second;
  };
  FunctionPtr wrapper = wrapperFor(keys[0]);
  for (const std::string& key : keys)
    if (wrapperFor(key) != wrapper)
      refuse(function->location, "'", key, "' and '", keys[0],
             "' already call different wrappers of '", function->name, "'");
  if (wrapper)
    return {function, wrapper.get()};

  wrapper = createFunction(
      cat(function->name, clones ? "_clone_in" : "_in", keys[0].empty() ? "" : "_", keys[0]),
      function->location);
  if (clones) {
    const std::string name = wrapper->name;
    *wrapper = *function;
    wrapper->name = name;
    wrapper->wrappers.clear();
    wrapper->outputs.clear();
    forEachExpr(*wrapper, [&](Expr& e) {
      e = disown(rewrite(e,
                         [&](const Expr& node) {
                           const bool recurs = node->op == Op::Call && node->name == function->name;
                           return recurs ? call(wrapper, node->args, static_cast<int>(node->value))
                                         : node;
                         }),
                 *wrapper);
    });
  } else {
    Exprs values;
    for (std::size_t element = 0; element < function->types.size(); ++element)
      values.push_back(disown(call(function, args, static_cast<int>(element)), *function));
    define(*wrapper, args, values, function->location);
  }
  for (const std::string& key : keys)
    function->wrappers[key] = wrapper;
  noteEdit();
  // The function owns its wrappers, so a handle on one keeps the function alive.
  return {function, wrapper.get()};
}

void forEachExpr(Definition& definition, const std::function<void(Expr&)>& action) {
  for (Exprs* list : {&definition.args, &definition.values, &definition.domain.predicates})
    std::ranges::for_each(*list, action);
  for (Domain::Variable& variable : definition.domain.variables) {
    action(variable.min);
    action(variable.extent);
  }
}

void forEachExpr(Function& function, const std::function<void(Expr&)>& action) {
  for (Definition& stage : function.stages) {
    forEachExpr(stage, action);
    forEachExpr(stage.schedule, action);
  }
  for (Function::Dimension& d : function.dimensions)
    for (Expr* e : {&d.min, &d.extent, &d.modulus, &d.remainder, &d.storageMultiple,
                    &d.storageExtent, &d.fold})
      action(*e);
  action(function.ring);
  action(function.evictionKey);
  if (std::optional<External>& external = function.external) {
    forEachExpr(external->schedule, action);
    for (External::Argument& argument : external->arguments) {
      action(argument.value);
      std::ranges::for_each(argument.extents, action);
    }
    for (Exprs* list : {&external->extents, &external->grid, &external->group})
      std::ranges::for_each(*list, action);
  }
}

} // namespace cw::pipeline
