typedef struct {
  float4 shape; // The centre, and the radius in w.
  float4 colour;
} Sphere;

// How far along a ray from the origin the sphere is, or infinity.
float intersect(float3 direction, float4 shape) {
  float along = dot(shape.xyz, direction);
  float inside = along * along - dot(shape.xyz, shape.xyz) + shape.w * shape.w;
  if (inside < 0.0f)
    return INFINITY;
  return along - sqrt(inside);
}

kernel void ray_spheres(global const Sphere* spheres, int count, global float4* image, int side) {
  int x = get_global_id(0), y = get_global_id(1);
  float3 direction = normalize((float3)((float)x / side - 0.5f, (float)y / side - 0.5f, 1.0f));
  float nearest = INFINITY;
  int hit = -1;
  for (int i = 0; i < count; i++) {
    float t = intersect(direction, spheres[i].shape);
    if (t < nearest) {
      nearest = t;
      hit = i;
    }
  }
  float4 colour = 0.0f;
  if (hit >= 0) {
    float3 normal = normalize(direction * nearest - spheres[hit].shape.xyz);
    colour = spheres[hit].colour * fmax(-dot(normal, direction), 0.0f);
  }
  image[y * side + x] = colour;
}
