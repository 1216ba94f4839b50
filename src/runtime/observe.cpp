#include "runtime/observe.hpp"

#include "check/report.hpp"
#include "runtime/kernel.hpp"

namespace cw::runtime {

std::shared_ptr<check::Command> observeLaunch(const Kernel& kernel, const Command& command) {
  auto observed = std::make_shared<check::Command>();
  observed->name = "kernel '" + check::sourceNameOf(kernel.info().name) + "'";
  for (const Kernel::Binding& binding : kernel.bindings())
    observed->argumentBytes.push_back(binding.isLoose ? 0
                                                      : binding.localBytes + binding.buffer.size());
  observed->argumentBytes.resize(std::get<LaunchWork>(command.work.action).info->arguments.size());
  return observed;
}

void runObserved(Stream& stream, Command& command) {
  check::Command& observed = *command.observed;
  const bool isLaunch = std::holds_alternative<LaunchWork>(command.work.action);
  if (!isLaunch)
    observed.name = command.name.empty() ? "a mapping" : "a " + std::string(command.name);
  for (const auto& [buffer, use] : command.buffers)
    observed.uses.push_back(
        {buffer.allocation(), buffer.offset(), buffer.offset() + buffer.size(), use != Use::Read});

  const std::scoped_lock lock(check::commandMutex());
  check::runningCommand() = &observed;
  stream.submit(command.work);
  stream.wait(command.work.ticket);
  if (!observed.wasCheckedInside)
    for (const check::RangeUse& use : observed.uses)
      if (use.writes)
        check::noteWritten(use.buffer, use.begin, use.end - use.begin);
  check::noteCommand(observed);
  if (isLaunch)
    check::countLaunch(observed.wasCheckedInside);
}

} // namespace cw::runtime
