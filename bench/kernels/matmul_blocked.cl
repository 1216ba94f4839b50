#define SIDE 16 // Work-items along each side of a group.
#define EACH 4  // Results along each side of a work-item's block.
#define TILE (SIDE * EACH)

kernel __attribute__((reqd_work_group_size(SIDE, SIDE, 1)))
void matmul_blocked(global const float* a, global const float* b, global float* c, int n) {
  local float tileA[TILE][SIDE], tileB[SIDE][TILE];
  const int tx = get_local_id(0), ty = get_local_id(1);
  const int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
  float sum[EACH][EACH] = {{0.0f}};

  for (int t = 0; t < n; t += SIDE) {
    for (int i = 0; i < EACH; i++) {
      tileA[ty + i * SIDE][tx] = a[(top + ty + i * SIDE) * n + t + tx];
      tileB[ty][tx + i * SIDE] = b[(t + ty) * n + left + tx + i * SIDE];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < SIDE; k++) {
      float fromB[EACH];
#pragma unroll
      for (int j = 0; j < EACH; j++)
        fromB[j] = tileB[k][tx + j * SIDE];
#pragma unroll
      for (int i = 0; i < EACH; i++) {
        float fromA = tileA[ty + i * SIDE][k];
#pragma unroll
        for (int j = 0; j < EACH; j++)
          sum[i][j] += fromA * fromB[j];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  for (int i = 0; i < EACH; i++)
    for (int j = 0; j < EACH; j++)
      c[(top + ty + i * SIDE) * n + left + tx + j * SIDE] = sum[i][j];
}
