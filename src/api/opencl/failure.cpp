#include "api/opencl/failure.hpp"

#include "runtime/launch_shape.hpp"
#include "support/error.hpp"

#include <cstdio>
#include <new>

namespace cw::opencl {
namespace {

/// A code alone would hide these causes, and the caller cannot have foreseen them.
cl_int explained(const std::exception& error, cl_int code) {
  explain(error);
  return code;
}

cl_int codeOf(const runtime::LaunchError& error) {
  using enum runtime::LaunchError::Reason;
  switch (error.reason()) {
  case WrongDevice:
    return CL_INVALID_PROGRAM_EXECUTABLE;
  case MissingArgument:
    return CL_INVALID_KERNEL_ARGS;
  case Dimensions:
    return CL_INVALID_WORK_DIMENSION;
  case GridSize:
    return CL_INVALID_GLOBAL_WORK_SIZE;
  case GridOffset:
    return CL_INVALID_GLOBAL_OFFSET;
  case GroupShape:
    return CL_INVALID_WORK_ITEM_SIZE;
  case GroupSize:
    return CL_INVALID_WORK_GROUP_SIZE;
  case LocalMemory:
    break;
  }
  return CL_OUT_OF_RESOURCES;
}

cl_int codeOf(const Error& error) {
  switch (error.kind()) {
  case ErrorKind::InvalidArgument:
    return CL_INVALID_VALUE;
  case ErrorKind::InvalidSource:
    return explained(error, CL_INVALID_PROGRAM_EXECUTABLE);
  case ErrorKind::InvalidBinary:
    return CL_INVALID_BINARY;
  case ErrorKind::OutOfMemory:
    return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  case ErrorKind::Unsupported:
    return explained(error, CL_INVALID_OPERATION);
  case ErrorKind::DeviceFault:
  case ErrorKind::Io:
  case ErrorKind::Internal:
    break;
  }
  return explained(error, CL_OUT_OF_RESOURCES);
}

} // namespace

void fail(cl_int code) {
  throw Failure(code);
}

void explain(const std::exception& error) {
  std::fprintf(stderr, "crosswarp: %s\n", error.what());
}

cl_int codeOf(const std::exception_ptr& thrown) noexcept {
  try {
    std::rethrow_exception(thrown);
  } catch (const Failure& failure) {
    return failure.code;
  } catch (const runtime::LaunchError& error) {
    return codeOf(error);
  } catch (const Error& error) {
    return codeOf(error);
  } catch (const std::bad_alloc&) {
    return CL_OUT_OF_HOST_MEMORY;
  } catch (const std::exception& error) {
    return explained(error, CL_OUT_OF_RESOURCES);
  } catch (...) {
    return CL_OUT_OF_RESOURCES;
  }
}

} // namespace cw::opencl
