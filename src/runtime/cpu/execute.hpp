// Runs one piece of work on the host's cores.
#pragma once

#include "backend/cpu/executable.hpp"
#include "runtime/stream.hpp"

#include <atomic>
#include <functional>

namespace cw::runtime {

struct CpuKernel final : LoadedKernel {
  explicit CpuKernel(ByteView compiled) : executable(compiled) {}

  [[nodiscard]] std::string remarks() const override { return executable.remarks(); }

  cpu::Executable executable;
  mutable std::atomic<double> nanosecondsPerItem = 0; ///< In the last launch; 0 before the first.
  /// Under the checker, is given each launch and what runs one of its groups.
  std::function<void(const ir::Grid&, const std::function<void(std::uint64_t)>&)> supervise;
};

/// About how long `work` would take on one core. Infinite for a variant that has never run.
double expectedNanoseconds(const Work& work);

/// Returns when `work` is complete, with its times and its error set.
void execute(Work& work) noexcept;

} // namespace cw::runtime
