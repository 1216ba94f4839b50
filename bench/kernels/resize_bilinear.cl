// `ratio` is below 1, so the picture grows.
kernel void resize_bilinear(global const float* in, global float* out, int width, float ratio) {
  const int x = get_global_id(0), y = get_global_id(1);
  const float u = x * ratio, v = y * ratio;
  const int left = (int)u, top = (int)v;
  global const float* corner = in + top * width + left;
  out[y * width + x] = mix(mix(corner[0], corner[1], u - left),
                           mix(corner[width], corner[width + 1], u - left), v - top);
}
