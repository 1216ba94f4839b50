@shared = internal addrspace(3) global [64 x i32] undef
@counter = internal addrspace(3) global i32 undef

define internal void @add_through(ptr %p, i32 %amount) {
  %x = load i32, ptr %p
  %y = add i32 %x, %amount
  store i32 %y, ptr %p
  ret void
}

; Work-item i adds 100 to its element, to work-group memory holding 1000 or to private memory holding
; 20000, as i % 3 says. The pointer goes through memory on the way. It then writes the sum of all three.
define void @generic_pointers(ptr addrspace(1) %data) "cw-kernel" {
  %private = alloca i32
  %table = alloca [3 x ptr]
  %i = call i64 @cw.global_id(i32 0)
  %l = call i32 @cw.local_id(i32 0)
  %global = getelementptr i32, ptr addrspace(1) %data, i64 %i
  %local = getelementptr i32, ptr addrspace(3) @shared, i32 %l
  store i32 1000, ptr addrspace(3) %local
  store i32 20000, ptr %private
  %p0 = addrspacecast ptr addrspace(1) %global to ptr
  %p1 = addrspacecast ptr addrspace(3) %local to ptr
  %t1 = getelementptr ptr, ptr %table, i32 1
  %t2 = getelementptr ptr, ptr %table, i32 2
  store ptr %p0, ptr %table
  store ptr %p1, ptr %t1
  store ptr %private, ptr %t2
  %which = urem i64 %i, 3
  %t = getelementptr ptr, ptr %table, i64 %which
  %p = load ptr, ptr %t
  call void @add_through(ptr %p, i32 100)
  %g = load i32, ptr addrspace(1) %global
  %s = load i32, ptr addrspace(3) %local
  %v = load i32, ptr %private
  %s2 = mul i32 %s, 2
  %v3 = mul i32 %v, 3
  %sum = add i32 %s2, %v3
  %total = add i32 %sum, %g
  store i32 %total, ptr addrspace(1) %global
  ret void
}

; Each work-item takes a ticket in its group and one on the device, and adds its id to totals[1].
define void @tickets(ptr addrspace(1) %in_group, ptr addrspace(1) %on_device,
                     ptr addrspace(1) %totals) "cw-kernel" {
entry:
  %i = call i64 @cw.global_id(i32 0)
  %l = call i32 @cw.local_id(i32 0)
  %first = icmp eq i32 %l, 0
  br i1 %first, label %clear, label %take
clear:
  store atomic i32 0, ptr addrspace(3) @counter syncscope("workgroup") release, align 4
  br label %take
take:
  call void @cw.barrier(i32 2, i32 2, i32 1)
  %near = atomicrmw add ptr addrspace(3) @counter, i32 1 syncscope("workgroup") acq_rel
  %far = atomicrmw add ptr addrspace(1) %totals, i32 1 syncscope("device") monotonic
  %p = getelementptr i32, ptr addrspace(1) %in_group, i64 %i
  %q = getelementptr i32, ptr addrspace(1) %on_device, i64 %i
  store i32 %near, ptr addrspace(1) %p
  store atomic i32 %far, ptr addrspace(1) %q syncscope("subgroup") monotonic, align 4
  %sum = getelementptr i32, ptr addrspace(1) %totals, i32 1
  %id = trunc i64 %i to i32
  %unused = atomicrmw add ptr addrspace(1) %sum, i32 %id seq_cst
  ret void
}

; Every group writes a number. The last to finish, by an acquire-release counter, adds them all up.
define void @last_group_sums(ptr addrspace(1) %parts, ptr addrspace(1) %state) "cw-kernel" {
entry:
  %g = call i64 @cw.group_id(i32 0)
  %n = call i64 @cw.group_count(i32 0)
  %l = call i32 @cw.local_id(i32 0)
  %first = icmp eq i32 %l, 0
  br i1 %first, label %publish, label %done
publish:
  %own = getelementptr i64, ptr addrspace(1) %parts, i64 %g
  store i64 %g, ptr addrspace(1) %own
  call void @cw.fence(i32 2, i32 3, i32 2)
  %before = atomicrmw add ptr addrspace(1) %state, i64 1 syncscope("device") acq_rel
  %arrived = add i64 %before, 1
  %is_last = icmp eq i64 %arrived, %n
  br i1 %is_last, label %loop, label %done
loop:
  %k = phi i64 [0, %publish], [%next, %loop]
  %sum = phi i64 [0, %publish], [%more, %loop]
  %p = getelementptr i64, ptr addrspace(1) %parts, i64 %k
  %part = load i64, ptr addrspace(1) %p
  %more = add i64 %sum, %part
  %next = add i64 %k, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %write
write:
  %result = getelementptr i64, ptr addrspace(1) %state, i32 1
  store i64 %more, ptr addrspace(1) %result
  br label %done
done:
  ret void
}

declare i64 @cw.global_id(i32)
declare i64 @cw.group_id(i32)
declare i64 @cw.group_count(i32)
declare i32 @cw.local_id(i32)
declare void @cw.barrier(i32, i32, i32)
declare void @cw.fence(i32, i32, i32)
