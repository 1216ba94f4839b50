kernel void convolution(global const float* in, constant float* weights, global float* out,
                        int width, int height, int radius) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height)
    return;
  float sum = 0.0f;
  int tap = 0;
  for (int dy = -radius; dy <= radius; dy++) {
    int row = clamp(y + dy, 0, height - 1);
    for (int dx = -radius; dx <= radius; dx++)
      sum += weights[tap++] * in[row * width + clamp(x + dx, 0, width - 1)];
  }
  out[y * width + x] = sum;
}
