kernel void alpha_blend(global const uchar4* front, global const uchar4* back, global uchar4* out) {
  size_t i = get_global_id(0);
  float4 over = convert_float4(front[i]), under = convert_float4(back[i]);
  float4 blended = mix(under, over, over.w * (1.0f / 255.0f));
  out[i] = convert_uchar4_sat_rte((float4)(blended.xyz, 255.0f));
}
