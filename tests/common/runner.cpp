#include "common/runner.hpp"

#include "frontend/frontend.hpp"
#include "runtime/discovery.hpp"

#include <algorithm>

namespace cw::test {
namespace {

/// The visible devices and, if the CPU is one of them, each of `targets` that the host has.
std::vector<runtime::Device*> withCpuTargets(std::initializer_list<std::string_view> targets) {
  std::vector<runtime::Device*> list = runtime::visibleDevices();
  if (std::ranges::none_of(list, [](const runtime::Device* device) {
        return device->properties().kind == runtime::DeviceKind::Cpu;
      }))
    return list;
  for (const std::string_view target : targets) {
    try {
      runtime::Device* device = &runtime::cpuDevice(target);
      if (std::ranges::find(list, device) == list.end())
        list.push_back(device);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Unsupported)
        throw;
    }
  }
  return list;
}

} // namespace

std::vector<runtime::Device*> devices() {
  return withCpuTargets({"reference"});
}

std::vector<runtime::Device*> devicesAndInstructionSets() {
  return withCpuTargets({"avx512", "avx2", "sse4", "neon", "reference"});
}

runtime::Device& referenceDevice() {
  return runtime::cpuDevice("reference");
}

Grid Grid::groups(std::uint32_t x, std::uint32_t y, std::uint32_t z) const {
  Grid grouped = *this;
  grouped.group = {x, y, z};
  return grouped;
}

Grid Grid::from(std::uint64_t x, std::uint64_t y, std::uint64_t z) const {
  Grid moved = *this;
  moved.offset = {x, y, z};
  return moved;
}

Grid grid(std::uint64_t x) {
  return {{.dimensions = 1, .size = {x, 1, 1}}};
}

Grid grid(std::uint64_t x, std::uint64_t y) {
  return {{.dimensions = 2, .size = {x, y, 1}}};
}

Grid grid(std::uint64_t x, std::uint64_t y, std::uint64_t z) {
  return {{.dimensions = 3, .size = {x, y, z}}};
}

runtime::Program Runner::build(std::string_view source, std::string_view options) const {
  const frontend::Source file{.text = std::string(source),
                              .options = frontend::splitOptions(options)};
  return {frontend::compile(file).program, device()};
}

runtime::Program Runner::buildIr(std::string_view text) const {
  return {std::make_shared<const ir::Program>(ir::parseProgram(text, "<test>")), device()};
}

void Runner::runWith(const runtime::Program& program, std::string_view kernelName,
                     const runtime::LaunchShape& shape, const std::vector<Argument>& arguments) {
  runtime::Kernel kernel(program, kernelName);
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Argument& argument = arguments[index];
    if (argument.kind == ir::ArgumentKind::Value)
      kernel.setValue(index, argument.bytes);
    else if (argument.kind == ir::ArgumentKind::Local)
      kernel.setLocal(index, argument.localBytes);
    else if (argument.bytes.empty())
      kernel.setBuffer(index, argument.buffer);
    else
      kernel.setBuffer(index,
                       runtime::Buffer(argument.bytes.size(),
                                       {.device = &device(), .contents = argument.bytes.data()}));
  }
  queue_.launch(kernel, shape)->wait();
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (const Argument& argument = arguments[index]; argument.readBack && !argument.bytes.empty())
      queue_.copy(kernel.bindings()[index].buffer, argument.readBack, {argument.bytes.size()})
          ->wait();
  }
}

} // namespace cw::test
