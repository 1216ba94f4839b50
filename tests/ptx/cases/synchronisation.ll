; A barrier alone orders a group's memory; a wider scope needs fences.
; CHECK-LABEL: .entry cw_barriers(
; CHECK-NOT: fence
; CHECK: bar.sync 0;
; CHECK: fence.acq_rel.gpu;
; CHECK-NEXT: bar.sync 0;
; CHECK-NEXT: fence.acq_rel.gpu;
; CHECK: fence.sc.sys;
define void @barriers() "cw-kernel" {
  call void @cw.barrier(i32 2, i32 2, i32 3)
  call void @cw.barrier(i32 2, i32 3, i32 2)
  call void @cw.fence(i32 4, i32 4, i32 2)
  ret void
}

; CHECK-LABEL: .entry cw_warp(
; CHECK: activemask.b32
; CHECK: vote.sync.ballot.b32
; CHECK: shfl.sync.idx.b32
; CHECK: bar.warp.sync
define void @warp(ptr addrspace(1) %out, i1 %vote, i32 %lane) "cw-kernel" {
  %active = call i32 @cw.subgroup.active_mask()
  %votes = call i32 @cw.subgroup.ballot(i32 %active, i1 %vote)
  %other = call i32 @cw.subgroup.shuffle(i32 %active, i32 %votes, i32 %lane)
  call void @cw.subgroup.barrier(i32 %active)
  store i32 %other, ptr addrspace(1) %out
  ret void
}

declare void @cw.barrier(i32, i32, i32)
declare void @cw.fence(i32, i32, i32)
declare i32 @cw.subgroup.active_mask()
declare i32 @cw.subgroup.ballot(i32, i1)
declare i32 @cw.subgroup.shuffle(i32, i32, i32)
declare void @cw.subgroup.barrier(i32)
