#pragma once

#include "runtime/cuda/driver.hpp"
#include "runtime/drivers.hpp"

namespace cw::runtime::cuda {

/// findCudaDevices() for the driver whose symbols `lookup` gives.
FoundDevices findDevices(const Driver::Lookup& lookup);

} // namespace cw::runtime::cuda
