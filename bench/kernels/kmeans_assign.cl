// Each point's features lie together, as the host had them.
kernel void kmeans_assign(global const float* points, global const float* centres,
                          global uint* nearest, int features, int clusters) {
  const int i = get_global_id(0);
  float least = INFINITY;
  uint chosen = 0;
  for (int cluster = 0; cluster < clusters; ++cluster) {
    float sum = 0;
    for (int feature = 0; feature < features; ++feature) {
      const float gap = points[i * features + feature] - centres[cluster * features + feature];
      sum += gap * gap;
    }
    if (sum < least) {
      least = sum;
      chosen = cluster;
    }
  }
  nearest[i] = chosen;
}
