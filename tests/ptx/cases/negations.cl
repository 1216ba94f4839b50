// The driver's compiler would lose one of these negations.
// CHECK-LABEL: .entry cw_nested(
// CHECK-NOT: neg.s32
// CHECK: not.b32 [[X:%r[0-9]+]], %r
// CHECK-NEXT: add.s32 [[X]], [[X]], 1;
// CHECK-NOT: neg.s32
// CHECK: ret;
kernel void nested(global int* p) { *p = max(max(p[0], -p[1]), -p[2]); }
