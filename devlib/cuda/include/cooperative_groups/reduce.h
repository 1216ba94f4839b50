/* Reductions and scans over tiles and coalesced groups. */
#pragma once

#include "../cooperative_groups.h"

#ifdef __CUDA__
/* clang-format off */
namespace cooperative_groups {

#define __CW_COMBINER(name, result)                                                                \
  template <class T> struct name { __CW_D T operator()(T a, T b) const { return result; } };
__CW_COMBINER(plus, a + b) __CW_COMBINER(less, b < a ? b : a) __CW_COMBINER(greater, a < b ? b : a)
__CW_COMBINER(bit_and, a & b) __CW_COMBINER(bit_or, a | b) __CW_COMBINER(bit_xor, a ^ b)

template <bool IsTile, class T, class Combine = plus<T>>
__CW_D T inclusive_scan(const __warp_group<IsTile>& group, T value, Combine combine = {}) {
  for (unsigned step = 1; step < group.size(); step *= 2) {
    const T earlier = group.shfl_up(value, step);
    if (group.thread_rank() >= step) value = combine(earlier, value);
  }
  return value;
}

template <unsigned Size, class T, class Combine = plus<T>>
__CW_D T inclusive_scan(const __tile<Size, true>& tile, T value, Combine combine = {}) {
  value = inclusive_scan(__tile<32>(0, 1), value, combine);
  return tile.__exchange(value, 31, [&](T* warps) {
    for (unsigned warp = tile.thread_rank() / 32; warp-- > 0;) value = combine(warps[warp], value);
    return value;
  });
}

template <bool IsTile, class T, class Combine = plus<T>>
__CW_D T exclusive_scan(const __warp_group<IsTile>& group, T value, Combine combine = {}) {
  value = group.shfl_up(inclusive_scan(group, value, combine), 1);
  return group.thread_rank() == 0 ? T() : value;
}

template <unsigned Size, class T, class Combine = plus<T>>
__CW_D T exclusive_scan(const __tile<Size, true>& tile, T value, Combine combine = {}) {
  value = inclusive_scan(tile, value, combine);
  const T earlier = __tile<32>(0, 1).shfl_up(value, 1);
  const unsigned rank = tile.thread_rank();
  return tile.__exchange(value, 31, [&](T* warps) {
    return rank == 0 ? T() : rank % 32 == 0 ? warps[rank / 32 - 1] : earlier;
  });
}

template <class Group, class T, class Combine>
__CW_D T reduce(const Group& group, T value, Combine combine) {
  return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
}

template <unsigned Size, class Parent, class T, class Combine, class = char[Size <= 32 ? 1 : -1]>
__CW_D T reduce(const thread_block_tile<Size, Parent>& tile, T value, Combine combine) {
#pragma unroll
  for (unsigned step = Size / 2; step != 0; step /= 2)
    value = combine(value, tile.shfl_xor(value, step));
  return value;
}

} // namespace cooperative_groups
/* clang-format on */
#endif
