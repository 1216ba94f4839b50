kernel void mandelbrot(global int* out, int width, float step, int limit) {
  int px = get_global_id(0), py = get_global_id(1);
  float cx = -2.0f + px * step, cy = -1.25f + py * step;
  float x = 0.0f, y = 0.0f;
  int count = 0;
  while (count < limit && x * x + y * y <= 4.0f) {
    float next = x * x - y * y + cx;
    y = 2.0f * x * y + cy;
    x = next;
    count++;
  }
  out[py * width + px] = count;
}
