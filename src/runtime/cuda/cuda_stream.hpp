#pragma once

#include "runtime/cuda/gpu.hpp"
#include "runtime/stream.hpp"

namespace cw::runtime::cuda {

std::unique_ptr<Stream> makeStream(Gpu& gpu);

} // namespace cw::runtime::cuda
