#include "runtime/background_thread.hpp"

#include "support/error.hpp"

#include <pthread.h>

#include <cfenv>
#include <csignal>
#include <memory>
#include <system_error>

namespace cw::runtime {
namespace {

struct Start {
  const char* name;
  std::function<void()> body;
};

void* run(void* argument) {
  const std::unique_ptr<Start> start(static_cast<Start*>(argument));
  pthread_setname_np(pthread_self(), start->name);
  std::fesetenv(FE_DFL_ENV);
  start->body();
  return nullptr;
}

} // namespace

void startBackgroundThread(const char* name, std::function<void()> body, std::size_t stackBytes) {
  // A thread's own faults must still reach the host's handlers, and profilers sample by signal.
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGSYS, SIGPROF})
    sigdelset(&blocked, signal);

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stackBytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setsigmask_np(&attributes, &blocked);
  auto* start = new Start{name, std::move(body)};
  pthread_t thread{};
  const int status = pthread_create(&thread, &attributes, run, start);
  pthread_attr_destroy(&attributes);
  if (status != 0) {
    delete start;
    throw Error(ErrorKind::OutOfMemory,
                "cannot start a thread: " + std::generic_category().message(status));
  }
}

} // namespace cw::runtime
