// The part of NVIDIA's driver API that we use, declared here so that no toolkit is needed.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace cw::runtime::cuda {

/// The host and the GPUs share one address space, so this also holds pinned host memory.
using Address = std::uint64_t;

inline std::byte* hostPointer(Address pinned) {
  return reinterpret_cast<std::byte*>(pinned); // NOLINT(*-int-to-ptr)
}

using ContextHandle = struct OpaqueContext*;
using EventHandle = struct OpaqueEvent*;
using ExecutableHandle = struct OpaqueExecutable*; ///< A graph that can be launched.
using FunctionHandle = struct OpaqueFunction*;
using GraphHandle = struct OpaqueGraph*;
using LinkHandle = struct OpaqueLink*;
using ModuleHandle = struct OpaqueModule*;
using NodeHandle = struct OpaqueNode*;
using StreamHandle = struct OpaqueStream*;

// NOLINTBEGIN(performance-enum-size): they are C's enumerations.
enum class Result {
  Success = 0,
  OutOfMemory = 2,
  InvalidPtx = 218,
  NotReady = 600,
  IllegalAddress = 700,
  LaunchOutOfResources = 701,
  LaunchTimeout = 702,
  StackError = 714,
  LaunchFailed = 719,
};

enum class DeviceAttribute {
  ClockKilohertz = 13,
  Multiprocessors = 16,
  Integrated = 18,
  ErrorCorrection = 32,
  CacheBytes = 38,
  CapabilityMajor = 75,
  CapabilityMinor = 76,
  MostSharedBytes = 97,
};

enum class FunctionAttribute { MostThreads = 0, StaticSharedBytes = 1, MostDynamicSharedBytes = 8 };
enum class Limit { StackBytes = 0 };
enum class JitOption { ErrorLog = 5, ErrorLogBytes = 6 };
enum class JitInput { Ptx = 1 };
enum class MemoryType { Unified = 4 };
// NOLINTEND(performance-enum-size)

inline constexpr unsigned kNonBlockingStream = 1;
inline constexpr unsigned kUntimedEvent = 2;
inline constexpr unsigned kAttachGlobal = 1;

struct Copy2D {
  struct Side {
    std::size_t x = 0;
    std::size_t y = 0;
    MemoryType type = MemoryType::Unified;
    const void* host = nullptr;
    Address address = 0;
    void* array = nullptr;
    std::size_t pitch = 0;
  };

  Side from;
  Side to;
  std::size_t width = 0;
  std::size_t height = 0;
};

/// CUDA_KERNEL_NODE_PARAMS_v2.
struct KernelCall {
  FunctionHandle function = nullptr;
  std::array<unsigned, 3> blocks{};
  std::array<unsigned, 3> threads{};
  unsigned sharedBytes = 0;
  void** parameters = nullptr;
  void** extra = nullptr;
  void* kernel = nullptr;
  ContextHandle context = nullptr;
};

struct Driver {
  /// Gives the address of a symbol, or null.
  using Lookup = std::function<void*(const char*)>;

  /// Starts the driver. Throws if it is too old or finds no GPU.
  explicit Driver(const Lookup& lookup);

  /// Throws unless `result` is success. `action` completes "cannot": "copy memory".
  void check(Result result, std::string_view action) const {
    if (result != Result::Success)
      fail(result, action);
  }
  [[noreturn]] void fail(Result result, std::string_view action) const;

  std::string version; ///< Of the CUDA that it supports: "13.0".

  // NOLINTNEXTLINE(bugprone-macro-parentheses)
#define CW_DRIVER_CALL(member, symbol, parameters) Result(*member) parameters = nullptr;
#include "runtime/cuda/driver.def"
};

} // namespace cw::runtime::cuda
