// The counter-based generator Philox 4x32-10.
kernel void philox(global uint4* out, uint seed) {
  size_t i = get_global_id(0);
  uint4 c = (uint4)((uint)i, 0, 0, 0);
  uint2 key = (uint2)(seed, 0);
  for (int pass = 0; pass < 10; pass++) {
    c = (uint4)(mul_hi(0xcd9e8d57u, c.z) ^ c.y ^ key.x, 0xcd9e8d57u * c.z,
                mul_hi(0xd2511f53u, c.x) ^ c.w ^ key.y, 0xd2511f53u * c.x);
    key += (uint2)(0x9e3779b9u, 0xbb67ae85u);
  }
  out[i] = c;
}
