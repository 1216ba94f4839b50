/* Cooperative groups: the block, the grid, tiles of the block and the active threads of a warp. */
#pragma once

#include "cuda_runtime.h"

#ifdef __CUDA__
/* The state of the grid's barrier, which is null unless the launch is cooperative. */
extern "C" __device__ unsigned* __cw_grid_barrier();

/* clang-format off */
namespace cooperative_groups {

template <unsigned MaxBlockSize = 1024> struct block_tile_memory {};

/* Any group that lies within a block, where its type is not known. */
class thread_group {
public:
  __CW_D thread_group(unsigned rank, unsigned size, unsigned mask, unsigned* counter = nullptr)
      : rank_(rank), size_(size), mask_(mask), counter_(counter) {}
  __CW_D unsigned thread_rank() const { return rank_; }
  __CW_D unsigned num_threads() const { return size_; }
  __CW_D unsigned size() const { return size_; }
  __CW_D unsigned __mask() const { return mask_; }
  __CW_D void sync() const {
    if (counter_) __sync_warps();
    else if (mask_) __syncwarp(mask_);
    else __syncthreads();
  }

protected:
  __CW_D void __sync_warps() const {
    const unsigned warps = size_ / 32;
    __threadfence_block();
    __syncwarp();
    const bool leads = __cw_lane() == 0;
    const unsigned phase = leads ? atomicAdd_block(counter_, 1u) / warps : 0;
    while (__any_sync(~0u, leads && atomicAdd_block(counter_, 0u) / warps == phase)) {}
    __syncwarp();
    __threadfence_block();
  }

