// CHECK-NOT: vprintf

// CHECK-LABEL: .entry cw_checked(
// CHECK-NOT: trap;
// CHECK: exit;
kernel void checked(global int* p) {
  if (*p < 0) {
    printf("%s is %d\n", "p", *p);
    __builtin_trap();
  }
}

// The others would wait for ever if this work-item only left.
// CHECK-LABEL: .entry cw_waits(
// CHECK: trap;
kernel void waits(volatile global int* turn) {
  while (*turn != get_group_id(0)) {}
  if (get_group_id(0) == 5)
    __builtin_trap();
  ++*turn;
}
