typedef struct {
  float x, y, z;
  float vx, vy, vz;
  float drag, age;
} Particle;

void advance(Particle* p, float dt) {
  float keep = 1.0f - p->drag * dt;
  p->vx *= keep;
  p->vy = p->vy * keep - 9.81f * dt;
  p->vz *= keep;
  p->x += p->vx * dt;
  p->y += p->vy * dt;
  p->z += p->vz * dt;
  if (p->y < 0.0f) {
    p->y = -p->y;
    p->vy *= -0.5f;
  }
  p->age += dt;
}

kernel void particles(global const Particle* in, global Particle* out, float dt, int steps) {
  int i = get_global_id(0);
  Particle p = in[i];
  for (int step = 0; step < steps; step++)
    advance(&p, dt);
  out[i] = p;
}
