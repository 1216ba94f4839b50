// One radix-2 pass of Stockham's transform. `span` is a power of two.
kernel void fft_pass(global const float2* in, global float2* out, int span) {
  const int i = get_global_id(0), pairs = get_global_size(0);
  const int k = i & (span - 1);
  float cosine;
  const float sine = sincos(-M_PI_F * k / span, &cosine);
  const float2 a = in[i], b = in[i + pairs];
  const float2 turned = (float2)(b.x * cosine - b.y * sine, b.x * sine + b.y * cosine);
  out[2 * i - k] = a + turned;
  out[2 * i - k + span] = a - turned;
}
