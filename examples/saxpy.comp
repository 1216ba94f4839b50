//   crosswarp run examples/saxpy.comp --global 4 a=2 x='f32[4]:iota' y='f32[4]:iota' --print y
#version 430
layout(local_size_x = 4) in;

uniform float a;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer Y { float y[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  y[i] += a * x[i];
}
