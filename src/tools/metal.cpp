#include "tools/metal.hpp"

#include "frontend/metal/metal.hpp"
#include "tools/arguments.hpp"
#include "tools/usage.hpp"
#include "tools/values.hpp"

#include <algorithm>

namespace cw::tools {
namespace {

/// Any kernel's will do: a host sets the same constants for a whole family of kernels.
const ir::ConstantInfo* findConstant(const ir::Program& library, const std::string& name) {
  for (const ir::KernelInfo& kernel : library.kernels)
    for (const ir::ConstantInfo& constant : kernel.constants)
      if (constant.name == name || std::to_string(constant.id) == name)
        return &constant;
  return nullptr;
}

} // namespace

std::shared_ptr<const ir::Program> specialiseMetal(const ir::Program& library,
                                                   const ir::KernelInfo& kernel,
                                                   std::span<const std::string> constants,
                                                   std::span<const std::string> arguments) {
  frontend::metal::Specialisation specialisation;
  for (const std::string& text : constants) {
    const auto [name, value] = parseAssignment(text, "--constant NAME=VALUE");
    const ir::ConstantInfo* constant = findConstant(library, name);
    if (!constant) {
      fmt::print(stderr, "crosswarp: warning: no kernel uses a function constant '{}'\n", name);
      continue;
    }
    try {
      parseNumbers(value, constant->type,
                   specialisation.constants[constant->id] = Bytes(constant->type.size));
    } catch (const Error& error) {
      wrongUsage("function constant '{}': {}", name, error.what());
    }
  }
  for (const std::string& text : arguments)
    if (const std::size_t equals = text.find('=');
        equals != std::string::npos && !looksLikeArray(text.substr(equals + 1)))
      for (const ir::ArgumentInfo& argument : kernel.arguments)
        if (text.starts_with(argument.name + '=') || text.starts_with(argument.name + '.'))
          if (argument.isConst)
            specialisation.values.insert(argument.name);
  return frontend::metal::specialise(library, kernel, specialisation);
}

} // namespace cw::tools
