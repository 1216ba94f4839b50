/* The pipeline primitives. A copy is done when its call returns. */
#pragma once

#include "cuda/pipeline"

__CW_D void __pipeline_memcpy_async(void* to, const void* from, size_t bytes, size_t zeros = 0) {
  cuda::__copy(static_cast<unsigned*>(to), from, bytes - zeros, 0, 1);
  for (size_t i = bytes - zeros; i < bytes; ++i)
    static_cast<char*>(to)[i] = 0;
}
__CW_D void __pipeline_commit() {}
__CW_D void __pipeline_wait_prior(size_t) {}
