kernel void jacobi_2d(global const float* in, global float* out, uint width, uint height) {
  size_t x = get_global_id(0), y = get_global_id(1);
  size_t i = y * width + x;
  if (x == 0 || y == 0 || x == width - 1 || y == height - 1)
    out[i] = in[i];
  else
    out[i] = 0.25f * (in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
}
