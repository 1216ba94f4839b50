// How a call fails: it throws, and entry.hpp turns what was thrown into the specification's code.
#pragma once

#include <CL/cl_icd.h>

#include <exception>

namespace cw::opencl {

/// A failure whose code the specification names.
struct Failure : std::exception {
  explicit Failure(cl_int code) : code(code) {}

  cl_int code;
};

[[noreturn]] void fail(cl_int code);

inline void require(bool condition, cl_int code) {
  if (!condition) [[unlikely]]
    fail(code);
}

/// Writes the message to standard error.
void explain(const std::exception& error);

/// The code for an exception of this layer, the core or the standard library.
cl_int codeOf(const std::exception_ptr& thrown) noexcept;

template <typename Work>
cl_int statusOf(const Work& work) noexcept {
  try {
    work();
    return CL_SUCCESS;
  } catch (...) {
    return codeOf(std::current_exception());
  }
}

} // namespace cw::opencl
