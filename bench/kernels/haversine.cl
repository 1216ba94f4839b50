// The angle between each place and one other, on a sphere.
kernel void haversine(global const float* latitude, global const float* longitude,
                      global float* angle, float latitude0, float longitude0) {
  size_t i = get_global_id(0);
  float north = sin(0.5f * (latitude[i] - latitude0));
  float east = sin(0.5f * (longitude[i] - longitude0));
  float h = north * north + cos(latitude[i]) * cos(latitude0) * east * east;
  angle[i] = 2.0f * atan2(sqrt(h), sqrt(1.0f - h));
}
