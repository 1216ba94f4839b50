#include "check.cuh"

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda/atomic>
#include <cuda/pipeline>

namespace cg = cooperative_groups;

// `device` in each of 64 threads must equal `host`. Both may use the thread's index, i.
#define EXPECT(device, host)                                                                       \
  {                                                                                                \
    const long long* got = run<long long>(64, [] __device__(int i) -> long long { device; });      \
    for (int i = 0; i < 64; ++i)                                                                   \
      CHECK(got[i] == (long long)(host));                                                          \
  }

CASE(shuffles) {
  EXPECT(return __shfl_sync(~0u, i, 11, 8), i / 8 * 8 + 3)
  EXPECT(return __shfl_up_sync(~0u, i, 3, 16), i % 16 < 3 ? i : i - 3)
  EXPECT(return __shfl_down_sync(~0u, i * 1e10, 5), (i % 32 < 27 ? i + 5 : i) * 1e10)
  EXPECT(return __shfl_xor_sync(~0u, i, 8, 8), i & 8 ? i - 8 : i)
  EXPECT(return i % 2 ? __shfl_xor_sync(0xaaaaaaaa, i, 2) : -1, i % 2 ? i ^ 2 : -1)
}

CASE(votes) {
  EXPECT(return __ballot_sync(~0u, i % 4 == 0), 0x11111111)
  EXPECT(return __all_sync(~0u, i < 40) + 2 * __any_sync(~0u, i > 40), i < 32 ? 1 : 2)
  EXPECT(return __match_any_sync(~0u, i % 4), 0x11111111u << i % 4)
  EXPECT(int same; return __match_all_sync(~0u, i / 48, &same), i < 32 ? ~0u : 0)
  EXPECT(return __reduce_add_sync(~0u, i), i < 32 ? 496 : 1520)
  EXPECT(return i % 32 < 5 ? __reduce_min_sync(31, -i) : 0, i % 32 < 5 ? -(i / 32 * 32 + 4) : 0)
  EXPECT(return __syncthreads_count(i % 3 == 0) + 100 * __syncthreads_and(i) +
                1000 * __syncthreads_or(i == 50), 1022)
}

CASE(groups) {
  EXPECT(auto tile = cg::tiled_partition<8>(cg::this_thread_block());
         return cg::reduce(tile, i, cg::plus<int>()) * 100 + tile.meta_group_rank(),
         (i / 8 * 64 + 28) * 100 + i / 8)
  EXPECT(return cg::exclusive_scan(cg::tiled_partition<16>(cg::this_thread_block()), 2), i % 16 * 2)
  EXPECT(auto same = cg::labeled_partition(cg::tiled_partition<32>(cg::this_thread_block()), i % 3);
         return cg::inclusive_scan(same, 1) * 100 + same.shfl(i, 0),
         (i % 32 / 3 + 1) * 100 + i / 32 * 32 + i % 32 % 3)
  EXPECT(auto side = cg::binary_partition(cg::tiled_partition<32>(cg::this_thread_block()), i & 1);
         return side.ballot(i % 32 < 8), 15)
}

CASE(tilesOfSeveralWarps) {
  EXPECT(return cg::reduce(cg::tiled_partition<64>(cg::this_thread_block()), i, cg::plus<int>()),
         2016)
}

__global__ void relay(int* cells, int rounds) {
  const cg::grid_group grid = cg::this_grid();
  for (int round = 0; round < rounds; ++round) {
    const int next = cells[(grid.thread_rank() + blockDim.x + 1) % grid.size()];
    grid.sync();
    cells[grid.thread_rank()] = next;
    grid.sync();
  }
}

