; CHECK-LABEL: .entry cw_native(
; CHECK: red.relaxed.gpu.global.add.u32
; CHECK: atom.acquire.cta.shared.max.s32
; CHECK: red.release.cta.global.add.f64
; CHECK: fence.sc.sys
; CHECK: atom.acq_rel.sys.global.exch.b64
; CHECK: atom.acquire.gpu.global.cas.b32
; CHECK: ld.acquire.gpu.global.b32
; CHECK: st.release.cta.shared.b32
define void @native(ptr addrspace(1) %g, ptr addrspace(3) %l, i32 %x) "cw-kernel" {
  atomicrmw sub ptr addrspace(1) %g, i32 %x syncscope("device") monotonic
  %generic = addrspacecast ptr addrspace(3) %l to ptr
  atomicrmw max ptr %generic, i32 %x syncscope("subgroup") acquire
  atomicrmw fadd ptr addrspace(1) %g, double 1.0 syncscope("workgroup") release
  atomicrmw xchg ptr addrspace(1) %g, i64 5 seq_cst
  cmpxchg ptr addrspace(1) %g, i32 0, i32 %x syncscope("device") acquire acquire
  %seen = load atomic i32, ptr addrspace(1) %g syncscope("device") acquire, align 4
  store atomic i32 %seen, ptr addrspace(3) %l syncscope("workgroup") release, align 4
  ret void
}

; CHECK-LABEL: .entry cw_looped(
; CHECK: atom.release.cta.global.cas.b32
; CHECK: atom.relaxed.gpu.global.cas.b32
define void @looped(ptr addrspace(1) %g, float %x) "cw-kernel" {
  atomicrmw fmax ptr addrspace(1) %g, float %x syncscope("workgroup") release
  atomicrmw add ptr addrspace(1) %g, i8 3 syncscope("device") monotonic
  ret void
}

; CHECK-LABEL: .entry cw_unshared(
; CHECK-NOT: atom.
; CHECK: ret;
define void @unshared(ptr addrspace(1) %g, i32 %x) "cw-kernel" {
  %own = alloca i32
  store i32 1, ptr %own
  atomicrmw add ptr %own, i32 %x monotonic
  cmpxchg ptr %own, i32 4, i32 9 monotonic monotonic
  %result = load i32, ptr %own
  store i32 %result, ptr addrspace(1) %g
  ret void
}
