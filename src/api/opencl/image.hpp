#pragma once

#include "api/opencl/failure.hpp"
#include "runtime/image.hpp"

namespace cw::opencl {

inline constexpr std::size_t kMaxImageWidth = 16384; ///< And height, but for 3D.
inline constexpr std::size_t kMaxImageDepth = 2048;  ///< Each size in 3D, and the number of layers.
inline constexpr std::size_t kMaxBufferImageWidth = std::size_t{1} << 27;

/// What a memory object has besides its bytes, if it is an image.
struct Image {
  cl_mem_object_type type;
  cl_image_format format;
  runtime::Image core;

  [[nodiscard]] const runtime::ImageLevel& level() const { return core.levels().front(); }
  [[nodiscard]] std::size_t texelBytes() const { return core.format().texelBytes(); }

  [[nodiscard]] bool hasSlices() const {
    return type == CL_MEM_OBJECT_IMAGE3D || type == CL_MEM_OBJECT_IMAGE1D_ARRAY ||
           type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  }
};

} // namespace cw::opencl
