// One step of D2Q9 on a torus, with a plane for each direction.
constant int kX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
constant int kY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};

kernel void lattice_boltzmann(global const float* in, global float* out, int side, float omega) {
  const int x = get_global_id(0), y = get_global_id(1);
  float f[9], density = 0, ux = 0, uy = 0;
  for (int d = 0; d < 9; ++d) {
    f[d] = in[(d * side + (y - kY[d] + side) % side) * side + (x - kX[d] + side) % side];
    density += f[d];
    ux += kX[d] * f[d];
    uy += kY[d] * f[d];
  }
  ux /= density;
  uy /= density;
  for (int d = 0; d < 9; ++d) {
    const float weight = d == 0 ? 4.0f / 9 : d < 5 ? 1.0f / 9 : 1.0f / 36;
    const float along = 3 * (kX[d] * ux + kY[d] * uy);
    const float rest = weight * density * (1 + along + along * along / 2 - 1.5f * (ux * ux + uy * uy));
    out[(d * side + y) * side + x] = f[d] + omega * (rest - f[d]);
  }
}
