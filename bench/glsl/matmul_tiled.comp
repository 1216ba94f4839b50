#version 310 es
layout(local_size_x = 16, local_size_y = 16) in;
layout(std430, binding = 0) writeonly buffer C { float c[]; };
layout(std430, binding = 1) readonly buffer A { float a[]; };
layout(std430, binding = 2) readonly buffer B { float b[]; };
uniform int n;
shared float left[16][16];
shared float right[16][16];

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  ivec2 own = ivec2(gl_LocalInvocationID.xy);
  float sum = 0.0;
  for (int first = 0; first < n; first += 16) {
    left[own.y][own.x] = a[at.y * n + first + own.x];
    right[own.y][own.x] = b[(first + own.y) * n + at.x];
    barrier();
    for (int k = 0; k < 16; ++k)
      sum += left[own.y][k] * right[k][own.x];
    barrier();
  }
  c[at.y * n + at.x] = sum;
}
