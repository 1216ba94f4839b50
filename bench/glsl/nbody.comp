#version 310 es
layout(local_size_x = 128) in;
layout(std430, binding = 0) writeonly buffer Forces { vec4 forces[]; };
layout(std430, binding = 1) readonly buffer Bodies { vec4 bodies[]; };
uniform int n;
shared vec4 tile[128];

void main() {
  vec3 here = bodies[gl_GlobalInvocationID.x].xyz;
  vec3 force = vec3(0);
  for (int first = 0; first < n; first += 128) {
    tile[gl_LocalInvocationID.x] = bodies[first + int(gl_LocalInvocationID.x)];
    barrier();
    for (int j = 0; j < 128; ++j) {
      vec3 apart = tile[j].xyz - here;
      float reciprocal = inversesqrt(dot(apart, apart) + 0.01);
      force += apart * (tile[j].w * reciprocal * reciprocal * reciprocal);
    }
    barrier();
  }
  forces[gl_GlobalInvocationID.x] = vec4(force / float(n), 0);
}
