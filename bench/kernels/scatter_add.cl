kernel void scatter_add(global const uint* keys, global const uint* values, global uint* totals) {
  size_t i = get_global_id(0);
  atomic_add(&totals[keys[i]], values[i]);
}
