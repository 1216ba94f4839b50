// Device code in one file that uses a function and a variable of another, beside C++ and OpenMP.
#include <cstdio>
#ifdef _OPENMP
#include <omp.h>
#endif

extern __device__ int factor;
__device__ int scaled(int x);
int hostSum(const int* values, int count);

static __global__ void fill(int* values) { values[threadIdx.x] = scaled(threadIdx.x); }

int main() {
  int* values = nullptr;
  const int three = 3;
  cudaMalloc(&values, 8 * sizeof(int));
  cudaMemcpyToSymbol(factor, &three, sizeof three);
  fill<<<1, 8>>>(values);
  cudaThreadSynchronize();
  int squares = 0, cubes = 0;
#pragma omp parallel num_threads(3) reduction(+ : squares, cubes)
  {
#pragma omp for
    for (int i = 0; i < 10; ++i)
      squares += i * i;
#pragma omp for schedule(dynamic, 2)
    for (int i = 0; i < 5; ++i)
      cubes += i * i * i;
  }
  std::printf("%d %d %d %d\n", __CROSSWARP__, hostSum(values, 8), squares, cubes);
}
