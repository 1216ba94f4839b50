#version 310 es
layout(local_size_x = 16, local_size_y = 16) in;
layout(std430, binding = 0) writeonly buffer Steps { float steps[]; };
uniform int n;

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  vec2 c = vec2(at) / float(n) * 3.0 - vec2(2, 1.5);
  vec2 z = vec2(0);
  int count = 0;
  for (; count < 128 && dot(z, z) < 4.0; ++count)
    z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
  steps[at.y * n + at.x] = float(count);
}
