// What the commands on buffers and those on images share.
#pragma once

#include "api/opencl/buffer.hpp"
#include "api/opencl/command.hpp"

namespace cw::opencl {

/// Throws CL_INVALID_VALUE for null.
runtime::Place hostPlace(const void* pointer);

void copy(Queue& queue, cl_command_type type, const runtime::Place& from, const runtime::Place& to,
          const runtime::Extent& extent, bool blocking, const Ordering& ordering);

runtime::MapAccess mapAccess(cl_map_flags flags);
/// The same, if `buffer` allows it.
runtime::MapAccess mapAccess(const Buffer& buffer, cl_map_flags flags);

/// Throws CL_INVALID_MEM_OBJECT for an image.
const runtime::Buffer& coreOf(const Queue& queue, const Buffer& buffer);

} // namespace cw::opencl
