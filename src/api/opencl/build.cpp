// clBuildProgram, clCompileProgram and clLinkProgram. Each has finished when it returns.
#include "api/opencl/entry.hpp"
#include "api/opencl/program.hpp"
#include "frontend/frontend.hpp"
#include "support/error.hpp"

namespace cw::opencl {
namespace {

using ir::ProgramKind;
using OnBuilt = Notification<cl_program>;

/// The three calls report the same two failures with different codes.
struct Codes {
  cl_int wrongOption;
  cl_int failure;
};

constexpr Codes kBuildCodes{CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE};
constexpr Codes kCompileCodes{CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE};
constexpr Codes kLinkCodes{CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE};

/// Gives a device's new binary, from the one that it had.
using Translate = std::function<frontend::Compiled(const Device&, const Binary&)>;

/// Translates for each device and loads what is executable. Failures go to the device's log.
cl_int run(Program& program, const Devices& devices, const char* options, const Codes& codes,
           const Translate& translate) {
  cl_int code = CL_SUCCESS;
  program.rebuild(devices, [&](Device& device, const Binary& previous) {
    Build build{.status = CL_BUILD_ERROR, .options = options ? options : ""};
    if (program.origin() == Program::Origin::Binaries)
      build.binary = previous;
    try {
      auto [binary, warnings] = translate(device, previous);
      build.log = std::move(warnings);
      if (binary->kind == ProgramKind::Executable)
        build.executable.emplace(binary, device.core());
      build.binary = std::move(binary);
      build.status = CL_BUILD_SUCCESS;
    } catch (const std::exception& exception) {
      const auto* error = dynamic_cast<const Error*>(&exception);
      code =
          error && error->kind() == ErrorKind::InvalidArgument ? codes.wrongOption : codes.failure;
      build.log += exception.what();
    }
    return build;
  });
  return code;
}

/// The user's options, after those that hide what `device` lacks.
std::vector<std::string> optionsOn(const Device& device, const char* options) {
  std::vector<std::string> words = frontend::splitOptions(options ? options : "");
  for (const frontend::opencl::Extension& extension : frontend::opencl::kExtensions)
    if (!offers(device.properties(), extension))
      words.insert(words.begin(), "-U" + std::string(extension.name));
  return words;
}

/// Devices with the same extensions share their kernel IR.
Translate fromSource(const Program& program, const char* options, ProgramKind kind,
                     std::map<std::string, std::string> headers = {}) {
  return [&program, options, kind, headers = std::move(headers),
          results = std::map<std::vector<std::string>, frontend::Compiled>()](
             const Device& device, const Binary&) mutable {
    if (program.origin() == Program::Origin::Spirv)
      return frontend::Compiled{program.readSpirv(kind).program};
    const std::vector<std::string> words = optionsOn(device, options);
    frontend::Compiled& compiled = results[words];
    if (!compiled.program)
      compiled =
          frontend::compile({.text = program.source(), .options = words, .headers = headers}, kind);
    return compiled;
  };
}

frontend::Compiled fromBinary(const Device& /*device*/, const Binary& binary) {
  if (binary->kind == ProgramKind::Executable)
    return {binary};
  return {frontend::link({&binary, 1}, ProgramKind::Executable)};
}

void buildProgram(Program& program, Array<cl_device_id> handles, const char* options,
                  OnBuilt notify) {
  const Devices devices = selectDevices(handles.items(), program.devices());
  notify.validate();
  require(program.origin() != Program::Origin::Link, CL_INVALID_OPERATION);
  const cl_int code = run(program, devices, options, kBuildCodes,
                          program.origin() != Program::Origin::Binaries
                              ? fromSource(program, options, ProgramKind::Executable)
                              : fromBinary);
  notify(program.handle());
  require(code == CL_SUCCESS, code);
}

/// Of two headers with one name, the first counts.
std::map<std::string, std::string> headersOf(const Context& context, Array<cl_program> programs,
                                             const char** names) {
  require((programs.count == 0) == (names == nullptr), CL_INVALID_VALUE);
  std::map<std::string, std::string> headers;
  for (cl_program handle : programs.items()) {
    const Program& header = context.member(Program::from(handle));
    require(header.origin() == Program::Origin::Source, CL_INVALID_OPERATION);
    require(*names, CL_INVALID_VALUE);
    headers.emplace(*names++, header.source());
  }
  return headers;
}

void compileProgram(Program& program, Array<cl_device_id> handles, const char* options,
                    Array<cl_program> headerPrograms, const char** headerNames, OnBuilt notify) {
  const Devices devices = selectDevices(handles.items(), program.devices());
  auto headers = headersOf(program.context(), headerPrograms, headerNames);
  notify.validate();
  require(program.origin() <= Program::Origin::Spirv, CL_INVALID_OPERATION);
  const cl_int code = run(program, devices, options, kCompileCodes,
                          fromSource(program, options, ProgramKind::Object, std::move(headers)));
  notify(program.handle());
  require(code == CL_SUCCESS, code);
}

/// What the linker's options ask it to make.
ProgramKind linkTarget(const char* options) {
  // These allow less exact code and demand nothing, so objects stay as they were compiled.
  constexpr std::array<std::string_view, 7> kPermissions{
      "-cl-denorms-are-zero", "-cl-no-signed-zeros",
      "-cl-no-signed-zeroes", "-cl-unsafe-math-optimizations",
      "-cl-finite-math-only", "-cl-fast-relaxed-math",
      "-cl-no-subgroup-ifp"};
  std::vector<std::string> words;
  require(statusOf([&] { words = frontend::splitOptions(options ? options : ""); }) == CL_SUCCESS,
          kLinkCodes.wrongOption);
  const bool library = std::erase(words, "-create-library") != 0;
  if (library)
    std::erase(words, "-enable-link-options");
  for (const std::string& word : words)
    require(std::ranges::count(kPermissions, word) != 0, kLinkCodes.wrongOption);
  return library ? ProgramKind::Library : ProgramKind::Executable;
}

/// The object or library that each input has for `device`. Either all have one, or none has.
std::vector<Binary> linkInputs(const Context& context, std::span<const cl_program> handles,
                               const Device& device) {
  std::vector<Binary> binaries;
  for (cl_program handle : handles) {
    const Program& input = context.member(Program::from(handle));
    if (std::ranges::count(input.devices(), &device) == 0)
      continue;
    const Build build = input.buildFor(device);
    require(build.status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION);
    if (build.binary && build.binary->kind != ProgramKind::Executable)
      binaries.push_back(build.binary);
  }
  require(binaries.empty() || binaries.size() == handles.size(), CL_INVALID_OPERATION);
  return binaries;
}

Outcome<cl_program> linkProgram(Context& context, Array<cl_device_id> handles, const char* options,
                                Array<cl_program> programs, OnBuilt notify) {
  const Devices devices = selectDevices(handles.items(), context.devices());
  notify.validate();
  std::map<const Device*, std::vector<Binary>> inputs;
  Devices linkable;
  for (Device* device : devices) {
    inputs[device] = linkInputs(context, programs.nonEmptyItems(), *device);
    if (!inputs[device].empty())
      linkable.push_back(device);
  }
  const ProgramKind kind = linkTarget(options);
  require(!linkable.empty(), CL_INVALID_OPERATION);

  const Ref<Program> program = make<Program>(context, devices);
  const cl_int code =
      run(*program, linkable, options, kLinkCodes, [&](const Device& device, const Binary&) {
        return frontend::Compiled{frontend::link(inputs[&device], kind)};
      });
  // Even after a failure, since the program holds the log.
  cl_program handle = program->share();
  notify(handle);
  return {handle, code};
}

} // namespace

void addBuildCalls(cl_icd_dispatch& table) {
  table.clBuildProgram = entry<buildProgram>;
  table.clCompileProgram = entry<compileProgram>;
  table.clLinkProgram = entry<linkProgram>;
}

} // namespace cw::opencl