CASE(gridSynchronisation) {
  int blocks = 0, each = 0, rounds = 9;
  OK(cudaDeviceGetAttribute(&blocks, cudaDevAttrMultiProcessorCount, 0));
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, relay, 64, 0));
  blocks *= each;
  int* cells = managed<int>(blocks * 64);
  for (int i = 0; i < blocks * 64; ++i)
    cells[i] = i;
  void* arguments[] = {&cells, &rounds};
  OK(cudaLaunchCooperativeKernel((void*)relay, blocks, 64, arguments));
  finish();
  for (int i = 0; i < blocks * 64; ++i)
    CHECK(cells[i] == (i + rounds * 65) % (blocks * 64));
  CHECK(cudaLaunchCooperativeKernel((void*)relay, 1 << 20, 64, arguments) ==
        cudaErrorCooperativeLaunchTooLarge);
}

struct Totals {
  int sum, least, flags, scoped;
  unsigned wrapped, lowered;
  unsigned long long greatest;
  float real;
  double wide;
};

CASE(atomics) {
  Totals* t = managed<Totals>(1);
  run<int>(512, [=] __device__(int i) {
    atomicSub(&t->sum, i);
    atomicMin(&t->least, 100 - i);
    atomicOr_system(&t->flags, 1 << i % 9);
    atomicInc(&t->wrapped, 99);
    atomicDec(&t->lowered, 99);
    atomicMax(&t->greatest, (unsigned long long)i << 40);
    atomicAdd(&t->real, 0.5f);
    atomicAdd(&t->wide, 0.25);
    return cuda::atomic_ref<int, cuda::thread_scope_device>(t->scoped).fetch_add(3);
  });
  CHECK(t->sum == -511 * 256 && t->least == -411 && t->flags == 511 && t->scoped == 1536);
  CHECK(t->wrapped == 12 && t->lowered == 88 && t->greatest == 511ull << 40);
  CHECK(t->real == 256 && t->wide == 128);
}

__global__ void sumInStages(const int* data, int* sums) {
  __shared__ int stages[2][64];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  const cg::thread_block block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  for (int batch = 0, fetched = 0; batch < 5; ++batch) {
    for (; fetched < 5 && fetched < batch + 2; ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, stages[fetched % 2], data + 64 * fetched, 256, pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    sums[threadIdx.x] += stages[batch % 2][63 - threadIdx.x];
    pipeline.consumer_release();
  }
}

CASE(pipelines) {
  int* sums = managed<int>(64);
  sumInStages<<<1, 64>>>(run<int>(512, [] __device__(int i) { return i; }), sums);
  finish();
  for (int i = 0; i < 64; ++i)
    CHECK(sums[i] == 5 * (63 - i) + 640);
}

CASE(inlinePtx) {
  EXPECT(unsigned r; asm("mov.u32 %0, %lanemask_lt;" : "=r"(r)); return r, (1u << i % 32) - 1)
  EXPECT(int r; asm("bfe.s32 %0, %1, 1, 4;" : "=r"(r) : "r"(i)); return r, (i / 2 % 16 ^ 8) - 8)
  EXPECT(unsigned r; asm("bfi.b32 %0, %1, 0xffffffff, 8, 4;" : "=r"(r) : "r"(i)); return r,
         0xfffff0ffu | i % 16 << 8)
  EXPECT(unsigned low = -32; unsigned high = 7; long long r;
         asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(low) : "r"(i));
         asm volatile("addc.u32 %0, %0, 0;" : "+r"(high));
         asm("mov.b64 %0, {%1, %2};" : "=l"(r) : "r"(low), "r"(high)); return r,
             (8LL << 32) - 32 + i)
  EXPECT(int r; asm("lop3.b32 %0, %1, 12, 5, 0x6a;" : "=r"(r) : "r"(i)); return r, (i & 12) ^ 5)
  EXPECT(float r; asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"(i % 8 * 1.f)); return r + .5f,
         1 << i % 8)
  int* cells = run<int>(64, [] __device__(int i) { return i; });
  CHECK(run<int>(1, [=] __device__(int) {
          int a, b;
          asm volatile("ld.global.nc.v2.s32 {%0, %1}, [%2+24];" : "=r"(a), "=r"(b) : "l"(cells));
          return a * b;
        })[0] == 42);
}
