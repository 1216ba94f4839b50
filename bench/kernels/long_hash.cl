// A large kernel, for timing the compiler: 256 rounds shaped like SHA-256's, written out by macros.
#define TURN(x, n) rotate(x, 32u - n)
#define WORD(i) w[(i) & 15]
#define ROUND(i, a, b, c, d, e, f, g, h)                                                           \
  WORD(i) += WORD(i + 9) + (TURN(WORD(i + 1), 7) ^ TURN(WORD(i + 1), 18) ^ WORD(i + 1) >> 3) +     \
             (TURN(WORD(i + 14), 17) ^ TURN(WORD(i + 14), 19) ^ WORD(i + 14) >> 10);               \
  h += (TURN(e, 6) ^ TURN(e, 11) ^ TURN(e, 25)) + bitselect(g, f, e) + WORD(i) + (i) * 0x9e3779b9; \
  d += h;                                                                                          \
  h += (TURN(a, 2) ^ TURN(a, 13) ^ TURN(a, 22)) + bitselect(b, c, a ^ b);
#define EIGHT(i)                                                                                   \
  ROUND(i, a, b, c, d, e, f, g, h) ROUND(i + 1, h, a, b, c, d, e, f, g)                            \
  ROUND(i + 2, g, h, a, b, c, d, e, f) ROUND(i + 3, f, g, h, a, b, c, d, e)                        \
  ROUND(i + 4, e, f, g, h, a, b, c, d) ROUND(i + 5, d, e, f, g, h, a, b, c)                        \
  ROUND(i + 6, c, d, e, f, g, h, a, b) ROUND(i + 7, b, c, d, e, f, g, h, a)
#define BLOCK(i)                                                                                   \
  EIGHT(i) EIGHT(i + 8) EIGHT(i + 16) EIGHT(i + 24) EIGHT(i + 32) EIGHT(i + 40) EIGHT(i + 48)      \
  EIGHT(i + 56)

kernel void long_hash(global uint* out) {
  uint w[16], a = 0, b = 1, c = 2, d = 3, e = 4, f = 5, g = 6, h = 7;
  for (int i = 0; i < 16; ++i)
    w[i] = get_global_id(0) * (i + 1);
  BLOCK(0) BLOCK(64) BLOCK(128) BLOCK(192)
  out[get_global_id(0)] = a;
}
