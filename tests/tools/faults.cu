// Usage: faults NAME faulty|repaired
#include <cooperative_groups.h>

#include <atomic>
#include <map>
#include <string>

namespace cg = cooperative_groups;

#define CASE(name) __global__ void name(int* out, bool repaired)
#define LANE threadIdx.x
#define ITEM (blockIdx.x * blockDim.x + threadIdx.x)

__shared__ int tile[64];
__device__ unsigned counter;

CASE(shared) {
  tile[LANE] = 1;
  if (repaired) __syncthreads();
  out[ITEM] = tile[63 - LANE];
}

CASE(warp) {
  tile[LANE] = 1;
  if (repaired) __syncwarp();
  out[ITEM] = tile[LANE ^ 16];
}

CASE(tileOf8) {
  tile[LANE] = 1;
  cg::tiled_partition<8>(cg::this_thread_block()).sync();
  out[ITEM] = tile[LANE ^ (repaired ? 4 : 8)];
}

CASE(fence) {
  tile[LANE] = 1;
  __threadfence_block();
  if (repaired) __syncthreads();
  out[ITEM] = tile[63 - LANE];
}

CASE(scope) { repaired ? atomicAdd(out, 1) : atomicAdd_block(out, 1); }

CASE(lastBlock) {
  out[ITEM] = 1;
  if (repaired) __threadfence();
  __syncthreads();
  if (LANE == 0 && atomicInc(&counter, 2) == 1) {
    out[0] += out[1] + out[127];
    counter = 0;
  }
}

CASE(grid) {
  for (int round = 0; round < 2; ++round) {
    out[ITEM] = round;
    cg::this_grid().sync();
    tile[LANE] = out[127 - ITEM];
    if (repaired) cg::this_grid().sync();
  }
}

CASE(sameValue) {
  if (!repaired || ITEM == 0) *out = 1;
}

CASE(divergence) {
  if (LANE >= 48) return;
  if (repaired || LANE < 32) __syncthreads();
  else __syncthreads();
}

CASE(mask) {
  if (LANE % 32 < 16) out[ITEM] = __shfl_sync(repaired ? 0xffff : ~0u, LANE, 0);
  __syncthreads();
}

CASE(bounds) { out[ITEM + !repaired] = 1; }

CASE(dynamicBounds) {
  extern __shared__ int row[];
  row[LANE + !repaired] = 1;
}

CASE(misaligned) {
  if (ITEM == 0) *reinterpret_cast<int2*>(out + 1 + repaired) = make_int2(1, 2);
}

CASE(unsetShared) {
  if (LANE < 63 + repaired) tile[LANE] = 1;
  __syncthreads();
  out[ITEM] = tile[LANE];
}

CASE(deadlock) {
  while (atomicCAS(&counter, 0, 1) != 0) {}
  if (!repaired) __syncthreads();
  atomicExch(&counter, 0);
}

CASE(bump) { out[ITEM] += 1; }

int main(int, char** words) {
  const std::string name = words[1];
  bool repaired = words[2] == std::string("repaired");
  int* out;
  cudaMalloc(&out, 512);
  if (name != "unsetBuffer" || repaired) cudaMemset(out, 0, 512);
  if (name == "freed" && !repaired) cudaFree(out);

  if (name == "callback") {
    cudaStream_t first, second;
    static std::atomic<bool> done;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    bump<<<2, 64, 0, first>>>(out, repaired);
    if (repaired) cudaLaunchHostFunc(first, [](void*) { done = true; }, nullptr);
    while (repaired && !done) {}
    bump<<<2, 64, 0, second>>>(out, repaired);
    return cudaDeviceSynchronize();
  }

  if (name == "streams" || name == "asyncCopy") {
    cudaStream_t first, second;
    cudaEvent_t done;
    int* host;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    cudaEventCreate(&done);
    cudaMallocHost(&host, 512);
    bump<<<2, 64, 0, first>>>(out, repaired);
    cudaEventRecord(done, first);
    if (repaired) cudaStreamWaitEvent(second, done);
    if (name == "streams") bump<<<2, 64, 0, second>>>(out, repaired);
    else cudaMemcpyAsync(host, out, 512, cudaMemcpyDeviceToHost, second);
    return cudaDeviceSynchronize();
  }

  const std::map<std::string, void (*)(int*, bool)> kernels{
      {"shared", shared},         {"warp", warp},           {"tile", tileOf8},
      {"fence", fence},           {"scope", scope},         {"lastBlock", lastBlock},
      {"grid", grid},             {"sameValue", sameValue}, {"divergence", divergence},
      {"mask", mask},             {"bounds", bounds},       {"dynamicBounds", dynamicBounds},
      {"misaligned", misaligned}, {"deadlock", deadlock},   {"unsetShared", unsetShared},
      {"freed", bump},            {"unsetBuffer", bump}};
  void* arguments[] = {&out, &repaired};
  if (cudaLaunchCooperativeKernel((void*)kernels.at(name), 2, 64, arguments, 256)) return 1;
  return cudaDeviceSynchronize();
}
