// Sorts each group's elements.
kernel void bitonic_local(global const uint* in, global uint* out, local uint* keys) {
  int lid = get_local_id(0), size = get_local_size(0);
  keys[lid] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int run = 2; run <= size; run <<= 1) {
    for (int gap = run >> 1; gap > 0; gap >>= 1) {
      int partner = lid ^ gap;
      if (partner > lid) {
        uint a = keys[lid], b = keys[partner];
        bool ascending = (lid & run) == 0;
        if ((a > b) == ascending) {
          keys[lid] = b;
          keys[partner] = a;
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
  out[get_global_id(0)] = keys[lid];
}
