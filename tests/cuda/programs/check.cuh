// Each program here checks itself, and is also valid for NVIDIA's nvcc, which is its second oracle.
// Its first argument names the case to run; with none, it lists its cases.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#define CHECK(...)                                                                                 \
  ((__VA_ARGS__) ? void()                                                                          \
                 : (std::printf("%s:%d: failed: %s\n", __FILE__, __LINE__, #__VA_ARGS__),          \
                    std::exit(1)))
#define OK(...) CHECK((__VA_ARGS__) == cudaSuccess)

struct Case {
  const char* name;
  void (*run)();
};
inline std::vector<Case> cases;

#define CASE(name)                                                                                 \
  void name();                                                                                     \
  const bool name##Listed = (cases.push_back({#name, name}), true);                                \
  void name()

template <class T>
T* managed(size_t count) {
  T* memory = nullptr;
  OK(cudaMallocManaged(&memory, count * sizeof(T)));
  std::memset(static_cast<void*>(memory), 0, count * sizeof(T));
  return memory;
}

inline void finish() {
  OK(cudaGetLastError());
  OK(cudaDeviceSynchronize());
}

template <class Function, class Result>
__global__ void eachThread(Function function, Result* results) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  results[i] = function(i);
}

// What `function` gives in each of `count` threads.
template <class Result, class Function>
Result* run(unsigned count, Function function) {
  Result* results = managed<Result>(count);
  eachThread<<<(count + 255) / 256, count < 256 ? count : 256>>>(function, results);
  finish();
  return results;
}

int main(int count, char** words) {
#ifdef __CROSSWARP__
  cudaDeviceProp device;
  OK(cudaGetDeviceProperties(&device, 0));
  const char* wanted = std::getenv("CROSSWARP_DEVICE");
  CHECK(!wanted || std::strncmp(device.name, wanted, std::strlen(wanted)) == 0);
#endif
  for (const Case& each : cases) {
    if (count < 2)
      std::puts(each.name);
    else if (std::strcmp(words[1], each.name) == 0)
      return each.run(), 0;
  }
  return count < 2 ? 0 : 2;
}
