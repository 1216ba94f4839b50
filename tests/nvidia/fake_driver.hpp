// Stands in for NVIDIA's driver. Its memory is the host's, its kernels do nothing, and a stream
// runs only as far as it is waited for, so that whatever forgets to wait gets a wrong result.
#pragma once

#include "runtime/cuda/cuda_device.hpp"

#include <map>

namespace cw::test {

struct FakeDriver {
  int version = 12040;
  std::vector<int> capabilities{90}; ///< Of each GPU.
  std::string missingSymbol;
  runtime::cuda::Result initResult{};
  runtime::cuda::Result graphResult{}; ///< Of instantiating one.
  std::uint64_t memoryBytes = std::uint64_t{256} << 20;
  int mostThreads = 1024; ///< That any kernel has registers for.
  /// What the next kernel to run ends with. Every later wait then gives the same.
  runtime::cuda::Result kernelResult{};

  std::map<std::string, int> calls;
  std::map<runtime::cuda::Address, std::uint64_t> deviceBlocks;
  std::uint64_t pinnedBytes = 0;
  std::vector<std::array<unsigned, 7>> launches; ///< Groups, their size and work-group memory.
  runtime::cuda::Result fault{};
  std::string code; ///< The PTX that it was last given.

  /// What another library has put on the default stream.
  std::vector<std::function<void()>> neighboursWork;

  [[nodiscard]] int count(const std::string& symbol);

  /// Makes this the driver that is called from now on. The devices live until the process ends.
  runtime::FoundDevices& findDevices();
};

FakeDriver& newFakeDriver();

/// The real ones that are visible.
std::vector<runtime::Device*> cudaDevices();

} // namespace cw::test
