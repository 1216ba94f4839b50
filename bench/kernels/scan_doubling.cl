// Hillis and Steele's inclusive scan of each group.
kernel void scan_doubling(global const uint* in, global uint* out, local uint* temp) {
  int gid = get_global_id(0), lid = get_local_id(0), size = get_local_size(0);
  temp[lid] = in[gid];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int offset = 1; offset < size; offset *= 2) {
    uint before = lid >= offset ? temp[lid - offset] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    temp[lid] += before;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[gid] = temp[lid];
}
