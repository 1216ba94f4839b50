#version 310 es
layout(local_size_x = 256) in;
layout(std430, binding = 0) writeonly buffer Sums { float sums[]; };
layout(std430, binding = 1) readonly buffer Values { float values[]; };
shared float partial[256];

void main() {
  uint own = gl_LocalInvocationID.x;
  partial[own] = values[gl_GlobalInvocationID.x];
  for (uint step = 128u; step > 0u; step /= 2u) {
    memoryBarrierShared();
    barrier();
    if (own < step)
      partial[own] += partial[own + step];
  }
  if (own == 0u)
    sums[gl_WorkGroupID.x] = partial[0];
}
