#version 310 es
layout(local_size_x = 16, local_size_y = 16) in;
layout(std430, binding = 0) writeonly buffer Next { float next[]; };
layout(std430, binding = 1) readonly buffer Now { float now[]; };
uniform int n;

float at(ivec2 place) {
  place = clamp(place, 0, n - 1);
  return now[place.y * n + place.x];
}

void main() {
  ivec2 p = ivec2(gl_GlobalInvocationID.xy);
  float around = at(p + ivec2(1, 0)) + at(p - ivec2(1, 0)) + at(p + ivec2(0, 1)) + at(p - ivec2(0, 1));
  next[p.y * n + p.x] = mix(at(p), around / 4.0, 0.8);
}
