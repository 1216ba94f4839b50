kernel void matmul_naive(global const float* a, global const float* b, global float* c, int n) {
  size_t column = get_global_id(0), row = get_global_id(1);
  float sum = 0.0f;
  for (int k = 0; k < n; k++)
    sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}
