#define CHAINS 12 // Enough independent sums to hide the latency of a multiply-add.

kernel void peak_flops(global float* out, float factor, float addend, int rounds) {
  size_t i = get_global_id(0);
  float chain[CHAINS];
#pragma unroll
  for (int c = 0; c < CHAINS; c++)
    chain[c] = (i & 255) + c;
#pragma unroll 16
  for (int r = 0; r < rounds; r++) {
#pragma unroll
    for (int c = 0; c < CHAINS; c++)
      chain[c] = chain[c] * factor + addend;
  }
  float sum = 0.0f;
#pragma unroll
  for (int c = 0; c < CHAINS; c++)
    sum += chain[c];
  out[i] = sum;
}
