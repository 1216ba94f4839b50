#version 310 es
layout(local_size_x = 256) in;
layout(std430, binding = 0) buffer Counts { uint counts[]; };
layout(std430, binding = 1) readonly buffer Values { float values[]; };
uniform int n;
shared uint bins[256];

void main() {
  uint own = gl_LocalInvocationID.x;
  bins[own] = 0u;
  barrier();
  for (uint i = gl_GlobalInvocationID.x; i < uint(n); i += 256u * gl_NumWorkGroups.x)
    atomicAdd(bins[min(uint(values[i] * 256.0), 255u)], 1u);
  barrier();
  atomicAdd(counts[own], bins[own]);
}
