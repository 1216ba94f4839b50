// As tuned BLAS libraries write it. A group of 8 x 16 computes 32 x 32 of c = transpose(b) a.
kernel void matmul_float4(global const float4* a, global const float4* b, global float4* c, int n) {
  local float4 aTile[32 * 8], bTile[32 * 8];
  const int tx = get_local_id(0), ty = get_local_id(1);
  const int left = get_group_id(0) * 8, top = get_group_id(1) * 32, width = n / 4;
  float4 upper = 0, lower = 0;
  for (int start = 0; start < n; start += 32) {
    for (int k = 2 * ty; k < 2 * ty + 2; ++k) {
      aTile[k * 8 + tx] = a[(start + k) * width + left + tx];
      bTile[k * 8 + tx] = b[(start + k) * width + top / 4 + tx];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 32; ++k) {
      const float2 factors = ((local float2*)bTile)[k * 16 + ty];
      upper += aTile[k * 8 + tx] * factors.x;
      lower += aTile[k * 8 + tx] * factors.y;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[(top + 2 * ty) * width + left + tx] = upper;
  c[(top + 2 * ty + 1) * width + left + tx] = lower;
}
