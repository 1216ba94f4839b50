; CHECK-LABEL: .entry cw_spaces(
; CHECK-DAG: isspacep.shared
; CHECK-DAG: isspacep.local
define void @spaces(ptr addrspace(1) %out) "cw-kernel" {
  %address = load i64, ptr addrspace(1) %out
  %local = call i1 @cw.is_local(i64 %address)
  %private = call i1 @cw.is_private(i64 %address)
  %either = or i1 %local, %private
  %answer = zext i1 %either to i32
  store i32 %answer, ptr addrspace(1) %out
  ret void
}
declare i1 @cw.is_local(i64)
declare i1 @cw.is_private(i64)
