// What the submit chain needs from a device. Everything that devices have in common (validation,
// variants, the disk cache, dependencies, events, mapping, migration) is done above this interface.
#pragma once

#include "ir/launch.hpp"
#include "ir/program.hpp"
#include "support/bytes.hpp"

#include <cstdint>
#include <memory>
#include <string>

namespace cw::runtime {

class Stream;

/// The alignment of every allocation on every device: that of the largest type, long16.
inline constexpr std::uint64_t kBufferAlignment = 128;

enum class DeviceKind : std::uint8_t { Cpu, Vulkan, Cuda };

/// How memory is shared between the host and a device.
enum class Sharing : std::uint8_t {
  None,
  Pinned,  ///< It stays in the host's RAM, where kernels reach it.
  Managed, ///< It may move to the side that uses it.
};

struct DeviceProperties {
  DeviceKind kind = DeviceKind::Cpu;
  std::string id;    ///< As CROSSWARP_DEVICE takes it: "cpu", "cuda:0".
  std::string model; ///< "NVIDIA H100 80GB HBM3".
  std::string vendor;
  std::uint32_t vendorId = 0; ///< The PCI id, or 0.
  std::string driver;         ///< The driver and its version, or the CPU's instruction set.
  bool isSoftware = false;    ///< A GPU API emulated on the CPU.
  bool unifiedMemory = false; ///< Its memory is the host's RAM.

  std::uint32_t computeUnits = 1;
  std::uint32_t clockMegahertz = 0; ///< 0 if unknown.
  std::uint32_t timerNanoseconds = 1;

  std::uint64_t memoryBytes = 0;
  std::uint64_t maxAllocationBytes = 0;
  std::uint64_t cacheBytes = 0;
  std::uint32_t cacheLineBytes = 64;
  std::uint64_t localBytes = 0; ///< Work-group memory, static and dynamic together.
  std::uint32_t maxArgumentBytes = 4096;
  bool errorCorrection = false;
  bool sharesAddresses = true; ///< Shared memory can have one address for it and for the host.

  std::uint32_t maxGroupSize = 1;
  ir::GroupSize maxGroupShape{1, 1, 1};
  std::uint32_t preferredGroupSize = 256; ///< Aimed at when a launch leaves the choice to us.
  std::uint32_t groupMultiple = 32;       ///< Groups of a multiple of this waste no lane.

  bool hasDouble = true;
  bool hasHalf = true;
  bool hasInt64Atomics = true;
  bool hasFloatDenormals = true;
  bool hasFusedMultiplyAdd = true;

  [[nodiscard]] bool runsOnHost() const { return kind == DeviceKind::Cpu || isSoftware; }

  /// What users see: "cuda:0 (NVIDIA H100 80GB HBM3)".
  [[nodiscard]] std::string name() const { return id + " (" + model + ')'; }
};

/// One allocation in one device's memory. It is destroyed, on any thread, only after all the work
/// that uses it has completed, so it can be reused at once.
class Memory {
public:
  Memory() = default;
  virtual ~Memory() = default;
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  /// What a kernel is given.
  [[nodiscard]] virtual std::uint64_t address() const = 0;

  /// Null unless the host can read and write it coherently, and as fast as its own memory.
  [[nodiscard]] virtual std::byte* hostPointer() const { return nullptr; }
};

/// One variant of one kernel, ready to launch. Its lifetime is like that of Memory.
class LoadedKernel {
public:
  LoadedKernel() = default;
  virtual ~LoadedKernel() = default;
  LoadedKernel(const LoadedKernel&) = delete;
  LoadedKernel& operator=(const LoadedKernel&) = delete;

  /// What the compiler did and why, in lines.
  [[nodiscard]] virtual std::string remarks() const { return {}; }
};

/// Lives until the process ends, and is called from many threads at once. Making one is cheap: only
/// compile, load, allocate and createStream may create the driver's context.
class Device {
public:
  explicit Device(DeviceProperties properties) : properties_(std::move(properties)) {}
  virtual ~Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  [[nodiscard]] const DeviceProperties& properties() const { return properties_; }

  /// Called when a program is built or loaded. Throws ErrorKind::Unsupported, naming what is
  /// missing, if no launch of `kernel` could run. The limits in properties() are already checked.
  virtual void checkSupported(const ir::Program& program, const ir::KernelInfo& kernel) const = 0;

  /// The grid to run in place of a valid `grid`, with the same results. Facts are derived from it.
  /// Throws if the device cannot run a grid so large.
  [[nodiscard]] virtual ir::Grid regroup(const ir::KernelInfo& /*kernel*/,
                                         const ir::Grid& grid) const {
    return grid;
  }

  /// `facts` without those that would not change the code, so that fewer variants are built.
  [[nodiscard]] virtual ir::LaunchFacts usefulFacts(const ir::KernelInfo& kernel,
                                                    ir::LaunchFacts facts) const = 0;

  /// Whether a variant whose facts hold for `launch` would be so much slower than the launch's own
  /// that waiting for the compiler is better. Never true of that one, or of the generic variant.
  [[nodiscard]] virtual bool isFarSlower(const ir::KernelInfo& /*kernel*/,
                                         const ir::LaunchFacts& /*variant*/,
                                         const ir::LaunchFacts& /*launch*/) const {
    return false;
  }

  /// Everything besides its arguments that the result of compile() depends on, for the disk cache.
  [[nodiscard]] virtual std::string compilerKey() const = 0;

  /// One variant, as bytes for the disk cache. They should hold the driver's work too. The variant
  /// must run any valid launch for which `facts` hold. This is called on an ordinary thread, so it
  /// uses ir::runOnCompileThread for LLVM.
  [[nodiscard]] virtual Bytes compile(const ir::Program& program, const ir::KernelInfo& kernel,
                                      const ir::LaunchFacts& facts) = 0;

  /// Loads what compile() gave, perhaps in an earlier process. `kernel` outlives the result.
  /// Records the span "load".
  [[nodiscard]] virtual std::unique_ptr<LoadedKernel>
  load(const ir::KernelInfo& kernel, const ir::LaunchFacts& facts, ByteView compiled) = 0;

  /// `bytes` is from 1 to maxAllocationBytes. Throws ErrorKind::OutOfMemory.
  [[nodiscard]] virtual std::unique_ptr<Memory> allocate(std::uint64_t bytes) = 0;

  /// The same for memory that has a hostPointer(), which should equal its address(). A device whose
  /// allocate() does not always give such memory overrides this.
  [[nodiscard]] virtual std::unique_ptr<Memory> allocateShared(std::uint64_t bytes,
                                                               Sharing /*sharing*/) {
    return allocate(bytes);
  }

  /// True if kernels run on ordinary host memory. Such devices share one copy of each buffer.
  [[nodiscard]] virtual bool usesHostMemory() const { return false; }

  [[nodiscard]] virtual std::unique_ptr<Stream> createStream() = 0;

private:
  DeviceProperties properties_;
};

} // namespace cw::runtime
