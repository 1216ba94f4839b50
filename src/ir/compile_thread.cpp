#include "ir/compile_thread.hpp"

#include "support/error.hpp"

#include <llvm/Support/ErrorHandling.h>
#include <pthread.h>

#include <csetjmp>
#include <cstring>
#include <exception>
#include <mutex>

namespace cw::ir {
namespace {

/// Address space only: pages are committed as they are touched.
constexpr std::size_t kStackBytes = std::size_t{1} << 30;

struct Job {
  const std::function<void()>* work = nullptr;
  std::exception_ptr error;
  std::jmp_buf escape{};
};

thread_local Job* currentJob = nullptr; // NOLINT(*-non-const-global-variables)

/// LLVM is built without exceptions and would exit if this returned. What the compilation had
/// allocated is leaked.
void onFatalError(void* /*data*/, const char* reason, bool /*crashReport*/) {
  if (!currentJob)
    return;
  currentJob->error = std::make_exception_ptr(
      Error(ErrorKind::Internal, std::string("the compiler failed: ") + reason));
  std::longjmp(currentJob->escape, 1); // NOLINT(*-err52-cpp,*-setjmp-longjmp)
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
  pthread_attr_setstacksize(&attributes, kStackBytes);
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
