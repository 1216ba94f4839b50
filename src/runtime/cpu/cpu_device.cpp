// The host's cores as a device.
#include "backend/cpu/compiler.hpp"
#include "check/report.hpp"
#include "runtime/cpu/checked_kernel.hpp"
#include "runtime/cpu/checked_stream.hpp"
#include "runtime/cpu/cpu_stream.hpp"
#include "runtime/cpu/execute.hpp"
#include "runtime/cpu/host.hpp"
#include "runtime/drivers.hpp"
#include "runtime/host_memory.hpp"
#include "support/trace.hpp"

#include <fmt/format.h>

namespace cw::runtime {
namespace {

std::uint32_t pciId(std::string_view vendor) {
  if (vendor == "GenuineIntel")
    return 0x8086;
  return vendor == "AuthenticAMD" ? 0x1022 : 0;
}

DeviceProperties propertiesOf(const cpu::Target& target) {
  const Host& machine = host();
  return {.kind = DeviceKind::Cpu,
          .id = "cpu",
          .model = machine.model.empty() ? target.processor : machine.model,
          .vendor = machine.vendor,
          .vendorId = pciId(machine.vendor),
          .driver = target.name,
          .unifiedMemory = true,
          .computeUnits = machine.threads,
          .clockMegahertz = machine.megahertz,
          .memoryBytes = machine.memoryBytes,
          .maxAllocationBytes = machine.memoryBytes / 2,
          .cacheBytes = machine.cacheBytes,
          .localBytes = cpu::kMaxLocalBytes,
          .maxArgumentBytes = 32 << 10,
          .maxGroupSize = cpu::kMaxGroupSize,
          .maxGroupShape = {cpu::kMaxGroupSize, cpu::kMaxGroupSize, cpu::kMaxGroupSize},
          .groupMultiple = target.vectorBits / 32,
          .hasFusedMultiplyAdd = target.hasFusedMultiplyAdd};
}

class CpuDevice final : public Device {
public:
  explicit CpuDevice(cpu::Target target)
      : Device(propertiesOf(target)), target_(std::move(target)) {}

  void checkSupported(const ir::Program& /*program*/, const ir::KernelInfo& kernel) const override {
    cpu::checkSupported(kernel);
  }

  [[nodiscard]] ir::Grid regroup(const ir::KernelInfo& kernel,
                                 const ir::Grid& grid) const override {
    return check::enabled() ? grid : cpu::regroup(kernel, grid, properties().computeUnits);
  }

  [[nodiscard]] ir::LaunchFacts usefulFacts(const ir::KernelInfo& kernel,
                                            ir::LaunchFacts facts) const override {
    return check::enabled() ? ir::LaunchFacts()
                            : cpu::usefulFacts(kernel, target_, std::move(facts));
  }

  [[nodiscard]] bool isFarSlower(const ir::KernelInfo& kernel, const ir::LaunchFacts& variant,
                                 const ir::LaunchFacts& launch) const override {
    return cpu::leavesLanesIdle(kernel, variant, launch);
  }

  [[nodiscard]] std::string compilerKey() const override {
    if (check::enabled())
      return "cpu, to be checked";
    return fmt::format("cpu {} {} {}", target_.name, target_.processor, target_.features);
  }

  Bytes compile(const ir::Program& program, const ir::KernelInfo& kernel,
                const ir::LaunchFacts& facts) override {
    return check::enabled() ? ir::serialise(program)
                            : cpu::compile(program, kernel, facts, target_);
  }

  std::unique_ptr<LoadedKernel> load(const ir::KernelInfo& kernel, const ir::LaunchFacts& /*facts*/,
                                     ByteView compiled) override {
    trace::Span span(trace::Chain::Compile, "load", kernel.name);
    if (check::enabled())
      return makeCheckedKernel(ir::deserialise(compiled), kernel, target_);
    auto loaded = std::make_unique<CpuKernel>(compiled);
    const cpu::Executable& executable = loaded->executable;
    span.note("executor", executable.lanes() == 0 ? "reference" : "vector");
    span.note("lanes", std::to_string(executable.lanes()));
    span.note("remarks", executable.remarks());
    if (!executable.declined().empty())
      span.note("declined", executable.declined());
    return loaded;
  }

  std::unique_ptr<Memory> allocate(std::uint64_t bytes) override {
    return allocateHostMemory(bytes);
  }

  [[nodiscard]] bool usesHostMemory() const override { return true; }

  std::unique_ptr<Stream> createStream() override {
    return check::enabled() ? makeCheckedStream() : makeCpuStream();
  }

private:
  cpu::Target target_;
};

} // namespace

std::unique_ptr<Device> makeCpuDevice(std::string_view target) {
  return std::make_unique<CpuDevice>(cpu::findTarget(target));
}

} // namespace cw::runtime
