// MurmurHash3 of keys of `words` words each.
kernel void murmur(global const uint* keys, global uint* hashes, int words, uint seed) {
  int i = get_global_id(0);
  uint h = seed;
  for (int w = 0; w < words; w++) {
    h ^= rotate(keys[i * words + w] * 0xcc9e2d51u, 15u) * 0x1b873593u;
    h = rotate(h, 13u) * 5 + 0xe6546b64u;
  }
  h ^= words * 4;
  h = (h ^ (h >> 16)) * 0x85ebca6bu;
  h = (h ^ (h >> 13)) * 0xc2b2ae35u;
  hashes[i] = h ^ (h >> 16);
}
