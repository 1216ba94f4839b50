#version 310 es
layout(local_size_x = 256) in;
layout(std430, binding = 0) writeonly buffer Heights { float heights[]; };
layout(std430, binding = 1) readonly buffer Places { vec2 places[]; };

void main() {
  vec2 place = places[gl_GlobalInvocationID.x];
  float height = 0.0;
  for (int i = 1; i <= 8; ++i) {
    float range = distance(place, vec2(float(i) / 8.0, 0.5));
    height += exp(-2.0 * range) * sin(float(i) * range) * pow(range + 1.0, -0.5);
  }
  heights[gl_GlobalInvocationID.x] = height;
}
