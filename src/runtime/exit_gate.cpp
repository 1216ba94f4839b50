// exit() runs handlers in reverse order, and a driver registers more as it loads its compiler,
// perhaps at that very moment. But first of all it destroys the calling thread's variables, so the
// main thread has one that closes the gate. For another thread's call there is only a handler.
#include "runtime/exit_gate.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <mutex>

namespace cw::runtime {
namespace {

struct Gate {
  std::shared_mutex inDriver;
  std::mutex entrance;         ///< Or threads that take turns could keep exit() waiting.
  std::atomic<pid_t> user = 0; ///< A child of fork() has the locks, but not their holders.
  std::atomic<bool> isClosed = false;
};

Gate& gate() {
  static Gate instance;
  return instance;
}

void close() {
  const pid_t user = gate().user;
  if ((user != 0 && user != ::getpid()) || gate().isClosed.exchange(true))
    return;
  gate().entrance.lock();
  gate().inDriver.lock();
}

void closeAtExit() {
  ::on_exit([](int, void*) { close(); }, nullptr);
}

} // namespace

[[gnu::constructor]] void watchForExit() {
  struct Closer { // NOLINT(*-special-member-functions)
    ~Closer() { close(); }
  };
  if (::gettid() == ::getpid())
    thread_local const Closer kCloser;
}

ExitHold::ExitHold() {
  if (pid_t none = 0; gate().user.compare_exchange_strong(none, ::getpid()))
    closeAtExit();
  const std::scoped_lock turn(gate().entrance);
  lock_ = std::shared_lock(gate().inDriver);
}

ExitHold::~ExitHold() {
  static std::once_flag afterFirst;
  std::call_once(afterFirst, closeAtExit); // The driver has now registered its compiler's.
}

} // namespace cw::runtime
