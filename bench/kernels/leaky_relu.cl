kernel void leaky_relu(global const float* in, global float* out, float slope, int n) {
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
    float v = in[i];
    out[i] = v > 0.0f ? v : v * slope;
  }
}
