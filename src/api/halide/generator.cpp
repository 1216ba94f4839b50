#include "api/halide/bridge.hpp"

#include <crosswarp-halide/halide/generator.h>

#include <charconv>
#include <sstream>

namespace Halide::Internal {
namespace {

/// The generator whose members are being constructed.
GeneratorBase*& underConstruction() {
  thread_local GeneratorBase* generator = nullptr;
  return generator;
}

} // namespace

void parse(const std::string& text, double& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size())
    refuse("'", text, "' is not a number");
}

void parse(const std::string& text, bool& value) {
  value = text == "true" || text == "True";
  if (!value && text != "false" && text != "False")
    refuse("'", text, "' is neither true nor false");
}

void parse(const std::string& text, Type& value) {
  for (const Type type : {Bool(), Int(8), Int(16), Int(32), Int(64), UInt(8), UInt(16), UInt(32),
                          UInt(64), Float(16), Float(32), Float(64)})
    if (value = type; text == core::textOf(type))
      return;
  refuse("'", text, "' is not a type, such as uint8 or float32");
}

void parse(const std::string& text, LoopLevel& value) {
  if (text != "root" && text != "inlined")
    refuse("'", text, "' is neither root nor inlined");
  value.set(text == "root" ? LoopLevel::root() : LoopLevel::inlined());
}

bool Declared::configure(const std::string& field, const std::string& text) {
  if (field == "type" && types_.empty()) {
    std::istringstream list(text);
    for (std::string each; std::getline(list, each, ',');)
      parse(each, types_.emplace_back());
    return true;
  }
  if (field != "dim" || dimensions_ >= 0)
    return false;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), dimensions_);
  if (error != std::errc() || *end != 0 || dimensions_ < 0 || dimensions_ > 64)
    refuse("'", text, "' is not a number of dimensions");
  return true;
}

void Declared::check(const Func& f) const {
  if (!f.defined())
    refuse("the generator's '", label, "' is not defined");
  if ((!types_.empty() && types_ != f.types()) ||
      (dimensions_ >= 0 && dimensions_ != f.dimensions()))
    refuse("the generator's '", label, "' is ", f.types()[0], " in ", f.dimensions(),
           " dimensions, which is not how it is declared");
}

Member::Member(Role kind, std::string name) : role(kind), label(std::move(name)) {
  GeneratorBase* generator = underConstruction();
  const auto offset =
      reinterpret_cast<std::uintptr_t>(this) - reinterpret_cast<std::uintptr_t>(generator);
  if (generator && offset < generator->bytes_)
    generator->members_.push_back(this);
}

Member::~Member() = default;

void ImageInput::prepare() {
  if (function_)
    return;
  if (types_.empty() || dimensions_ < 0)
    refuse("the input '", label, "' needs its type and its dimensions: give ", label, ".type= and ",
           label, ".dim=");
  std::vector<Expr> elements;
  for (const Type type : types_) {
    ImageParam::operator=(ImageParam(
        type, dimensions_, types_.size() == 1 ? label : cat(label, "_", elements.size()), {}));
    parameters_.push_back(*this);
    elements.push_back((*this)(_));
  }
  if (elements.size() > 1) {
    const Func tuple(label, Location());
    tuple(_) = {Tuple(elements), Location()};
    function_ = Access::stage(tuple).function;
  }
}

std::vector<Argument> ImageInput::arguments() const {
  return parameters_;
}

void ImageInput::bind(const Func& source) {
  check(source);
  types_ = source.types();
  dimensions_ = source.dimensions();
  function_ = Access::stage(source).function;
}

void ImageInput::bind(const ImageParam& source) {
  ImageParam::operator=(source);
  bind(source.operator Func());
}

ImageInput& ImageInput::set_estimate(const Var& variable, const Expr& min, const Expr& extent) {
  const std::vector<Var> all = args();
  for (int d = 0; parameter_ && d < dimensions(); ++d)
    if (all[d].same_as(variable))
      dim(d).set_estimate(min, extent);
  return *this;
}

ImageInput& ImageInput::set_estimates(const Region& region) {
  if (parameter_)
    ImageParam::set_estimates(region);
  return *this;
}

ImageParam constantImage(const Buffer<>& buffer) {
  ImageParam image(buffer.type(), buffer.dimensions(), "", {});
  image.set(buffer);
  Access::parameter(Argument(image))->isConstant = true;
  return image;
}

void AnyOutput::prepare() {
  if (defined())
    return;
  stage_.function->types = types_;
  stage_.function->declaredDimensions = dimensions_;
}

void AnyOutput::assign(const Func& f) {
  check(f);
  const std::vector<core::ParameterPtr> declared = stage_.function->outputs;
  Func::operator=(f);
  if (!declared.empty() && stage_.function->outputs.empty())
    stage_.function->outputBuffers()[0]->dimensions = declared[0]->dimensions;
}

std::vector<Func> AnyOutput::functions() const {
  check(*this);
  stage_.function->outputBuffers()[0]->label = label;
  return {*this};
}

GeneratorBase::GeneratorBase(size_t bytes) : bytes_(bytes) {
  underConstruction() = this;
}

GeneratorBase::~GeneratorBase() {
  if (underConstruction() == this)
    underConstruction() = nullptr;
}

void GeneratorBase::adopt(const GeneratorContext& context) {
  target.set(context.target());
  autoscheduler_ = context.autoscheduler_params();
  underConstruction() = nullptr;
}

void GeneratorBase::set_generatorparam_value(const std::string& name, const std::string& text) {
  const std::size_t dot = name.find('.');
  for (Member* member : members_)
    if (member->label == name.substr(0, dot) &&
        member->configure(dot == std::string::npos ? "" : name.substr(dot + 1), text))
      return;
  refuse("the generator has no parameter '", name, "' that can be set");
}

std::vector<Member*> GeneratorBase::membersWith(Member::Role role, size_t expected) const {
  std::vector<Member*> found = members_;
  std::erase_if(found, [&](const Member* member) { return member->role != role; });
  if (expected != SIZE_MAX && found.size() != expected)
    refuse("a generator with ", found.size(), " inputs is given ", expected);
  return found;
}

void GeneratorBase::configureOnce() {
  if (!std::exchange(isConfigured_, true))
    runConfigure();
}

Pipeline GeneratorBase::build_pipeline() {
  configureOnce();
  for (Member* member : members_)
    member->prepare();
  run();
  return get_pipeline();
}

Pipeline GeneratorBase::get_pipeline() const {
  std::vector<Func> outputs;
  for (const Member* output : membersWith(Member::Role::Output))
    std::ranges::copy(output->functions(), std::back_inserter(outputs));
  Pipeline pipeline(outputs);
  for (const auto& [condition, message] : requirements_)
    pipeline.add_requirement(condition, message);
  if (tracesPipeline_)
    pipeline.trace_pipeline();
  return pipeline;
}

Callable GeneratorBase::compile_to_callable(const JITHandlers* handlers,
                                            const std::map<std::string, JITExtern>* externs) {
  const Pipeline pipeline = build_pipeline();
  if (handlers)
    pipeline.jit_handlers() = *handlers;
  if (externs)
    pipeline.set_jit_externs(*externs);
  if (using_autoscheduler())
    pipeline.apply_autoscheduler(target, autoscheduler_);
  return pipeline.compile_to_callable(arguments(), target);
}

std::vector<Argument> GeneratorBase::arguments() const {
  std::vector<Argument> list;
  for (const Member* input : membersWith(Member::Role::Input))
    std::ranges::copy(input->arguments(), std::back_inserter(list));
  return list;
}

} // namespace Halide::Internal
