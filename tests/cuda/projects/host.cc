#include <cuda_runtime.h>

int hostSum(const int* values, int count) {
  int sum = 0;
  for (int i = 0, value = 0; i < count; ++i, sum += value)
    cudaMemcpy(&value, values + i, sizeof value, cudaMemcpyDeviceToHost);
  return sum;
}
