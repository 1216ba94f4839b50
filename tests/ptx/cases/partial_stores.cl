// The driver's compiler would convert these sums to integers.
// CHECK-LABEL: .entry cw_parts(
// CHECK-DAG: cvt.u32.u32 copy0, %r{{[0-9]+}}; st.global.b8 {{.*}}, copy0; }
// CHECK-DAG: cvt.u64.u64 copy0, %rd{{[0-9]+}}; st.global.b32 {{.*}}, copy0; }
kernel void parts(global uchar* byte, global uint* word, float x, double y) {
  *byte = as_uint(x + x);
  *word = as_ulong(y + y);
}
