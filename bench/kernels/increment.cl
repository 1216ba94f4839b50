kernel void increment(global uint* counts) {
  counts[get_global_id(0)] += 1;
}
