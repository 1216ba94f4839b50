#define GROUP 128

// One group for each row.
kernel void softmax(global const float* in, global float* out, int columns) {
  local float shared[GROUP];
  int lid = get_local_id(0);
  in += get_group_id(0) * columns;
  out += get_group_id(0) * columns;

  float largest = -INFINITY;
  for (int i = lid; i < columns; i += GROUP)
    largest = fmax(largest, in[i]);
  shared[lid] = largest;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int s = GROUP / 2; s > 0; s >>= 1) {
    if (lid < s)
      shared[lid] = fmax(shared[lid], shared[lid + s]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  largest = shared[0];
  barrier(CLK_LOCAL_MEM_FENCE);

  float sum = 0.0f;
  for (int i = lid; i < columns; i += GROUP) {
    float e = exp(in[i] - largest);
    out[i] = e;
    sum += e;
  }
  shared[lid] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int s = GROUP / 2; s > 0; s >>= 1) {
    if (lid < s)
      shared[lid] += shared[lid + s];
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  float scale = 1.0f / shared[0];
  for (int i = lid; i < columns; i += GROUP)
    out[i] *= scale;
}
