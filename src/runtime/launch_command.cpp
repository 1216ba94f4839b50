#include "runtime/launch_command.hpp"

#include "check/report.hpp"
#include "ir/coarsening.hpp"
#include "runtime/observe.hpp"
#include "support/trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace cw::runtime {
namespace {

using Reason = LaunchError::Reason;

void checkArguments(const Device& device, const Kernel& kernel) {
  const ir::KernelInfo& info = kernel.info();
  const DeviceProperties& properties = device.properties();
  if (!kernel.program().isBuiltFor(device))
    throw LaunchError(Reason::WrongDevice,
                      fmt::format("kernel '{}' was not built for {}", info.name, properties.id));
  for (std::size_t index = 0; index < info.arguments.size(); ++index)
    if (!kernel.bindings()[index].isSet)
      throw LaunchError(Reason::MissingArgument,
                        fmt::format("argument {} ('{}') of kernel '{}' is not set\n  {}", index,
                                    info.arguments[index].name, info.name, info.signature));
  if (kernel.localBytes() > properties.localBytes)
    throw LaunchError(Reason::LocalMemory,
                      fmt::format("kernel '{}' needs {} bytes of work-group memory, and {} has {}",
                                  info.name, kernel.localBytes(), properties.id,
                                  properties.localBytes));
}

/// Gives the buffer's address.
std::uint64_t addUse(Command& command, Device& device, const Buffer& buffer, bool read,
                     bool written) {
  const Memory& memory = buffer.allocation()->memoryOn(device);
  command.buffers.push_back({buffer, written ? Use::Update : Use::Read});
  command.work.accesses.push_back({&memory, buffer.offset(), buffer.size(), read, written});
  return memory.address() + buffer.offset();
}

/// Formats and samplers seldom change, and code that knows them is several times shorter.
void addImageFacts(const ir::KernelInfo& info, ByteView arguments, ir::LaunchFacts& facts) {
  for (std::uint32_t index = 0; index < info.arguments.size(); ++index) {
    const ir::ArgumentKind kind = info.arguments[index].kind;
    if (kind != ir::ArgumentKind::Image && kind != ir::ArgumentKind::Sampler)
      continue;
    ir::Handle handle = 0;
    std::memcpy(&handle, &arguments[info.arguments[index].offset], sizeof handle);
    facts.scalars[index] = kind == ir::ArgumentKind::Image ? handle & ~ir::kDescriptorMask : handle;
  }
}

/// Completes the argument block with this device's addresses, and lists the buffers.
void setArguments(Device& device, const Kernel& kernel, LaunchWork& launch, Command& command) {
  const trace::Span span(trace::Chain::Submit, "set arguments", kernel.info().name);
  const ir::KernelInfo& info = kernel.compiledInfo();
  const std::size_t count = info.arguments.size();
  const Kernel::Binding variables{.buffer = info.takesVariables ? kernel.program().variables(device)
                                                                : Buffer()};
  launch.arguments = kernel.values();
  command.buffers.reserve(count);
  command.work.accesses.reserve(count);
  for (std::size_t index = 0; index < count; ++index) {
    const ir::ArgumentInfo& argument = info.arguments[index];
    const auto& [isSet, buffer, localBytes, image, isLoose] =
        index < kernel.bindings().size() ? kernel.bindings()[index] : variables;
    command.work.touchesAnything |= isLoose;
    std::uint64_t value = 0;
    if (localBytes != 0) {
      value = alignLocal(launch.dynamicLocalBytes);
      launch.dynamicLocalBytes = value + localBytes;
    } else if (buffer) {
      value = addUse(command, device, buffer, argument.read, argument.written);
    } else if (image) {
      value = image.handle(device);
      addUse(command, device, image.descriptors(device), /*read=*/true, /*written=*/false);
      for (const ImageLevel& level : image.levels())
        addUse(command, device, level.texels, argument.read, argument.written);
    } else {
      continue;
    }
    std::memcpy(&launch.arguments[argument.offset], &value, sizeof value);
  }
}

} // namespace

Command launchCommand(Device& device, const Kernel& kernel, const LaunchShape& shape) {
  const ir::KernelInfo& info = kernel.compiledInfo();
  checkArguments(device, kernel);
  const ir::Grid grid = resolveGrid(shape, info, device.properties());
  Command command;
  if (std::ranges::min(grid.size) == 0)
    return command;

  LaunchWork& launch = command.work.action.emplace<LaunchWork>();
  launch.info = &info;
  launch.maxThreads = shape.maxThreads;
  launch.grid = device.regroup(info, grid);
  setArguments(device, kernel, launch, command);
  command.work.touchesAnything |= info.touchesUnknownMemory;

  std::uint64_t largestAllocation = 0;
  for (const BufferUse& use : command.buffers)
    largestAllocation = std::max(largestAllocation, use.buffer.allocation()->size());
  ir::LaunchFacts facts = factsOf(info, launch.grid, command.work.accesses, largestAllocation);
  if (std::ranges::any_of(kernel.bindings(), [](const Kernel::Binding& binding) {
        return binding.isLoose && !binding.buffer;
      })) {
    facts.smallBuffers = facts.disjointBuffers = false;
    facts.bufferAlignment = 1;
  }
  addImageFacts(info, launch.arguments, facts);
  for (const Buffer& buffer : kernel.indirect())
    addUse(command, device, buffer, /*read=*/true, /*written=*/true);
  auto [variant, wantsTime] = kernel.program().variants(info, device)->choose(facts, launch);
  launch.kernel = variant->loaded.get();
  command.name = info.name;
  command.variant = std::move(variant);
  command.work.timed = wantsTime;
  if (check::enabled())
    command.observed = observeLaunch(kernel, command);
  if (const ir::Coarsening& coarsening = command.variant->facts.coarsening) {
    launch.grid = ir::dispatchedGrid(launch.grid, coarsening);
    launch.dynamicLocalBytes = ir::dispatchedLocalBytes(coarsening);
  }
  return command;
}

} // namespace cw::runtime
