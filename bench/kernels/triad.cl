#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void triad(global double* restrict a, global const double* restrict b,
                  global const double* restrict c, double scalar) {
  const size_t i = get_global_id(0);
  a[i] = b[i] + scalar * c[i];
}
