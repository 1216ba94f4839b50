kernel void peak_bandwidth(global const float4* in, global float4* out) {
  size_t i = get_global_id(0);
  out[i] = in[i];
}
