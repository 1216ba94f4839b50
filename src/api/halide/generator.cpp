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

void checkSignature(const std::string& name, const Signature& declared, const Func& f) {
  if (!f.defined())
    refuse("the generator's '", name, "' is not defined");
  if ((!declared.types.empty() && declared.types != f.types()) ||
      (declared.dimensions >= 0 && declared.dimensions != f.dimensions()))
    refuse("the generator's '", name, "' is ", f.types()[0], " in ", f.dimensions(),
           " dimensions, which is not how it is declared");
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
                          UInt(64), Float(32), Float(64)})
    if (value = type; text == core::textOf(type))
      return;
  refuse("'", text, "' is not a type, such as uint8 or float32");
}

void parse(const std::string& text, LoopLevel& value) {
  if (text != "root" && text != "inlined")
    refuse("'", text, "' is neither root nor inlined");
  value.set(text == "root" ? LoopLevel::root() : LoopLevel::inlined());
}

bool Signature::configure(const std::string& field, const std::string& text) {
  if (field == "type" && types.empty()) {
    std::istringstream list(text);
    for (std::string each; std::getline(list, each, ',');)
      parse(each, types.emplace_back());
    return true;
  }
  if (field != "dim" || dimensions >= 0)
    return false;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), dimensions);
  if (error != std::errc() || *end != 0 || dimensions < 0 || dimensions > 64)
    refuse("'", text, "' is not a number of dimensions");
  return true;
}

Member::Member(Role role, std::string name) : role(role), label(std::move(name)) {
  if (!underConstruction())
    refuse("'", label, "' must be a member of a Generator");
  underConstruction()->members_.push_back(this);
}

Member::~Member() = default;

void ImageInput::prepare() {
  if (function_)
    return;
  if (signature_.types.size() != 1 || signature_.dimensions < 0)
    refuse("the input '", label, "' needs one type and its dimensions: give ", label, ".type= and ",
           label, ".dim=");
  ImageParam::operator=(ImageParam(signature_.types[0], signature_.dimensions, label, {}));
}

void ImageInput::bind(const Func& source) {
  checkSignature(label, signature_, source);
  signature_ = {source.types(), source.dimensions()};
  function_ = source.handle().function;
}

void AnyOutput::prepare() {
  if (signature_.types.size() == 1 && signature_.dimensions >= 0)
    stage_.function->outputs = {
        core::Parameter::create(name(), signature_.types[0], signature_.dimensions)};
}

void AnyOutput::assign(const Func& f) {
  checkSignature(label, signature_, f);
  const std::vector<core::ParameterPtr> declared = stage_.function->outputs;
  Func::operator=(f);
  if (!declared.empty() && stage_.function->outputs.empty())
    stage_.function->outputBuffers()[0]->dimensions = declared[0]->dimensions;
}

Func AnyOutput::function() const {
  checkSignature(label, signature_, *this);
  stage_.function->outputBuffers()[0]->label = label;
  return *this;
}

GeneratorBase::GeneratorBase() {
  underConstruction() = this;
}

GeneratorBase::~GeneratorBase() {
  if (underConstruction() == this)
    underConstruction() = nullptr;
}

void GeneratorBase::adopt(const GeneratorContext& context) {
  context_ = context;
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

Pipeline GeneratorBase::build_pipeline() {
  for (Member* member : members_)
    member->prepare();
  run();
  std::vector<Func> outputs;
  for (const Member* output : membersWith(Member::Role::Output))
    outputs.push_back(output->function());
  return outputs;
}

std::vector<Argument> GeneratorBase::arguments() const {
  std::vector<Argument> list;
  for (const Member* input : membersWith(Member::Role::Input))
    list.push_back(input->argument());
  return list;
}

} // namespace Halide::Internal
