#version 310 es
layout(local_size_x = 256) in;
layout(std430, binding = 0) buffer Y { float y[]; };
layout(std430, binding = 1) readonly buffer X { float x[]; };
uniform int n;

void main() {
  int i = int(gl_GlobalInvocationID.x);
  if (i < n)
    y[i] = 0.5 * x[i] + y[i];
}
