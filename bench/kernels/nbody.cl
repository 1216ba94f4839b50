// A body's w is its mass.
kernel void nbody(global const float4* bodies, global float4* accelerations, local float4* tile,
                  int n, float softening) {
  int gid = get_global_id(0), lid = get_local_id(0), size = get_local_size(0);
  float3 position = bodies[gid].xyz;
  float3 acceleration = 0.0f;
  for (int first = 0; first < n; first += size) {
    tile[lid] = bodies[first + lid];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < size; j++) {
      float4 other = tile[j];
      float3 d = other.xyz - position;
      float inverse = rsqrt(dot(d, d) + softening);
      acceleration += d * (other.w * inverse * inverse * inverse);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  accelerations[gid] = (float4)(acceleration, 0.0f);
}
