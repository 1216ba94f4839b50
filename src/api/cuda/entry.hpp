// The boundary of every call: one lock, and exceptions turned into codes.
#pragma once

#include <cuda_runtime_api.h>

#include <mutex>
#include <string>

namespace cw::cudart {

/// `explanation` goes to standard error, where a code alone would leave the user guessing.
struct Failure {
  cudaError_t code;
  std::string explanation;
};

inline void require(bool holds, cudaError_t code = cudaErrorInvalidValue) {
  if (!holds)
    throw Failure{code};
}

/// What a caller's pointer points to. It must not be null.
template <class T>
T& at(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

/// For an answer that the caller need not ask for.
template <class T, class Value>
void give(T* answer, Value value) {
  if (answer)
    *answer = value;
}

/// Guards all of the runtime's state. Nothing waits for a device while it holds this.
std::mutex& apiMutex();

/// Lets other threads call the runtime meanwhile.
class Unlocked {
public:
  Unlocked() { apiMutex().unlock(); }
  ~Unlocked() { apiMutex().lock(); }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
};

/// The code for the exception that is being handled, which becomes this thread's last error.
cudaError_t recordFailure() noexcept;

template <class Body>
cudaError_t guarded(const Body& body) noexcept {
  const std::scoped_lock lock(apiMutex());
  try {
    body();
    return cudaSuccess;
  } catch (...) {
    return recordFailure();
  }
}

} // namespace cw::cudart
