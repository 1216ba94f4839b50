#include "runtime/discovery.hpp"
#include "runtime/variants.hpp"
#include "tools/arguments.hpp"
#include "tools/array_files.hpp"
#include "tools/command_line.hpp"
#include "tools/source.hpp"
#include "tools/usage.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>

namespace cw::tools {
namespace {

/// A --print, or a --save if there is a file.
struct Output {
  const BoundBuffer* source;
  std::optional<std::string> file;
};

Shape parseSizes(std::string_view flag, const std::string& text, std::uint64_t largest) {
  const std::optional<Shape> sizes = parseShape(text);
  if (!sizes || sizes->size() > 3 || std::ranges::min(*sizes) == 0)
    wrongUsage("{} takes one to three sizes from 1 up, such as 640,480, and not '{}'", flag, text);
  if (std::ranges::max(*sizes) > largest)
    wrongUsage("{} {} is too large", flag, text);
  return *sizes;
}

runtime::LaunchShape parseLaunchShape(const RunOptions& options) {
  const Shape global = parseSizes("--global", options.global, UINT64_MAX);
  runtime::LaunchShape shape{.dimensions = static_cast<std::uint32_t>(global.size())};
  std::ranges::copy(global, shape.size.begin());
  if (!options.local.empty()) {
    const Shape local = parseSizes("--local", options.local, UINT32_MAX);
    shape.dimensions = std::max<std::uint32_t>(shape.dimensions, local.size());
    std::ranges::copy(local, shape.group.emplace(ir::GroupSize{1, 1, 1}).begin());
  }
  return shape;
}

/// Where there are constants, the front end has checked their names.
void refuseConstants(const RunOptions& options, const ir::KernelInfo& kernel) {
  if (!kernel.constants.empty())
    return;
  for (const std::string& text : options.source.constants)
    rejectForKernel(kernel,
                    fmt::format("kernel '{}' has no constant '{}'; -D defines a macro", kernel.name,
                                parseAssignment(text, "--constant NAME=VALUE").name));
}

std::vector<Output> planOutputs(const RunOptions& options, const ir::KernelInfo& kernel,
                                const BoundBuffers& buffers) {
  const auto find = [&](std::string_view flag, const std::string& given) {
    const std::string name = canonicalName(kernel, given);
    if (!buffers.contains(name))
      rejectForKernel(kernel, fmt::format("{}: kernel '{}' has no buffer argument '{}'", flag,
                                          kernel.name, name));
    return &buffers.at(name);
  };

  // Files come first, so that they are written even if the reader of a pipe goes away.
  std::vector<Output> outputs;
  for (const std::string& text : options.saves) {
    const auto [name, file] = parseAssignment(text, "--save NAME=FILE");
    outputs.push_back({find("--save", name), file});
    checkSavable(file, outputs.back().source->type);
  }
  for (const std::string& name : options.prints)
    outputs.push_back({find("--print", name), std::nullopt});
  return outputs;
}

/// On the CPU a kernel's stray access is this process's own. The library leaves signals to its
/// host, so the explanation is given here.
void explainMemoryFaults() {
  const auto explain = [](int) {
    constexpr std::string_view kMessage =
        "crosswarp: invalid memory access. The likely cause is a kernel that reaches outside a "
        "buffer: compare --global with the buffers' sizes.\n";
    std::ignore = ::write(STDERR_FILENO, kMessage.data(), kMessage.size());
    ::_exit(kFailure);
  };
  std::signal(SIGSEGV, explain);
  std::signal(SIGBUS, explain);
}

/// Each time is the device's own, so it includes no compiling.
void launchAndTime(runtime::Queue& queue, const runtime::Kernel& kernel,
                   const runtime::LaunchShape& shape, std::uint32_t count) {
  queue.setProfiling(true);
  std::vector<double> milliseconds(count);
  for (double& time : milliseconds) {
    const runtime::EventPtr launch = queue.launch(kernel, shape);
    launch->wait();
    time = static_cast<double>(launch->profile().ended - launch->profile().started) / 1e6;
  }
  std::ranges::sort(milliseconds);
  fmt::print(stderr, "{} on {}, {} launch{}: min {:.4f} ms, median {:.4f} ms\n", kernel.info().name,
             queue.device().properties().id, count, count == 1 ? "" : "es", milliseconds.front(),
             (milliseconds[(count - 1) / 2] + milliseconds[count / 2]) / 2);
  fmt::print(stderr, "{}", kernel.program().variants(kernel.info(), queue.device())->explain());
}

void deliver(runtime::Queue& queue, const Output& output) {
  const auto& [type, buffer] = *output.source;
  runtime::Mapping mapping;
  if (buffer) {
    mapping = queue.map(buffer, runtime::MapAccess::Read);
    mapping.ready->wait();
  }
  const ByteView elements(mapping.pointer, buffer.size());
  if (output.file)
    saveArray(*output.file, type, elements);
  else
    printArray(type, elements, stdout);
  if (buffer)
    queue.unmap(mapping)->wait();
}

} // namespace

void runKernel(const RunOptions& options) {
  const runtime::LaunchShape shape = parseLaunchShape(options);
  runtime::Device& device = runtime::findDevice(options.device);
  auto code = compileSource(options.source);
  if (code->kind == ir::ProgramKind::Library) {
    code = specialiseMetal(*code, options.source, options.arguments);
    for (const ir::ConstantInfo& missing : code->kernels[0].constants)
      rejectForKernel(code->kernels[0],
                      fmt::format("the kernel needs --constant {}=VALUE", missing.name));
  } else {
    refuseConstants(options, chosenKernel(*code, options.source));
  }
  const ir::KernelInfo& info = chosenKernel(*code, options.source);

  runtime::Kernel kernel(runtime::Program(code, device), info.name);
  runtime::Queue queue(device);
  const BoundBuffers buffers = bindArguments(kernel, queue, options.arguments);
  const std::vector<Output> outputs = planOutputs(options, info, buffers);

  explainMemoryFaults();
  if (options.repeat > 0)
    launchAndTime(queue, kernel, shape, options.repeat);
  else
    queue.launch(kernel, shape)->wait();
  queue.finish();

  for (const Output& output : outputs)
    deliver(queue, output);
}

} // namespace cw::tools
