// A language model's layer: weights of 4 bits, with a scale for each 32. A group takes a row.
kernel void quantised_matvec(global const uchar* weights, global const float* scales,
                             global const float* in, global float* out, int columns) {
  local float partial[32];
  const int lid = get_local_id(0), row = get_group_id(0);
  float sum = 0;
  for (int column = 2 * lid; column < columns; column += 64) {
    const int at = row * columns + column;
    const uchar both = weights[at / 2];
    sum += scales[at / 32] * (((both & 15) - 8) * in[column] + ((both >> 4) - 8) * in[column + 1]);
  }
  partial[lid] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int span = 16; span > 0; span /= 2) {
    if (lid < span)
      partial[lid] += partial[lid + span];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (lid == 0)
    out[row] = partial[0];
}
