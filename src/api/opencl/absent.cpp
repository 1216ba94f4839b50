// The calls of optional features and extensions that we do not have. Each checks its first handle
// and gives the error that the specification sets for a platform without the feature.
#include "api/opencl/buffer.hpp"
#include "api/opencl/entry.hpp"
#include "api/opencl/program.hpp"
#include "api/opencl/queue.hpp"

namespace cw::opencl {
namespace {

void check(cl_device_id device) {
  Device::from(device);
}
void check(cl_context context) {
  Context::from(context);
}
void check(cl_command_queue queue) {
  Queue::from(queue);
}
void check(cl_program program) {
  Program::from(program);
}
void check(cl_mem buffer) {
  Buffer::from(buffer);
}
void check(const void* /*other*/) {}

/// Fits any slot of the table.
template <cl_int kCode>
struct Refusal {
  template <typename Result, typename First, typename... Rest>
  static Result CL_API_CALL refuse(First first, [[maybe_unused]] Rest... rest) noexcept {
    const cl_int invalid = statusOf([&] { check(first); });
    const cl_int status = invalid == CL_SUCCESS ? kCode : invalid;
    if constexpr (std::is_pointer_v<Result>) {
      if (cl_int* code = std::get<sizeof...(Rest) - 1>(std::tuple{rest...}))
        *code = status;
      return nullptr;
    } else {
      return status;
    }
  }

  template <typename Result, typename... Arguments>
  using Pointer = Result(CL_API_CALL*)(Arguments...);

  template <typename Result, typename First, typename... Rest>
  constexpr operator Pointer<Result, First, Rest...>() const {
    return refuse<Result, First, Rest...>;
  }
};

template <cl_int kCode, typename... Slots>
void refuseWith(Slots&... slots) {
  ((slots = Refusal<kCode>{}), ...);
}

/// No context, and so no object, can have been made for sharing with OpenGL or EGL.
void addGraphicsSharingCalls(cl_icd_dispatch& t) {
  refuseWith<CL_INVALID_CONTEXT>(t.clCreateFromGLBuffer, t.clCreateFromGLTexture,
                                 t.clCreateFromGLTexture2D, t.clCreateFromGLTexture3D,
                                 t.clCreateFromGLRenderbuffer, t.clCreateEventFromGLsyncKHR,
                                 t.clEnqueueAcquireGLObjects, t.clEnqueueReleaseGLObjects);
  refuseWith<CL_INVALID_GL_OBJECT>(t.clGetGLObjectInfo, t.clGetGLTextureInfo);
  refuseWith<CL_INVALID_OPERATION>(t.clGetGLContextInfoKHR, t.clCreateFromEGLImageKHR,
                                   t.clEnqueueAcquireEGLObjectsKHR, t.clEnqueueReleaseEGLObjectsKHR,
                                   t.clCreateEventFromEGLSyncKHR);
}

} // namespace

// The Direct3D slots stay empty: outside Windows they have no function type and no caller.
void addAbsentCalls(cl_icd_dispatch& t) {
  addGraphicsSharingCalls(t);
  refuseWith<CL_INVALID_OPERATION>(t.clCreatePipe, t.clSetDefaultDeviceCommandQueue,
                                   t.clEnqueueNativeKernel, t.clSetProgramReleaseCallback);
  refuseWith<CL_INVALID_MEM_OBJECT>(t.clGetPipeInfo);
  refuseWith<CL_INVALID_VALUE>(t.clCreateSubDevicesEXT);
}

} // namespace cw::opencl
