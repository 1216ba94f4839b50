#version 310 es
layout(local_size_x = 16, local_size_y = 16) in;
layout(std430, binding = 0) writeonly buffer C { float c[]; };
layout(std430, binding = 1) readonly buffer A { float a[]; };
layout(std430, binding = 2) readonly buffer B { float b[]; };
uniform int n;

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  float sum = 0.0;
  for (int k = 0; k < n; ++k)
    sum += a[at.y * n + k] * b[k * n + at.x];
  c[at.y * n + at.x] = sum;
}
