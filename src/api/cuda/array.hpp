// An array is device memory with a format, whose rows are tightly packed.
#pragma once

#include "api/cuda/context.hpp"

namespace cw::cudart {

struct Array {
  cudaChannelFormatDesc format;
  cudaExtent extent; ///< As it was asked for, so an unused dimension is 0.
  unsigned flags;
  cudaPitchedPtr memory;
};

const Array& arrayOf(cudaArray_const_t handle);

/// Throws unless `format` has 1, 2 or 4 equal channels of a size that its kind can have.
std::size_t texelBytes(const cudaChannelFormatDesc& format);

/// `copy` with its arrays as pitched memory, and so with all its widths in bytes.
cudaMemcpy3DParms withoutArrays(cudaMemcpy3DParms copy);

} // namespace cw::cudart
