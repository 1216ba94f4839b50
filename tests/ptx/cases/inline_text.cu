// Inline PTX is not respelt, even if it is laid out as LLVM's is.
// CHECK: begin inline asm
// CHECK-NEXT: st.global.u8 [%rd{{[0-9]+}}], %r{{[0-9]+}};
// CHECK: end inline asm
// CHECK: not.b32
extern "C" __global__ void own(int* p, int x) {
  asm volatile("st.global.u8 \t[%0], %1;" ::"l"(p), "r"(x) : "memory");
  p[2] = -p[1];
}
