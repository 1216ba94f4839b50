// CHECK-LABEL: .entry cw_fixed(
// CHECK-COUNT-8: rsqrt.approx
// CHECK-NOT: rsqrt.approx
// CHECK: ret;
kernel void fixed(global const float4* in, global float4* out) {
  float4 sum = 0;
  for (int i = 0; i < 1024; ++i)
    sum += in[i] * rsqrt(dot(in[i] - sum, in[i] - sum));
  *out = sum;
}

// The driver does better with this one.
// CHECK-LABEL: .entry cw_guarded(
// CHECK-NOT: nounroll
// CHECK: add.rn.f32
// CHECK-NOT: add.rn.f32
// CHECK: ret;
kernel void guarded(global const int* places, global float* values, int n) {
  float sum = 0;
  for (int i = 0; i < n; ++i)
    if (places[i] >= 0)
      sum += values[places[i]];
  *values = sum;
}
