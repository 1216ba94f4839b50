#pragma once

#include "runtime/host_memory.hpp"
#include "runtime/stream.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <functional>
#include <list>

namespace cw::test {

/// A device with memory of its own, as a GPU has. It performs plain copies, and its kernels do
/// nothing but claim to take a second.
class FakeDevice final : public runtime::Device {
public:
  explicit FakeDevice(runtime::DeviceKind kind)
      : Device({.kind = kind,
                .id = "fake",
                .maxAllocationBytes = std::uint64_t{1} << 40,
                .localBytes = 1 << 16,
                .maxGroupSize = 256,
                .maxGroupShape = {256, 256, 256}}) {}

  std::atomic<int> compilations = 0;
  std::atomic<std::uint64_t> bytesCopied = 0;
  std::atomic<bool> isLost = false;
  ir::LaunchFacts lastLaunched;
  ir::Grid lastGrid;
  std::function<void()> onCompile = [] {};
  std::function<std::int64_t(const ir::LaunchFacts&)> timeOf = [](auto&) { return 1'000'000'000; };

  void checkSupported(const ir::Program&, const ir::KernelInfo&) const override {}
  [[nodiscard]] ir::LaunchFacts usefulFacts(const ir::KernelInfo&,
                                            ir::LaunchFacts facts) const override {
    return facts;
  }
  [[nodiscard]] std::string compilerKey() const override { return key_; }
  Bytes compile(const ir::Program&, const ir::KernelInfo&, const ir::LaunchFacts&) override {
    ++compilations;
    onCompile();
    return Bytes(1);
  }
  std::unique_ptr<runtime::LoadedKernel> load(const ir::KernelInfo&, const ir::LaunchFacts& facts,
                                              ByteView) override {
    return std::make_unique<Kernel>(facts);
  }
  /// Huge buffers are never touched, so they need no memory behind them.
  std::unique_ptr<runtime::Memory> allocate(std::uint64_t bytes) override {
    return runtime::allocateHostMemory(std::min<std::uint64_t>(bytes, 1 << 20));
  }
  std::unique_ptr<runtime::Stream> createStream() override {
    return std::make_unique<Stream>(*this);
  }

private:
  struct Kernel final : runtime::LoadedKernel {
    explicit Kernel(ir::LaunchFacts facts) : facts(std::move(facts)) {}
    ir::LaunchFacts facts;
  };

  class Stream final : public runtime::Stream {
  public:
    explicit Stream(FakeDevice& device) : device_(device) {}

    void submit(runtime::Work& work) override {
      const auto at = [](const runtime::CopyWork::Side& side) {
        return side.memory ? side.memory->hostPointer() + side.offset : side.host;
      };
      if (const auto* copy = std::get_if<runtime::CopyWork>(&work.action)) {
        std::memcpy(at(copy->to), at(copy->from), copy->extent.width);
        device_.bytesCopied += copy->extent.width;
      } else if (const auto* launch = std::get_if<runtime::LaunchWork>(&work.action)) {
        device_.lastLaunched = dynamic_cast<const Kernel&>(*launch->kernel).facts;
        device_.lastGrid = launch->grid;
        work.end = device_.timeOf(device_.lastLaunched);
      }
      completed_ = work.ticket;
    }
    void flush() override {}
    runtime::Ticket poll() override {
      if (device_.isLost)
        throw Error(ErrorKind::DeviceFault, "the device is lost");
      return completed_;
    }
    void wait(runtime::Ticket /*ticket*/) override { std::ignore = poll(); }

  private:
    FakeDevice& device_;
    std::atomic<runtime::Ticket> completed_ = 0;
  };

  static inline int count = 0;
  std::string key_ = "fake " + std::to_string(++count);
};

/// Devices live until the process ends.
inline FakeDevice& newFakeDevice(runtime::DeviceKind kind = runtime::DeviceKind::Cpu) {
  static auto& all = *new std::list<FakeDevice>; // Reachable, so a sanitizer sees no leak.
  return all.emplace_back(kind);
}

} // namespace cw::test
