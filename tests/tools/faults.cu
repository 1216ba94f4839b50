// Usage: faults NAME faulty|repaired
#include <cooperative_groups.h>
#include <cuda_fp16.h>

#include <atomic>
#include <map>
#include <string>
#include <thread>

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

// Each warp takes a lock through its first lane.
CASE(warpLock) {
  int amount = 0;
  if (LANE % 32 == 0)
    while (atomicCAS(&counter, 0, 1) != 0) amount = 1;
  amount = __shfl_sync(~0u, amount, 0);
  out[LANE % 32] += amount + 1;
  __threadfence();
  if (repaired) __syncwarp();
  if (LANE % 32 == 0) atomicExch(&counter, 0);
}

CASE(rows) {
  __shared__ int square[8][9];
  square[LANE / 8][LANE % 8] = 1;
  if (repaired) __syncthreads();
  out[ITEM] = square[LANE % 8][LANE / 8];
}

__constant__ int taps[4], more[4];

CASE(variableBounds) { out[ITEM] = taps[LANE % (5 - repaired)] + more[LANE % 4]; }

CASE(privateBounds) {
  int own[4] = {};
  out[ITEM] = own[LANE % (5 - repaired)];
}

CASE(readOnly) {
  static const int kSquares[] = {0, 1, 4, 9};
  if (ITEM == 0) (repaired ? out : const_cast<int*>(kSquares))[out[1] + 2] = 5;
}

CASE(halves) {
  __half* sum = reinterpret_cast<__half*>(out);
  if (repaired) atomicAdd(sum, __half(1.F));
  else *sum += __half(1.F);
}

CASE(bump) { out[ITEM] += 1; }

CASE(count) { repaired ? atomicAdd(out, 1) : atomicAdd_block(out, 1); }

__global__ void bumpEveryOther(int* out, int first) { out[first + 2 * LANE] += 1; }

__global__ void await(volatile int* flag, int* out) {
  while (*flag == 0) ++out[1];
  out[0] += 1;
}

__global__ void awaitIdly(volatile int* flag) {
  while (*flag == 0) {}
}

// The kernel goes on only once the host, or a later command, has set its flag.
int waitForHost(const std::string& name, int* out, bool repaired) {
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  volatile int* mapped;
  cudaMallocHost((void**)&mapped, sizeof(int));
  *mapped = name == "laterCopy";
  if (name == "laterCopy") {
    awaitIdly<<<1, 1, 0, first>>>(out);
    if (repaired) cudaMemcpyAsync(out, (void*)mapped, 4, cudaMemcpyHostToDevice, second);
    return 0; // The launch is never waited for.
  }
  await<<<1, 1, 0, first>>>(mapped, out);
  bump<<<2, 64, 0, repaired ? first : second>>>(out, repaired);
  std::thread other([&] { *mapped = 1; });
  cudaDeviceSynchronize();
  other.join();
  int result;
  cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost);
  return result != 2;
}

// Two streams use one buffer, with no event between them.
int shareBuffer(const std::string& name, int* out, bool repaired) {
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  if (name == "atomics") {
    count<<<1, 64, 0, first>>>(out, repaired);
    count<<<1, 64, 0, second>>>(out, repaired);
    return cudaDeviceSynchronize();
  }
  int* host;
  cudaMallocHost(&host, 256);
  bumpEveryOther<<<1, 64, 0, first>>>(out, 0);
  if (name == "interleaved") bumpEveryOther<<<1, 64, 0, second>>>(out, repaired);
  else cudaMemcpy2DAsync(host, 4, out + repaired, 8, 4, 64, cudaMemcpyDeviceToHost, second);
  return cudaDeviceSynchronize();
}

int main(int, char** words) {
  const std::string name = words[1];
  bool repaired = words[2] == std::string("repaired");
  int* out;
  cudaMalloc(&out, 512);
  if (name != "unsetBuffer" || repaired) cudaMemset(out, 0, 512);
  if (name == "freed" && !repaired) cudaFree(out);

  if (name == "laterCopy" || name == "hostFlag") return waitForHost(name, out, repaired);
  if (name == "atomics" || name == "interleaved" || name == "column")
    return shareBuffer(name, out, repaired);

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
      {"freed", bump},            {"unsetBuffer", bump},    {"warpLock", warpLock},
      {"rows", rows},             {"variableBounds", variableBounds},
      {"halves", halves},         {"readOnly", readOnly},   {"privateBounds", privateBounds}};
  void* arguments[] = {&out, &repaired};
  if (cudaLaunchCooperativeKernel((void*)kernels.at(name), 2, 64, arguments, 256)) return 1;
  return cudaDeviceSynchronize();
}
