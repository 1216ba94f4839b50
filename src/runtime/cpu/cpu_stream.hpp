#pragma once

#include "runtime/stream.hpp"

namespace cw::runtime {

std::unique_ptr<Stream> makeCpuStream();

} // namespace cw::runtime
