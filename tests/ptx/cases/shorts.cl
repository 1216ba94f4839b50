// The driver's compiler gets minima, maxima and paired sums of 16 bits wrong.
// CHECK: .version 8.0
// CHECK-LABEL: .entry cw_extremes(
// CHECK-NOT: {{(min|max)\.[su]16}}
// CHECK: cvt.s32.s16 wide0, %rs{{[0-9]+}}; cvt.s32.s16 wide1, -7; min.s32
// CHECK-NOT: {{(min|max)\.[su]16}}
// CHECK: ret;
kernel void extremes(global short* p) {
  p[0] = min(p[1], (short)-7) * max((ushort)p[2], (ushort)7);
}
