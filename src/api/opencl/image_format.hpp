#pragma once

#include "api/opencl/failure.hpp"
#include "ir/image_format.hpp"

#include <vector>

namespace cw::opencl {

/// Throws CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, or CL_IMAGE_FORMAT_NOT_SUPPORTED for a valid format.
ir::ImageFormat coreFormat(const cl_image_format* format, cl_mem_object_type type,
                           cl_mem_flags flags);

std::vector<cl_image_format> supportedFormats(cl_mem_object_type type, cl_mem_flags flags);

} // namespace cw::opencl
