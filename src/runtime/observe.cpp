#include "runtime/observe.hpp"

#include "runtime/kernel.hpp"

namespace cw::runtime {
namespace {

/// A rectangular copy leaves the bytes between its rows alone.
check::ByteSet bytesOf(const Command& command, const BufferUse& use) {
  check::ByteSet bytes;
  const Buffer& buffer = use.buffer;
  if (const auto* copy = std::get_if<CopyWork>(&command.work.action)) {
    const auto& [row, slice] = (use.use == Use::Read ? copy->from : copy->to).pitch;
    for (std::uint64_t z = 0; z < copy->extent.depth; ++z)
      for (std::uint64_t y = 0; y < copy->extent.height; ++y)
        bytes.add(buffer.offset() + (z * slice) + (y * row), copy->extent.width);
  } else {
    bytes.add(buffer.offset(), buffer.size());
  }
  return bytes;
}

} // namespace

std::shared_ptr<check::Command> observeLaunch(const Kernel& kernel, const Command& command) {
  auto observed = std::make_shared<check::Command>();
  observed->name = "kernel '" + check::sourceNameOf(kernel.info().name) + "'";
  for (const Kernel::Binding& binding : kernel.bindings())
    observed->argumentBytes.push_back(binding.isLoose ? 0
                                                      : binding.localBytes + binding.buffer.size());
  observed->argumentBytes.resize(std::get<LaunchWork>(command.work.action).info->arguments.size());
  return observed;
}

void submitObserved(const Device& device, Stream& stream, Command& command) {
  check::Command& observed = *command.observed;
  const bool isLaunch = std::holds_alternative<LaunchWork>(command.work.action);
  if (!isLaunch)
    observed.name = command.name.empty() ? "a mapping" : "a " + std::string(command.name);
  for (const BufferUse& use : command.buffers)
    observed.uses.push_back({use.buffer.allocation(),
                             use.use == Use::Read ? check::Touch::Read : check::Touch::Write,
                             bytesOf(command, use)});

  // The CPU's stream learns more as the command runs, and notes it afterwards.
  const bool isCpu = device.properties().kind == DeviceKind::Cpu;
  if (isLaunch)
    check::countLaunch(isCpu);
  if (!isCpu)
    check::noteCommand(observed);
  check::runningCommand() = isCpu ? &observed : nullptr;
  stream.submit(command.work);
}

} // namespace cw::runtime
