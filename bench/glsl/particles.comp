#version 310 es
layout(local_size_x = 256) in;
struct Particle { vec4 position; vec4 velocity; };
layout(std430, binding = 0) buffer Particles { Particle particles[]; };

void main() {
  Particle p = particles[gl_GlobalInvocationID.x];
  vec3 toCentre = vec3(0.5) - p.position.xyz;
  p.velocity.xyz = 0.99 * p.velocity.xyz + 0.01 * toCentre / (length(toCentre) + 0.1);
  p.position.xyz += 0.01 * p.velocity.xyz;
  particles[gl_GlobalInvocationID.x] = p;
}
