// A video frame, with one pair of colour samples for each 2 x 2 pixels.
kernel void nv12_to_rgba(global const uchar* luma, global const uchar2* chroma, global uchar4* out,
                         int width) {
  const int x = get_global_id(0), y = get_global_id(1);
  const float grey = 1.164f * (luma[y * width + x] - 16);
  const float2 uv = convert_float2(chroma[y / 2 * (width / 2) + x / 2]) - 128;
  out[y * width + x] = convert_uchar4_sat_rte((float4)(
      grey + 1.596f * uv.y, grey - 0.392f * uv.x - 0.813f * uv.y, grey + 2.017f * uv.x, 255));
}
