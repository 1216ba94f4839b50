#define AT(x, y, z) in[((z) * n + (y)) * n + (x)]

kernel void heat_3d(global const float* in, global float* out, int n, float rate) {
  int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  float around = AT(max(x - 1, 0), y, z) + AT(min(x + 1, n - 1), y, z) +
                 AT(x, max(y - 1, 0), z) + AT(x, min(y + 1, n - 1), z) +
                 AT(x, y, max(z - 1, 0)) + AT(x, y, min(z + 1, n - 1));
  float centre = AT(x, y, z);
  out[(z * n + y) * n + x] = centre + rate * (around - 6.0f * centre);
}
