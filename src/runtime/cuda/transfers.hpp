// Submits copies and fills.
#pragma once

#include "runtime/cuda/pool.hpp"
#include "runtime/cuda/progress.hpp"

namespace cw::runtime::cuda {

/// Host memory passes through `pinned` in pieces. This blocks only while the stream already holds
/// its limit of them, or if an earlier copy has still to write the host memory that this one reads.
void submitCopy(const CopyWork& copy, Ticket ticket, Progress& progress, Pool& pinned);

void submitFill(const FillWork& fill, const Progress& progress);

} // namespace cw::runtime::cuda
