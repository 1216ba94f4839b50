// One GPU's context. It is the primary one, which any other user of CUDA in the process shares.
#pragma once

#include "runtime/cuda/driver.hpp"

#include <mutex>

namespace cw::runtime::cuda {

class Context {
public:
  Context(const Driver& driver, int device);

  const Driver& driver; // NOLINT(*-non-private-member-variables-in-classes)

  /// Makes a context the thread's current one, as nearly every call of the driver needs. Another
  /// that was current is so again afterwards.
  class Scope {
  public:
    explicit Scope(const Context& context);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

  private:
    const Context& context_;
    ContextHandle previous_ = nullptr;
  };

  /// When a timed event completed, on the clock of trace::now(). Needs a Scope.
  [[nodiscard]] std::int64_t timeOf(EventHandle event);

  [[nodiscard]] std::int64_t nanosecondsBetween(EventHandle start, EventHandle end) const;

private:
  ContextHandle handle_ = nullptr;

  // An event whose time is known on both clocks, on a stream that is otherwise idle.
  std::mutex clockMutex_;
  StreamHandle clockStream_ = nullptr;
  EventHandle anchor_ = nullptr;
  std::int64_t anchorTime_ = 0;
};

} // namespace cw::runtime::cuda
