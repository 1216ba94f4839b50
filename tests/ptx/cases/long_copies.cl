// Long blocks are not moved a byte at a time.
// CHECK-LABEL: .entry cw_blocks(
// CHECK-NOT: .b8 {{.*}}[%rd
// CHECK: st.global.v4.b32
// CHECK-NOT: .b8 {{.*}}[%rd
// CHECK: ret;
typedef struct {
  float4 rows[12];
} Matrix;
kernel void blocks(global int* p, global Matrix* matrices) {
  int counts[64] = {0};
  ++counts[p[0]];
  matrices[0] = matrices[counts[p[1]]];
}
