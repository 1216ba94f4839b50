// A compiled variant, loaded into this process.
#pragma once

#include "ir/launch.hpp"
#include "support/bytes.hpp"

#include <cstdint>
#include <memory>
#include <string>

namespace cw::cpu {

struct Launch {
  ir::Grid grid;
  const std::byte* arguments = nullptr; ///< The argument block; it needs no alignment.
  std::uint64_t dynamicLocalBytes = 0;
};

class Executable {
public:
  /// Loads what cpu::compile gave.
  explicit Executable(ByteView compiled);
  ~Executable();
  Executable(const Executable&) = delete;
  Executable& operator=(const Executable&) = delete;

  /// The work-items in one vector. 1 if scalar code was cheaper, 0 on the reference executor.
  [[nodiscard]] unsigned lanes() const;

  /// Why the vectoriser declined the kernel, or empty.
  [[nodiscard]] const std::string& declined() const;

  /// What the vectoriser did and why, in lines, for a user who is tuning the kernel.
  [[nodiscard]] std::string remarks() const;

  /// What to pass to runGroups for a launch of `grid` on `threads` threads.
  [[nodiscard]] ir::Grid gridFor(const ir::Grid& grid, unsigned threads) const;

  /// Runs the groups [first, last), numbered with the first dimension fastest, on this thread. Many
  /// threads may run parts of one launch. Throws ErrorKind::DeviceFault if the kernel traps.
  void runGroups(const Launch& launch, std::uint64_t first, std::uint64_t last) const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

/// `grid` in groups whose rows are whole, or multiples of `granule`.
ir::Grid regroup(const ir::Grid& grid, unsigned threads, unsigned granule);

/// The grid to run in place of `grid`. A kernel that cannot observe its groups gets ones that suit
/// the vector unit, the caches and `threads` threads; any other keeps its own.
ir::Grid regroup(const ir::KernelInfo& kernel, const ir::Grid& grid, unsigned threads);

} // namespace cw::cpu
