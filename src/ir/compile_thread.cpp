#include "ir/compile_thread.hpp"

#include <llvm/Support/ErrorHandling.h>
#include <pthread.h>

#include <csetjmp>
#include <cstring>
#include <exception>
#include <mutex>

namespace cw::ir {
namespace {

struct Job {
  const std::function<void()>* work = nullptr;
  std::exception_ptr error;
  std::jmp_buf escape{};
};

thread_local Job* currentJob = nullptr; // NOLINT(*-non-const-global-variables)

/// LLVM would exit if this returned.
void onFatalError(void* /*data*/, const char* reason, bool /*crashReport*/) {
  if (currentJob)
    abandonCompilation({ErrorKind::Internal, std::string("the compiler failed: ") + reason});
}

void* runJob(void* argument) {
  currentJob = static_cast<Job*>(argument);
  if (setjmp(currentJob->escape) != 0) // NOLINT(*-err52-cpp,*-setjmp-longjmp)
    return nullptr;
  try {
    (*currentJob->work)();
  } catch (...) {
    currentJob->error = std::current_exception();
  }
  return nullptr;
}

} // namespace

bool isOnCompileThread() {
  return currentJob != nullptr;
}

void abandonCompilation(const Error& error) {
  currentJob->error = std::make_exception_ptr(error);
  std::longjmp(currentJob->escape, 1); // NOLINT(*-err52-cpp,*-setjmp-longjmp)
}

void runOnCompileThread(const std::function<void()>& work) {
  if (currentJob) {
    work();
    return;
  }
  static std::once_flag installed;
  std::call_once(installed, [] { llvm::install_fatal_error_handler(onFatalError); });

  Job job{.work = &work};
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kCompileStackBytes);
  pthread_t thread{};
  const int status = pthread_create(&thread, &attributes, runJob, &job);
  pthread_attr_destroy(&attributes);
  if (status != 0)
    throw Error(ErrorKind::OutOfMemory,
                "cannot start the compiler's thread: " + std::generic_category().message(status));
  pthread_join(thread, nullptr);
  if (job.error)
    std::rethrow_exception(job.error);
}

} // namespace cw::ir
