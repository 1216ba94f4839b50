// One step of the network. After the first step, `in` and `out` are the same buffer.
kernel void bitonic_global(global const uint* in, global uint* out, uint run, uint gap) {
  size_t pair = get_global_id(0);
  size_t low = 2 * pair - (pair & (gap - 1)), high = low + gap;
  uint a = in[low], b = in[high];
  bool ascending = (low & run) == 0;
  out[low] = ascending ? min(a, b) : max(a, b);
  out[high] = ascending ? max(a, b) : min(a, b);
}
