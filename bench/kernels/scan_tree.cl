#define BLOCK 512

// Blelloch's exclusive scan of each block, two elements for each work-item.
kernel void scan_tree(global const uint* in, global uint* out) {
  local uint temp[BLOCK];
  size_t gid = get_global_id(0), lid = get_local_id(0);
  temp[2 * lid] = in[2 * gid];
  temp[2 * lid + 1] = in[2 * gid + 1];

  uint offset = 1;
  for (uint active = BLOCK / 2; active > 0; active >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < active)
      temp[offset * (2 * lid + 2) - 1] += temp[offset * (2 * lid + 1) - 1];
    offset *= 2;
  }
  if (lid == 0)
    temp[BLOCK - 1] = 0;
  for (uint active = 1; active < BLOCK; active *= 2) {
    offset >>= 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < active) {
      size_t left = offset * (2 * lid + 1) - 1, right = left + offset;
      uint t = temp[left];
      temp[left] = temp[right];
      temp[right] += t;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[2 * gid] = temp[2 * lid];
  out[2 * gid + 1] = temp[2 * lid + 1];
}
