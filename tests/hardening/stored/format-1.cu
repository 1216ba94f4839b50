// The source of format-1.o: crosswarp-nvcc -O2 -c format-1.cu
#include <stdio.h>

__constant__ int slope;
__managed__ int total;

__global__ void k(int base) {
  atomicAdd(&total, base + slope * threadIdx.x);
}

int main() {
  const int ten = 10;
  cudaMemcpyToSymbol(slope, &ten, sizeof ten);
  k<<<1, 4>>>(100);
  const cudaError_t status = cudaDeviceSynchronize();
  printf("%d\n", total);
  return status;
}
