// The host's side of the ptx::Log that the launches of one stream share.
#pragma once

#include "runtime/cuda/pool.hpp"
#include "runtime/stream.hpp"

namespace cw::ptx {
struct Log;
}

namespace cw::runtime::cuda {

class LogReader {
public:
  explicit LogReader(Pool& pinned);

  [[nodiscard]] Address address() const { return memory_->address(); }

  /// Whether any kernel has printed. Others may then be expected to, and need the whole log.
  [[nodiscard]] bool hasHeldText() const;

  /// Only while no launch that uses the log is unfinished.
  void clear();

  /// Prints what the launches up to `last` wrote. They have ended.
  void print(Ticket last);

  [[nodiscard]] bool trapped(Ticket launch) const;

private:
  std::unique_ptr<Memory> memory_;
  ptx::Log& log_;
  std::uint64_t read_ = 0;
  bool wasCleared_ = false;
};

} // namespace cw::runtime::cuda
