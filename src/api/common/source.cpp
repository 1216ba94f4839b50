#include "api/common/source.hpp"

#include "api/common/scalar_types.hpp"
#include "frontend/metal/metal.hpp"
#include "runtime/kernel.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/limits.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cw::api {
namespace {

using frontend::Dialect;

[[noreturn]] void refuse(const std::string& message) {
  throw Error(ErrorKind::InvalidArgument, message);
}

bool isBinaryLibrary(std::string_view name) {
  return name.ends_with(".metallib");
}

std::vector<std::string> optionsFor(Dialect dialect, std::string_view kernel,
                                    const Constants& constants) {
  std::vector<std::string> options;
  if ((dialect == Dialect::Cuda || dialect == Dialect::Metal) && kernel.ends_with('>'))
    options.push_back(fmt::format("--instance={}", kernel));
  if (dialect == Dialect::Glsl || dialect == Dialect::Spirv)
    for (const auto& [name, value] : constants)
      options.insert(options.end(), {"--constant", name + '=' + value});
  return options;
}

} // namespace

frontend::Source readSource(const std::filesystem::path& file) {
  constexpr std::uint64_t kMaxLibraryBytes = std::uint64_t{1} << 30;
  const bool isLibrary = isBinaryLibrary(file.native());
  return {.dialect = isLibrary ? Dialect::Metal : frontend::dialectOf(file),
          .text =
              std::string(asText(readFile(file, isLibrary ? kMaxLibraryBytes : kMaxSourceBytes))),
          .name = file};
}

bool needsOwnCompilation(const frontend::Source& source, std::string_view kernel,
                         const Constants& constants) {
  return !optionsFor(source.dialect, kernel, constants).empty();
}

frontend::Compiled compileSource(frontend::Source source, std::string_view kernel,
                                 const Constants& constants) {
  if (isBinaryLibrary(source.name))
    return {std::make_shared<ir::Program>(ir::deserialise(asBytes(source.text)))};
  // Unless a version is asked for, the newest is taken. It accepts 1.2's programs too.
  const auto isVersion = [](const std::string& option) { return option.starts_with("-cl-std="); };
  if (source.dialect == Dialect::OpenCl && std::ranges::none_of(source.options, isVersion))
    source.options.insert(source.options.begin(), {"-cl-std=CL3.0", "-cl-uniform-work-group-size"});
  std::ranges::move(optionsFor(source.dialect, kernel, constants),
                    std::back_inserter(source.options));
  return frontend::compile(source, source.dialect == Dialect::Metal ? ir::ProgramKind::Library
                                                                    : ir::ProgramKind::Executable);
}

const ir::ConstantInfo* findConstant(const ir::Program& code, const std::string& name) {
  for (const ir::KernelInfo& kernel : code.kernels)
    for (const ir::ConstantInfo& constant : kernel.constants)
      if (constant.name == name || std::to_string(constant.id) == name)
        return &constant;
  return nullptr;
}

std::shared_ptr<const ir::Program>
specialiseMetal(const ir::Program& library, const ir::KernelInfo& kernel,
                const Constants& constants,
                const std::function<bool(const ir::ArgumentInfo&)>& hasBytes) {
  frontend::metal::Specialisation specialisation;
  for (const auto& [name, value] : constants) {
    try {
      if (const ir::ConstantInfo* constant = findConstant(library, name))
        parseScalars(value, constant->type,
                     specialisation.constants[constant->id] = Bytes(constant->type.size));
    } catch (const Error& error) {
      throw Error(error.kind(), fmt::format("function constant '{}': {}", name, error.what()));
    }
  }
  for (const ir::ArgumentInfo& argument : kernel.arguments)
    if (argument.isConst && hasBytes(argument))
      specialisation.values.insert(argument.name);
  return frontend::metal::specialise(library, kernel, specialisation);
}

std::pair<std::shared_ptr<const ir::Program>, std::string>
executableFor(const frontend::Source& source, std::shared_ptr<const ir::Program> whole,
              std::string_view name, const Constants& constants, References references) {
  std::shared_ptr<const ir::Program> code = std::move(whole);
  if (needsOwnCompilation(source, code->findKernel(name) ? "" : name, constants))
    code = compileSource(source, name, constants).program;
  const ir::KernelInfo& kernel = runtime::chooseKernel(*code, name);
  for (const auto& [constant, value] : constants)
    if (!findConstant(*code, constant))
      refuse(fmt::format("the kernels of '{}' use no constant '{}'", source.name, constant));
  if (code->kind != ir::ProgramKind::Library)
    return {code, kernel.name};

  const auto one = specialiseMetal(*code, kernel, constants, [&](const ir::ArgumentInfo& each) {
    return references == References::ByValue && each.typeName.ends_with('&');
  });
  for (const ir::ConstantInfo& missing : one->kernels.front().constants)
    refuse(fmt::format("kernel '{}' needs a value for '{}', a function constant", kernel.name,
                       missing.name));
  return {one, kernel.name};
}

bool takesNumbers(const ir::ArgumentInfo& argument) {
  return argument.kind == ir::ArgumentKind::Value ||
         (argument.kind == ir::ArgumentKind::Buffer &&
          (argument.space == ir::AddressSpace::Constant || argument.typeName.ends_with('&')) &&
          argument.type.size > 0);
}

} // namespace cw::api
