__device__ int factor = 1;

__device__ int scaled(int x) { return x * factor; }

// It has the name of the other file's kernel.
static __global__ void fill(int* values) { *values = -1; }
void spoil(int* values) { fill<<<1, 1>>>(values); }
