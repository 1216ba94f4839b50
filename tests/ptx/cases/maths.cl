#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// Only what the source contracts is fused, and the rest names its rounding, so it stays apart.
// CHECK-LABEL: .entry cw_contraction(
// CHECK: fma.rn.f32
// CHECK: mul.rn.f32
// CHECK: add.rn.f32
kernel void contraction(global float* p, float a, float b) {
  float product = (a * b + p[0]) * b;
  p[0] = product + a;
}

// CHECK-LABEL: .entry cw_accurate(
// CHECK-NOT: {{sin|lg2}}.approx
// CHECK-DAG: div.full.f32
// CHECK-DAG: div.rn.f64
// CHECK-DAG: sqrt.approx.f32
// CHECK-NOT: {{sin|lg2}}.approx
// CHECK: ret;
kernel void accurate(global float* p, global double* q) {
  q[0] /= q[1];
  p[0] = log(sin(sqrt(p[1] / p[2])));
}

// CHECK-LABEL: .entry cw_native(
// CHECK: div.approx.ftz.f32
// CHECK: sin.approx.ftz.f32
// CHECK: lg2.approx.ftz.f32
// CHECK: ex2.approx.ftz.f32
kernel void native(global float* p) {
  p[0] = native_exp(native_log(native_sin(native_divide(p[1], p[2]))));
}
