#version 310 es
layout(local_size_x = 256) in;
layout(std430, binding = 0) writeonly buffer Sums { float sums[]; };
layout(std430, binding = 1) readonly buffer Values { float values[]; };
shared float partial[256];

void main() {
  uint own = gl_LocalInvocationID.x;
  float sum = values[gl_GlobalInvocationID.x];
  for (uint step = 1u; step < 256u; step *= 2u) {
    partial[own] = sum;
    barrier();
    if (own >= step)
      sum += partial[own - step];
    barrier();
  }
  sums[gl_GlobalInvocationID.x] = sum;
}
