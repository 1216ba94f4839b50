/* Copies that a group makes together. Each thread's part is done when the call returns. */
#pragma once

#include "../cooperative_groups.h"
#include "../crosswarp/async_copy.h"

/* clang-format off */
namespace cooperative_groups {

template <class Group, class T, class Size>
__CW_D void memcpy_async(const Group& group, T* to, const T* from, Size bytes) {
  cuda::__copy(to, from, bytes, group.thread_rank(), group.size());
}
template <class Group, class T>
__CW_D void memcpy_async(const Group& group, T* to, size_t toCount, const T* from, size_t count) {
  memcpy_async(group, to, from, min(toCount, count) * sizeof(T));
}
template <class Group> __CW_D void wait(const Group& group) { group.sync(); }
template <unsigned Stages, class Group> __CW_D void wait_prior(const Group& group) { group.sync(); }

} // namespace cooperative_groups
/* clang-format on */
