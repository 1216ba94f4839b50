//   crosswarp run examples/saxpy.metal --global 4 a=2 x='f32[4]:iota' y='f32[4]:iota' --print y
#include <metal_stdlib>

kernel void saxpy(constant float& a, device const float* x, device float* y,
                  uint i [[thread_position_in_grid]]) {
  y[i] += a * x[i];
}
