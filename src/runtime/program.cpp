#include "runtime/program.hpp"

#include "runtime/discovery.hpp"
#include "runtime/queue.hpp"
#include "runtime/variants.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace cw::runtime {
namespace {

void checkLimits(const ir::KernelInfo& kernel, const DeviceProperties& device) {
  const auto check = [](std::uint64_t needed, std::uint64_t limit, const char* what) {
    if (needed > limit)
      throw Error(ErrorKind::Unsupported,
                  fmt::format("it needs {} {}, and the limit is {}", needed, what, limit));
  };
  check(kernel.staticLocalBytes, device.localBytes, "bytes of work-group memory");
  check(kernel.argumentBlockSize, device.maxArgumentBytes, "bytes of arguments");
  if (const auto& group = kernel.requiredGroupSize) {
    for (unsigned i = 0; i < 3; ++i)
      check((*group)[i], device.maxGroupShape[i], "work-items in one dimension of a group");
    check(std::uint64_t{(*group)[0]} * (*group)[1] * (*group)[2], device.maxGroupSize,
          "work-items in a group");
  }
}

std::optional<std::string> objection(const Device& device, const ir::Program& code,
                                     const ir::KernelInfo& kernel) {
  try {
    checkLimits(kernel, device.properties());
    device.checkSupported(code, kernel);
    return std::nullopt;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Unsupported)
      throw;
    return error.what();
  }
}

void requireSupport(const Device& device, const ir::Program& code, const ir::KernelInfo& kernel) {
  const std::optional<std::string> reason = objection(device, code, kernel);
  if (!reason)
    return;
  const std::vector<Device*> others = allDevices();
  const auto able = std::ranges::find_if(
      others, [&](const Device* other) { return !objection(*other, code, kernel); });
  throw Error(ErrorKind::Unsupported,
              fmt::format("{} cannot run kernel '{}': {}\n{}", device.properties().id, kernel.name,
                          *reason,
                          able == others.end()
                              ? "No other device here can run it either."
                              : fmt::format("The device {} can.", (*able)->properties().id)));
}

Buffer createVariables(const ir::VariableBlock& block, Device& device) {
  const Buffer buffer(block.size, {.device = &device});
  Bytes contents = block.contents;
  for (const std::uint64_t place : block.pointers) {
    std::uint64_t pointer = 0;
    std::memcpy(&pointer, &contents[place], sizeof pointer);
    pointer += buffer.address(device);
    std::memcpy(&contents[place], &pointer, sizeof pointer);
  }
  Queue queue(device);
  if (!contents.empty())
    queue.copy(contents.data(), buffer, {contents.size()})->wait();
  if (contents.size() < block.size)
    queue.fill(buffer.slice(contents.size(), block.size - contents.size()), Bytes(1))->wait();
  return buffer;
}

} // namespace

struct Program::State {
  std::shared_ptr<const ir::Program> code;
  std::vector<Device*> devices;
  bool isChecked = true;
  std::mutex mutex;
  std::map<std::pair<const ir::KernelInfo*, const Device*>, std::shared_ptr<VariantSet>> variants;
  std::map<const Device*, Buffer> variables;
};

Program::Program(std::shared_ptr<const ir::Program> code, std::span<Device* const> devices)
    : state_(std::make_shared<State>()) {
  if (code->kind != ir::ProgramKind::Executable)
    throw Error(ErrorKind::InvalidArgument, "the program must be linked before it can run");
  for (const Device* device : devices)
    for (const ir::KernelInfo& kernel : code->kernels)
      requireSupport(*device, *code, kernel);
  state_->code = std::move(code);
  state_->devices.assign(devices.begin(), devices.end());
}

Program::Program(std::shared_ptr<const ir::Program> code, Device& device)
    : Program(std::move(code), std::array{&device}) {}

Program Program::unchecked(std::shared_ptr<const ir::Program> code, Device& device) {
  Program program(std::move(code), std::span<Device* const>());
  program.state_->devices = {&device};
  program.state_->isChecked = false;
  return program;
}

const std::shared_ptr<const ir::Program>& Program::code() const {
  return state_->code;
}

bool Program::isBuiltFor(const Device& device) const {
  return std::ranges::count(state_->devices, &device) != 0;
}

Buffer Program::variables(Device& device) const {
  const std::scoped_lock lock(state_->mutex);
  Buffer& buffer = state_->variables[&device];
  if (!buffer && state_->code->variables.size != 0)
    buffer = createVariables(state_->code->variables, device);
  return buffer;
}

std::shared_ptr<VariantSet> Program::variants(const ir::KernelInfo& kernel,
                                              const Device& device) const {
  const std::scoped_lock lock(state_->mutex);
  std::shared_ptr<VariantSet>& variants = state_->variants[{&kernel, &device}];
  if (!variants && !state_->isChecked)
    requireSupport(device, *state_->code, kernel);
  if (!variants)
    variants = std::make_shared<VariantSet>(state_->code, kernel,
                                            **std::ranges::find(state_->devices, &device));
  return variants;
}

} // namespace cw::runtime
