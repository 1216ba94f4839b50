// The little of OpenCL that the benchmark needs. Failures throw std::runtime_error.
#pragma once

#include <CL/cl.h>

#include <memory>
#include <string>
#include <type_traits>

namespace cw::bench {

void require(cl_int status, const char* call);

template <auto Release>
struct Releaser {
  void operator()(auto handle) const { Release(handle); }
};

template <class Handle, auto Release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Release>>;

using Memory = Owned<cl_mem, clReleaseMemObject>;
using Program = Owned<cl_program, clReleaseProgram>;
using Kernel = Owned<cl_kernel, clReleaseKernel>;

/// The first device of the first platform, with an in-order queue.
class Session {
public:
  Session();

  /// The platform's name, the device's name and the driver's version, parted by tabs.
  [[nodiscard]] std::string describe() const;

  [[nodiscard]] cl_command_queue queue() const { return queue_.get(); }
  [[nodiscard]] Program build(const std::string& source) const;
  /// `contents` may be null.
  [[nodiscard]] Memory allocate(std::size_t bytes, const void* contents) const;

private:
  cl_platform_id platform_ = nullptr;
  cl_device_id device_ = nullptr;
  Owned<cl_context, clReleaseContext> context_;
  Owned<cl_command_queue, clReleaseCommandQueue> queue_;
};

Kernel createKernel(const Program& program, const std::string& name);

/// The text of kernels/NAME.cl, found relative to this program.
std::string kernelSource(const std::string& name);

} // namespace cw::bench
