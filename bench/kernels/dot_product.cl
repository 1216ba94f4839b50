#define GROUP 256

kernel void dot_product(global const float* a, global const float* b, global float* sums, int n) {
  local float partial[GROUP];
  int lid = get_local_id(0);
  float sum = 0.0f;
  for (int i = get_global_id(0); i < n; i += get_global_size(0))
    sum += a[i] * b[i];
  partial[lid] = sum;
  for (int stride = GROUP / 2; stride > 0; stride /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < stride)
      partial[lid] += partial[lid + stride];
  }
  if (lid == 0)
    sums[get_group_id(0)] = partial[0];
}
