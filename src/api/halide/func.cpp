// Definitions and calls.
#include "api/common/source.hpp"
#include "api/halide/bridge.hpp"
#include "support/error.hpp"

namespace Halide {
using namespace Internal;

namespace {

/// How many of _0, _1... these use.
std::size_t implicitCount(const std::vector<Expr>& values) {
  std::size_t count = 0;
  for (const Expr& value : values)
    core::visit(lowered(value), [&](const core::Expr& e) {
      const std::string& name = e->name;
      if (e->op == Op::Var && name.size() > 1 && name.size() < 4 && name[0] == '_' &&
          name.find_first_not_of("0123456789", 1) == std::string::npos)
        count = std::max(count, std::stoul(name.substr(1)) + 1);
    });
  return count;
}

std::vector<Expr> raisedAll(const core::Exprs& list) {
  std::vector<Expr> out;
  std::ranges::transform(list, std::back_inserter(out), raised);
  return out;
}

core::Exprs indices(const std::vector<Expr>& list) {
  core::Exprs out;
  for (const Expr& e : list)
    out.push_back(index(raised(operand(e))));
  return out;
}

core::External externalOf(const std::string& name, const std::vector<ExternFuncArgument>& arguments,
                          Location where) {
  core::External external{.name = name};
  for (const ExternFuncArgument& argument : arguments) {
    for (const Expr& each : Access::values(argument)) {
      const core::Expr value = operand(each);
      const bool isBuffer =
          (value->op == Op::Call || value->op == Op::Image) && value->args.empty();
      if (!isBuffer && !core::parameterised(value))
        refuse(where, "a scalar argument of '", name, "' may depend only on parameters, but it is ",
               value);
      external.arguments.push_back(
          {isBuffer ? value : core::parameterised(value), indices(Access::extents(argument))});
    }
  }
  return external;
}

cw::frontend::Source sourceOf(const Kernel& kernel, Location where) try {
  if (kernel.source.empty())
    return cw::api::readSource(kernel.file);
  return {
      .dialect = cw::frontend::dialectOf(kernel.file), .text = kernel.source, .name = kernel.file};
} catch (const cw::Error& error) {
  refuse(where, error.what());
}

} // namespace

Variables::Variables(int count) {
  for (int d = 0; d < count; ++d)
    push_back(Var::implicit(d));
}

const std::string& Function::name() const {
  return contents->name;
}

bool Function::has_pure_definition() const {
  return !contents->stages.empty();
}

Stage FuncRef::operator=(const Definition& value) {
  core::Function& f = *function_;
  const Location where = value.location.file ? value.location : f.location;
  const core::Exprs args = expandImplicit(
      args_, f.isDefined() ? f.dimensions.size() : args_.size() - 1 + implicitCount(value.values));
  core::Exprs values = lowered(value.values);
  if (element_ >= 0) { // The other elements keep their values.
    const core::Expr own = operand(value.values.at(0));
    core::call(function_, args, element_);
    values.clear();
    for (int element = 0; element < std::ssize(f.types); ++element)
      values.push_back(element == element_ ? own : core::call(function_, args, element));
  }
  core::define(f, args, std::move(values), where);
  return Stage({function_, static_cast<int>(f.stages.size()) - 1, {}});
}

Stage FuncRef::accumulate(const Definition& value, int start,
                          Expr (*combine)(const Expr&, const Expr&)) {
  Definition next = value;
  if (!function_->isDefined()) {
    std::vector<Expr> pure;
    for (const core::Expr& arg :
         expandImplicit(args_, args_.size() - 1 + implicitCount(value.values)))
      pure.push_back(arg->op == Op::Var && !arg->referent ? raised(arg) : Var());
    const std::vector<Type>& declared = function_->types;
    for (std::size_t i = 0; i < next.values.size(); ++i)
      next.values[i] = cast(i < declared.size() ? declared[i] : next.values[i].type(), start);
    FuncRef(function_, pure) = next;
  }
  const Tuple old(*this);
  if (old.size() != value.values.size())
    refuse(value.location, "'", function_->name, "' has ", old.size(),
           " values, but is updated with ", value.values.size());
  for (std::size_t i = 0; i < old.size(); ++i) {
    const core::Expr given = operand(value.values[i]);
    const bool isLiteral = given->op == Op::Const && given->type == Int(32);
    next.values[i] = combine(old[i], isLiteral ? literal(old[i], static_cast<int>(given->value))
                                               : value.values[i]);
  }
  return *this = next;
}

#define CW_ACCUMULATE(op, start)                                                                   \
  Stage FuncRef::operator op## = (const Definition& value) {                                       \
    return accumulate(value, start, [](const Expr& a, const Expr& b) { return a op b; });          \
  }
CW_ACCUMULATE(+, 0)
CW_ACCUMULATE(-, 0)
CW_ACCUMULATE(*, 1)
CW_ACCUMULATE(/, 1)

FuncRef::operator Expr() const {
  if (size() > 1)
    refuse(function_->location, "'", function_->name,
           "' is a Tuple, but is used as an Expr; choose an element with []");
  return raised(core::call(function_, expandImplicit(args_, function_->dimensions.size()),
                           std::max(element_, 0)));
}

size_t FuncRef::size() const {
  return element_ >= 0 ? 1 : std::max<std::size_t>(function_->types.size(), 1);
}

