#pragma once

#include "runtime/stream.hpp"
#include "runtime/vulkan/heap.hpp"

namespace cw::runtime::vulkan {

std::unique_ptr<Stream> makeStream(Context& context, Heap& staging);

} // namespace cw::runtime::vulkan
