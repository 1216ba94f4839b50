// A kernel, and a whole program around it.
//
//   crosswarp run examples/saxpy.cu --global 4 a=2 x='f32[4]:iota' y='f32[4]:iota' --print y
//   crosswarp-nvcc examples/saxpy.cu -o saxpy && ./saxpy

__global__ void saxpy(float a, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] += a * x[i];
}

int main() {
  float *x, *y;
  if (cudaMallocManaged(&x, 4 * sizeof *x) || cudaMallocManaged(&y, 4 * sizeof *y))
    return 1;
  for (int i = 0; i < 4; ++i)
    x[i] = y[i] = i;
  saxpy<<<1, 4>>>(2, x, y);
  if (cudaDeviceSynchronize() || cudaGetLastError())
    return 1;
  printf("%g %g %g %g\n", y[0], y[1], y[2], y[3]);
}
