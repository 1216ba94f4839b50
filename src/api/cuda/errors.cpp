#include "api/cuda/context.hpp"

#include <fmt/format.h>

#include <utility>

namespace cw::cudart {
namespace {

thread_local cudaError_t lastError = cudaSuccess;

cudaError_t codeOf(const Error& error) {
  switch (error.kind()) {
  case ErrorKind::InvalidArgument:
    return cudaErrorInvalidValue;
  case ErrorKind::InvalidSource:
  case ErrorKind::InvalidBinary:
    return cudaErrorInvalidKernelImage;
  case ErrorKind::Unsupported:
    return cudaErrorNotSupported;
  case ErrorKind::OutOfMemory:
    return cudaErrorMemoryAllocation;
  case ErrorKind::DeviceFault:
    return cudaErrorLaunchFailure;
  default:
    return cudaErrorUnknown;
  }
}

Failure currentFailure() {
  try {
    throw;
  } catch (const Failure& failure) {
    return failure;
  } catch (const Error& error) {
    const cudaError_t code = codeOf(error);
    const bool isPlain = code == cudaErrorInvalidValue || code == cudaErrorMemoryAllocation;
    return {code, isPlain ? "" : error.what()};
  } catch (const std::bad_alloc&) {
    return {cudaErrorMemoryAllocation};
  } catch (const std::exception& error) {
    return {cudaErrorUnknown, error.what()};
  }
}

} // namespace

std::mutex& apiMutex() {
  static std::mutex mutex;
  return mutex;
}

cudaError_t recordFailure() noexcept {
  // NOLINTNEXTLINE(*-exception-at-new): it must outlive static destructors.
  static auto& lastExplanation = *new std::string; // A loop of launches would repeat it.
  const auto [code, explanation] = currentFailure();
  if (!explanation.empty() && std::exchange(lastExplanation, explanation) != explanation)
    std::fprintf(stderr, "crosswarp: %s\n", explanation.c_str());
  if (code != cudaErrorNotReady)
    lastError = code;
  return code;
}

} // namespace cw::cudart

using namespace cw::cudart;

cudaError_t cudaPeekAtLastError() {
  const std::scoped_lock lock(apiMutex());
  return lastError != cudaSuccess ? lastError : stickyError();
}

cudaError_t cudaGetLastError() {
  const cudaError_t error = cudaPeekAtLastError();
  lastError = cudaSuccess;
  return error;
}

const char* cudaGetErrorName(cudaError_t error) {
  switch (error) {
#define __CW_ERROR(name, value, message) /* NOLINT(*-identifier-naming) */                         \
  case name:                                                                                       \
    return #name;
#include <crosswarp/errors.def>
  default:
    return "unrecognized error code";
  }
}

const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
#define __CW_ERROR(name, value, message) /* NOLINT(*-identifier-naming) */                         \
  case name:                                                                                       \
    return message;
#include <crosswarp/errors.def>
  default:
    return "unrecognized error code";
  }
}
