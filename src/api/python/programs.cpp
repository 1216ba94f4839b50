// Programs, and what Python must know about their kernels.
#include "api/common/program.hpp"
#include "api/common/scalar_types.hpp"
#include "api/python/devices.hpp"

namespace cw::python {
namespace {

using Words = std::vector<std::string>;

/// _layout.py reads this.
Object describe(const ir::DataType& type) {
  std::vector<Object> fields;
  fields.reserve(type.fields.size());
  for (const ir::Field& field : type.fields)
    fields.push_back(tupleOf(field.name, field.offset, describe(field.type)));
  using enum ir::DataType::Kind;
  const std::string_view other = type.kind == Pointer ? "pointer" : "";
  return tupleOf(std::string(type.kind == Numbers ? api::scalarType(type.scalar).name : other),
                 type.count, type.size, type.alignment, fields);
}

/// In the order of Argument's fields, in _arguments.py.
Object describe(const ir::ArgumentInfo& argument) {
  const std::string initial(asText(argument.initial));
  return tupleOf(argument.name, argument.aliases, argument.typeName, argument.kind,
                 describe(argument.type), argument.written, argument.isConst,
                 api::takesNumbers(argument),
                 Object(PyBytes_FromStringAndSize(initial.data(), std::ssize(initial))));
}

Object describe(const api::Program& program) {
  Words names;
  for (const ir::KernelInfo& kernel : program.code().kernels)
    names.push_back(kernel.name);
  return tupleOf(program, names, program.log());
}

} // namespace

void definePrograms(Module& module) {
  module.define("compile", [](QueuePtr queue, const std::string& text, const std::string& extension,
                              const std::string& name, const Words& options) {
    return describe(unlocked([&] {
      return api::Program({frontend::dialectOf("source" + extension), text, name, options},
                          queue->device());
    }));
  });
  module.define("load", [](QueuePtr queue, const std::string& file, const Words& options) {
    return describe(unlocked([&] {
      frontend::Source source = api::readSource(file);
      source.options = options;
      return api::Program(std::move(source), queue->device());
    }));
  });
  module.define("kernel", [](const api::Program& program, const std::string& name,
                             const std::vector<std::pair<std::string, std::string>>& constants,
                             api::References references) {
    const runtime::Kernel kernel = unlocked(
        [&] { return program.kernel(name, {constants.begin(), constants.end()}, references); });
    std::vector<Object> arguments;
    for (const ir::ArgumentInfo& argument : kernel.info().arguments)
      arguments.push_back(describe(argument));
    return tupleOf(kernel, kernel.info().name, kernel.info().signature, arguments);
  });
}

} // namespace cw::python
