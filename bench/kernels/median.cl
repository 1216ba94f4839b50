kernel void median(global const uchar* in, global uchar* out, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  uchar window[9];
  for (int dy = 0; dy < 3; dy++)
    for (int dx = 0; dx < 3; dx++)
      window[dy * 3 + dx] =
          in[clamp(y + dy - 1, 0, height - 1) * width + clamp(x + dx - 1, 0, width - 1)];
  for (int i = 0; i < 5; i++) {
    for (int j = i + 1; j < 9; j++) {
      uchar smaller = min(window[i], window[j]);
      window[j] = max(window[i], window[j]);
      window[i] = smaller;
    }
  }
  out[y * width + x] = window[4];
}
