#include "runtime/cpu/signal.hpp"

#include "support/relax.hpp"
#include "support/trace.hpp"

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace cw::runtime {
namespace {

/// After this long, a spinning thread offers its core to any other that is ready.
constexpr std::int64_t kSelfishNanoseconds = 10'000;

} // namespace

void Signal::wait(std::uint32_t seen, std::int64_t spinNanoseconds) {
  const std::int64_t start = trace::now();
  for (std::int64_t spun = 0; spun < spinNanoseconds; spun = trace::now() - start) {
    if (count_ != seen)
      return;
    if (spun < kSelfishNanoseconds)
      relax();
    else
      ::sched_yield();
  }
  ++sleepers_;
  ::syscall(SYS_futex, &count_, FUTEX_WAIT_PRIVATE, seen, nullptr);
  --sleepers_;
}

void Signal::wake(int sleepers) {
  if (sleepers_ != 0)
    ::syscall(SYS_futex, &count_, FUTEX_WAKE_PRIVATE, sleepers);
}

} // namespace cw::runtime
