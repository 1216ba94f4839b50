// A password search, launched as CPU runtimes like it: in groups of one work-item.
kernel void hash_search(global const uint* seeds, global uint* best, uint tries) {
  const size_t i = get_group_id(0) + get_local_id(0);
  uint least = ~0u;
  for (uint guess = 0; guess < tries; ++guess) {
    uint a = seeds[i], b = guess, c = 0x98badcfe, d = 0x10325476;
#pragma unroll
    for (uint step = 0; step < 32; ++step) {
      const uint mixed = b + rotate(a + bitselect(d, c, b) + step * 0x9e3779b9, step % 19 + 3);
      a = d, d = c, c = b, b = mixed;
    }
    least = min(least, b);
  }
  best[i] = least;
}