  unsigned rank_, size_;
  unsigned mask_;     /* 0 for the block. */
  unsigned* counter_; /* Of arrivals, for a tile of several warps. */
};

class thread_block : public thread_group {
public:
  __CW_D thread_block() : thread_group(__cw_rank(), __cw_block_size(), 0) {}
  static __CW_D void sync() { __syncthreads(); }
  static __CW_D unsigned thread_rank() { return __cw_rank(); }
  static __CW_D unsigned num_threads() { return __cw_block_size(); }
  static __CW_D unsigned size() { return __cw_block_size(); }
  static __CW_D dim3 group_index() { return blockIdx; }
  static __CW_D dim3 thread_index() { return threadIdx; }
  static __CW_D dim3 dim_threads() { return blockDim; }
  static __CW_D dim3 group_dim() { return blockDim; }
};

class grid_group {
  typedef unsigned long long Count;

public:
  static __CW_D bool is_valid() { return __cw_grid_barrier() != nullptr; }
  static __CW_D Count num_blocks() { return Count(gridDim.x) * gridDim.y * gridDim.z; }
  static __CW_D Count block_rank() {
    return (Count(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  static __CW_D Count thread_rank() { return block_rank() * __cw_block_size() + __cw_rank(); }
  static __CW_D Count num_threads() { return num_blocks() * __cw_block_size(); }
  static __CW_D Count size() { return num_threads(); }
  static __CW_D dim3 dim_blocks() { return gridDim; }
  static __CW_D dim3 group_dim() { return gridDim; }
  static __CW_D dim3 block_index() { return blockIdx; }

  /* The blocks' arrivals add up to 2^31, so each barrier flips the counter's top bit. The whole
     block waits in step, which lets the CPU vectorise the kernel. */
  static __CW_D void sync() {
    unsigned* counter = __cw_grid_barrier();
    if (!counter) {
      if (__cw_rank() == 0) printf("error: a grid can synchronise only in a cooperative launch\n");
      __trap();
    }
    const bool leads = __cw_rank() == 0;
    unsigned before = 0;
    __syncthreads();
    if (leads) {
      __threadfence();
      before = atomicAdd(counter, block_rank() == 0 ? 0x80000001u - unsigned(num_blocks()) : 1u);
    }
    while (__syncthreads_or(leads && (before ^ *(volatile unsigned*)counter) >> 31 == 0)) {}
    __threadfence();
  }
};

/* Some of the threads of one warp. A tile's are consecutive. */
template <bool IsTile>
class __warp_group : public thread_group {
public:
  __CW_D __warp_group(unsigned mask, unsigned size, unsigned metaRank, unsigned metaSize)
      : thread_group(IsTile ? __cw_lane() % size : __popc(mask & ((1u << __cw_lane()) - 1)), size,
                     mask), metaRank_(metaRank), metaSize_(metaSize) {}
  __CW_D void sync() const { __syncwarp(mask_); }
  __CW_D unsigned meta_group_rank() const { return metaRank_; }
  __CW_D unsigned meta_group_size() const { return metaSize_; }

  template <class T> __CW_D T shfl(T value, unsigned rank) const {
    return __cw_shuffle(mask_, value, IsTile ? __cw_lane() - rank_ + rank % size_
                                             : __cw_nth_bit(mask_, rank % size_));
  }
  template <class T> __CW_D T shfl_up(T value, unsigned delta) const {
    return shfl(value, delta <= rank_ ? rank_ - delta : rank_);
  }
  template <class T> __CW_D T shfl_down(T value, unsigned delta) const {
    return shfl(value, delta < size_ - rank_ ? rank_ + delta : rank_);
  }
  template <class T> __CW_D T shfl_xor(T value, unsigned bits) const {
    return shfl(value, rank_ ^ bits);
  }
  __CW_D int any(int predicate) const { return __any_sync(mask_, predicate); }
  __CW_D int all(int predicate) const { return __all_sync(mask_, predicate); }
  __CW_D unsigned ballot(int predicate) const { return ranks(__ballot_sync(mask_, predicate)); }
  template <class T> __CW_D unsigned match_any(T value) const {
    return ranks(__match_any_sync(mask_, value));
  }
  template <class T> __CW_D unsigned match_all(T value, int& same) const {
    return ranks(__match_all_sync(mask_, value, &same));
  }

private:
  __CW_D unsigned ranks(unsigned lanes) const {
    if (IsTile) return lanes >> (__cw_lane() - rank_);
    unsigned packed = 0;
    for (unsigned rest = mask_, bit = 1; rest != 0; rest &= rest - 1, bit *= 2)
      packed |= lanes & rest & -rest ? bit : 0;
    return packed;
  }

  unsigned metaRank_, metaSize_;
};

__CW_D unsigned __tile_mask(unsigned size) { return ~0u >> (32 - size) << (__cw_lane() & -size); }

template <unsigned Size, bool IsWide = (Size > 32)>
class __tile : public __warp_group<true> {
public:
  __CW_D __tile(unsigned metaRank, unsigned metaSize)
      : __warp_group(__tile_mask(Size), Size, metaRank, metaSize) {}
};

/* A tile of several warps, which meet in shared memory. */
template <unsigned Size>
class __tile<Size, true> : public thread_group {
public:
  __CW_D __tile(unsigned metaRank, unsigned metaSize)
      : thread_group(__cw_rank() % Size, Size, 0), metaRank_(metaRank), metaSize_(metaSize) {
    __shared__ unsigned counters[1024 / Size];
    counter_ = &counters[__cw_rank() / Size];
  }
  __CW_D void __clear() const { if (rank_ == 0) *counter_ = 0; }
  __CW_D void sync() const { __sync_warps(); }
  __CW_D unsigned meta_group_rank() const { return metaRank_; }
  __CW_D unsigned meta_group_size() const { return metaSize_; }

  /* Each warp gives a value from its lane `source`, and `use` sees those of all the tile's
     warps. */
  template <class T, class Use> __CW_D T __exchange(T value, unsigned source, Use use) const {
    __shared__ T slots[32];
    if (__cw_lane() == source) slots[__cw_rank() / 32] = value;
    sync();
    value = use(slots + (__cw_rank() - rank_) / 32);
    sync();
    return value;
  }
  template <class T> __CW_D T shfl(T value, unsigned rank) const {
    return __exchange(value, rank % 32, [=](T* warps) { return warps[rank % Size / 32]; });
  }
  __CW_D int any(int predicate) const {
    return __exchange(__any_sync(~0u, predicate), 0, [](int* warps) {
      return __any_sync(~0u, warps[__cw_lane() % (Size / 32)]);
    });
  }
  __CW_D int all(int predicate) const { return !any(!predicate); }

private:
  unsigned metaRank_, metaSize_;
};

template <unsigned Size, class Parent = void>
class thread_block_tile : public thread_block_tile<Size> {
  using thread_block_tile<Size>::thread_block_tile;
};

template <unsigned Size>
class thread_block_tile<Size, void> : public __tile<Size> {
  static_assert(Size != 0 && Size <= 1024 && (Size & (Size - 1)) == 0,
                "a tile's size must be a power of two");

public:
  using __tile<Size>::__tile;
  static __CW_D constexpr unsigned num_threads() { return Size; }
  static __CW_D constexpr unsigned size() { return Size; }
};

class coalesced_group : public __warp_group<false> {
public:
  __CW_D explicit coalesced_group(unsigned mask, unsigned metaRank = 0, unsigned metaSize = 1)
      : __warp_group(mask, __popc(mask), metaRank, metaSize) {}
};

__CW_D thread_block this_thread_block() { return {}; }
template <unsigned N> __CW_D thread_block this_thread_block(block_tile_memory<N>&) { return {}; }
__CW_D grid_group this_grid() { return {}; }
__CW_D thread_block_tile<1> this_thread() { return {0, 1}; }
__CW_D coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
template <class Group> __CW_D void sync(const Group& group) { group.sync(); }
template <class Group> __CW_D void synchronize(const Group& group) { group.sync(); }
template <class Group> __CW_D auto thread_rank(const Group& g) -> decltype(g.thread_rank()) {
  return g.thread_rank();
}
template <class Group> __CW_D auto group_size(const Group& g) -> decltype(g.size()) {
  return g.size();
}

template <class Parent> __CW_D void __open(const __warp_group<true>&, const Parent&) {}
template <unsigned Size, class Parent>
__CW_D void __open(const __tile<Size, true>& tile, const Parent& parent) {
  parent.sync();
  tile.__clear();
  parent.sync();
}
template <unsigned Size, class Parent>
__CW_D thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  thread_block_tile<Size, Parent> tile(parent.thread_rank() / Size,
                                       (parent.size() + Size - 1) / Size);
  __open(tile, parent);
  return tile;
}
__CW_D coalesced_group tiled_partition(const coalesced_group& parent, unsigned size) {
  const unsigned tile = parent.thread_rank() / size;
  return coalesced_group(__match_any_sync(parent.__mask(), tile), tile,
                         (parent.size() + size - 1) / size);
}
__CW_D thread_group tiled_partition(const thread_group& parent, unsigned size) {
  if (size > 32 || (size & (size - 1)) != 0) __trap();
  return {parent.thread_rank() % size, size, __tile_mask(size)};
}

template <bool IsTile, class Label>
__CW_D coalesced_group labeled_partition(const __warp_group<IsTile>& parent, Label label) {
  const unsigned peers = __match_any_sync(parent.__mask(), label), first = peers & -peers;
  const unsigned leaders = __ballot_sync(parent.__mask(), first >> __cw_lane() & 1);
  return coalesced_group(peers, __popc(leaders & (first - 1)), __popc(leaders));
}
template <bool IsTile>
__CW_D coalesced_group binary_partition(const __warp_group<IsTile>& parent, bool side) {
  const unsigned yes = __ballot_sync(parent.__mask(), side);
  const unsigned no = __ballot_sync(parent.__mask(), !side);
  return coalesced_group(side ? yes : no, side && no, (yes != 0) + (no != 0));
}

template <class Group, class Function, class... Arguments>
__CW_D void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

} // namespace cooperative_groups
/* clang-format on */
#endif
