#include "check.cuh"

#include <cassert>

__constant__ float weights[4] = {1, 2, 3, 4};
__device__ int counter = 5;
__device__ int* counterAddress = &counter;
__device__ int untouched;
__managed__ int shared = 7;

CASE(variables) {
  CHECK(run<float>(4, [] __device__(int i) { return weights[i]; })[3] == 4);
  const float others[] = {8, 9};
  OK(cudaMemcpyToSymbol(weights, others, sizeof others, 2 * sizeof(float)));
  CHECK(run<float>(4, [] __device__(int i) { return weights[i]; })[3] == 9);
  shared += 1;
  run<int>(64, [] __device__(int) { return atomicAdd(counterAddress, 1) + atomicAdd(&shared, 2); });
  int value = 0;
  OK(cudaMemcpyFromSymbol(&value, counter, sizeof value));
  CHECK(value == 69 && shared == 136);
  OK(cudaMemcpyToSymbol(untouched, &value, sizeof value));
  CHECK(cudaMemcpyToSymbol(weights, others, sizeof others, 12) == cudaErrorInvalidValue);
  CHECK(cudaMemcpyToSymbol(value, others, 4) == cudaErrorInvalidSymbol);
}

struct Zeroed {
  int value;
  __device__ Zeroed() : value(0) {}
};

__device__ int* dynamicPart() {
  extern __shared__ int part[];
  return part;
}

template <int Size>
static __global__ void __launch_bounds__(Size) reverse(int* data, bool negate) {
  __shared__ Zeroed fixed[Size];
  extern __shared__ int sameMemory[];
  fixed[threadIdx.x].value = threadIdx.x;
  dynamicPart()[threadIdx.x] = 1000 * threadIdx.x;
  __syncthreads();
  const int other = {Size - 1 - threadIdx.x};
  data[threadIdx.x] = (fixed[other].value + sameMemory[other]) * (negate ? -1 : 1);
}

CASE(sharedMemory) {
  int* data = managed<int>(64);
  reverse<64><<<1, 64, 64 * sizeof(int)>>>(data, true);
  finish();
  for (int i = 0; i < 64; ++i)
    CHECK(data[i] == -1001 * (63 - i));
  reverse<64><<<1, 128>>>(data, true);
  CHECK(cudaGetLastError() != cudaSuccess);
}

struct Matrix {
  char tag;
  double scale;
  int* cells;
};

__global__ void places(Matrix matrix, int* behind, short offset) {
  const dim3 size = blockDim;
  const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const int i = block * 24 + (threadIdx.z * size.y + threadIdx.y) * size.x + threadIdx.x;
  matrix.cells[i] = i * matrix.scale + matrix.tag + offset + behind[-1];
}

CASE(arguments) {
  int* cells = managed<int>(24 * 30);
  int* one = managed<int>(2);
  one[0] = 100;
  places<<<dim3(2, 3, 5), dim3(4, 3, 2)>>>({3, 2.0, cells}, one + 1, -1);
  finish();
  for (int i = 0; i < 24 * 30; ++i)
    CHECK(cells[i] == 2 * i + 102);
}

struct Shape {
  __device__ virtual int area() const = 0;
  __device__ virtual ~Shape() {}
};
struct Square : Shape {
  int side;
  __device__ Square(int side) : side(side) {}
  __device__ int area() const override { return side * side; }
};
struct Point : Shape {
  __device__ int area() const override { return 0; }
};

CASE(objectsOutliveTheirKernel) {
  for (int round = 0; round < 2; ++round) {
    Shape** shapes = run<Shape*>(64, [] __device__(int i) {
      return i % 3 ? static_cast<Shape*>(new Square(i)) : new Point;
    });
    const int* areas = run<int>(64, [=] __device__(int i) {
      const int area = shapes[i]->area();
      delete shapes[i];
      return area;
    });
    for (int i = 0; i < 64; ++i)
      CHECK(areas[i] == (i % 3 ? i * i : 0));
  }
  CHECK(!*run<void*>(1, [] __device__(int) { return malloc(64 << 20); }));
}

// Clang refuses each of these by default.
struct Declared {
  __host__ __device__ int both();
  __device__ int onlyDevice();
};
int Declared::both() { return 1; }
int Declared::onlyDevice() { return 20; }
int later(int);
__host__ __device__ int later(int x) { return x; }
__host__ __device__ int neverOnDevice() { return std::atoi("4000"); }

CASE(leniency) {
  const int* sum = run<int>(1, [] __device__(int) {
    return Declared().both() + Declared().onlyDevice() + later(300);
  });
  CHECK(*sum + neverOnDevice() == 4321);
}

__device__ int twice(int x) { return 2 * x; }
__device__ int (*twiceAddress)(int) = twice;
__global__ void apply(int (*function)(int), int* data) { *data = function(21); }

CASE(functionPointers) {
  int (*function)(int) = nullptr;
  OK(cudaMemcpyFromSymbol(&function, twiceAddress, sizeof function));
  int* data = managed<int>(1);
  apply << <1, 1>> >(function, data);
  CHECK("<< <"[2] == ' ');
  finish();
  CHECK(*data == 42);
}

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

CASE(recursion) {
  CHECK(run<int>(11, [] __device__(int i) { return fibonacci(i); })[10] == 55);
}

__global__ void greet(long long big) {
  printf("thread %u: %s %lld %.2f %c\n", threadIdx.x, "hello", big, 1.5f, 'x');
}

CASE(printing) {
  greet<<<1, 1>>>(1LL << 40);
  finish();
}

__global__ void demand(unsigned limit) { assert(threadIdx.x < limit); }

CASE(assertion) {
  demand<<<1, 4>>>(4);
  finish();
  demand<<<1, 4>>>(3);
  CHECK(cudaDeviceSynchronize() == cudaErrorAssert);
  void* memory = nullptr;
  CHECK(cudaMalloc(&memory, 4) == cudaErrorAssert);
}

__global__ void askSpaces(int* out) {
  __shared__ int shared[2];
  int own[2];
  int* volatile all[] = {out, shared + 1, own + 1};
  const int* pointer = all[threadIdx.x % 3];
  out[threadIdx.x] = __isGlobal(pointer) + 2 * __isShared(pointer) + 4 * __isLocal(pointer);
}

CASE(pointersKnowTheirSpace) {
  int* out = managed<int>(40);
  askSpaces<<<1, 40>>>(out);
  finish();
  for (int i = 0; i < 40; ++i)
    CHECK(out[i] == 1 << (i % 3));
}