Func::Func(const std::string& name, Location where) : Func(core::createFunction(name, where)) {}

Func::Func(const std::vector<Type>& types, int dimensions, const std::string& name, Location where)
    : Func(name, where) {
  stage_.function->types = types;
  stage_.function->declaredDimensions = dimensions;
}

Func::Func(core::FunctionPtr function) {
  state_ = std::make_shared<PipelineState>();
  state_->outputs = {function};
  stage_.function = std::move(function);
}

const std::string& Func::name() const {
  return stage_.function->name;
}

bool Func::defined() const {
  return stage_.function->isDefined();
}

int Func::dimensions() const {
  const core::Function& f = *stage_.function;
  return f.isDefined() ? static_cast<int>(f.dimensions.size()) : std::max(f.declaredDimensions, 0);
}

Pipeline Func::pipeline() const {
  return *this;
}

std::vector<Var> Func::args() const {
  std::vector<Var> variables;
  for (const core::Function::Dimension& dimension : stage_.function->dimensions)
    variables.emplace_back(dimension.name);
  return variables;
}

std::vector<RVar> Func::rvars(int index, Location where) const {
  std::vector<RVar> variables;
  for (const core::Domain::Variable& each :
       stage_.function->stages[Access::stage(update(index, where)).index].domain.variables)
    variables.emplace_back(each.name);
  return variables;
}

const std::vector<Type>& Func::types() const {
  return stage_.function->types;
}

Type Func::type() const {
  if (outputs() != 1)
    refuse(stage_.function->location, "'", name(), "' has ", outputs(),
           " values, so it has no one type");
  return types()[0];
}

Tuple Func::values() const {
  if (stage_.function->stages.empty())
    refuse(stage_.function->location, "'", name(), "' has no pure definition");
  return Tuple(raisedAll(stage_.function->stages[0].values));
}

std::vector<Expr> Func::update_args(int index) const {
  return raisedAll(stage_.function->stages[Access::stage(update(index)).index].args);
}

Tuple Func::update_values(int index) const {
  return Tuple(raisedAll(stage_.function->stages[Access::stage(update(index)).index].values));
}

int Func::num_update_definitions() const {
  return std::max(static_cast<int>(stage_.function->stages.size()) - 1, 0);
}

bool Func::is_extern() const {
  return stage_.function->external.has_value();
}

const std::string& Func::extern_function_name() const {
  const std::optional<core::External>& external = stage_.function->external;
  if (!external)
    refuse(stage_.function->location, "'", name(), "' is not external");
  return external->name;
}

Stage Func::update(int index, Location where) const {
  if (index < 0 || index >= num_update_definitions())
    refuse(where, "'", name(), "' has ", num_update_definitions(), " updates, so it has no update(",
           index, ")");
  return Stage({stage_.function, index + 1, {}});
}

OutputImageParam Func::output_buffer() const {
  return output_buffers()[0];
}

std::vector<OutputImageParam> Func::output_buffers() const {
  const std::vector<core::ParameterPtr>& buffers = stage_.function->outputBuffers();
  return std::vector<OutputImageParam>(buffers.begin(), buffers.end());
}

void Func::define_extern(const std::string& function,
                         const std::vector<ExternFuncArgument>& arguments, const Types& types,
                         const Variables& variables, NameMangling mangling, DeviceAPI device,
                         Location where) {
  if (mangling == NameMangling::CPlusPlus || device > DeviceAPI::Host)
    refuse(where, "'", function,
           "' must be a C function on the host; for a device, use define_kernel");
  core::defineExternal(*stage_.function, externalOf(function, arguments, where), namesOf(variables),
                       types, where);
}

void Func::define_kernel(const Kernel& kernel, const std::vector<ExternFuncArgument>& arguments,
                         Type type, const std::vector<Expr>& extents, Location where) {
  core::External external = externalOf(kernel.name, arguments, where);
  for (const auto& [value, sizes] : external.arguments) {
    const auto* f = dynamic_cast<core::Function*>(value->referent.get());
    if (f && f->dimensions.size() != sizes.size())
      refuse(where, "a kernel reads a fixed region of '", f->name,
             "'; give it as {f, {width, height}}");
  }
  external.file = kernel.file;
  external.extents = indices(extents);
  external.grid = kernel.grid.empty() ? external.extents : indices(kernel.grid);
  external.group = indices(kernel.group);
  if (kernel.file.empty() || external.grid.size() > 3 || external.group.size() > 3)
    refuse(where, "a kernel needs a file name, and a grid of at most three dimensions");
  const cw::frontend::Source source = sourceOf(kernel, where);
  external.source = source.text;
  for (const auto& [constant, value] : kernel.constants)
    external.constants += cat(constant, "=", value, ";");
  external.compile = [source, where, name = kernel.name, constants = kernel.constants] {
    try {
      return cw::api::executableFor(source, cw::api::compileSource(source).program, name, constants,
                                    cw::api::References::ByValue);
    } catch (const cw::Error& error) {
      if (error.kind() != cw::ErrorKind::InvalidArgument)
        throw;
      refuse(where, error.what());
    }
  };
  const Variables variables(static_cast<int>(extents.size()));
  core::defineExternal(*stage_.function, std::move(external), namesOf(variables), {type}, where);
  for (std::size_t d = 0; d < extents.size(); ++d)
    bound({variables[d], where}, 0, extents[d]);
}

} // namespace Halide
