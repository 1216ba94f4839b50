//   crosswarp run examples/saxpy.cl --global 4 a=2 x='f32[4]:iota' y='f32[4]:iota' --print y

kernel void saxpy(float a, global const float* x, global float* y) {
  size_t i = get_global_id(0);
  y[i] += a * x[i];
}
