@count = addrspace(1) global i32 7
@table = addrspace(4) constant [3 x i32] [i32 10, i32 20, i32 30]
@cursor = addrspace(1) global {i8, ptr addrspace(4)}
    {i8 1, ptr addrspace(4) getelementptr (i32, ptr addrspace(4) @table, i32 1)}
@zeros = addrspace(1) global [1000 x i32] zeroinitializer
@scale = addrspace(4) externally_initialized constant i32 2
@operation = addrspace(1) global ptr @twice

define internal void @bump() {
  %old = atomicrmw add ptr addrspace(1) @count, i32 1 syncscope("device") monotonic
  ret void
}

define void @count_work_items() "cw-kernel" {
  call void @bump()
  ret void
}

define void @report(ptr addrspace(1) %out) "cw-kernel" {
  %count = load i32, ptr addrspace(1) @count
  %cursor = load ptr addrspace(4), ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @cursor, i32 8)
  %pointed = load i32, ptr addrspace(4) %cursor
  %zero = load i32, ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @zeros, i32 999)
  %scale = load i32, ptr addrspace(4) @scale
  %a = insertelement <4 x i32> poison, i32 %count, i32 0
  %b = insertelement <4 x i32> %a, i32 %pointed, i32 1
  %c = insertelement <4 x i32> %b, i32 %zero, i32 2
  %d = insertelement <4 x i32> %c, i32 %scale, i32 3
  store <4 x i32> %d, ptr addrspace(1) %out
  ret void
}

define internal i32 @twice(i32 %x) {
  %y = shl i32 %x, 1
  ret i32 %y
}

define internal i32 @plus_count(i32 %x) {
  %count = load i32, ptr addrspace(1) @count
  %y = add i32 %x, %count
  ret i32 %y
}

define void @choose_plus_count() "cw-kernel" {
  store ptr @plus_count, ptr addrspace(1) @operation
  ret void
}

; Odd work-items call @twice, and even ones whatever @operation holds.
define void @apply(ptr addrspace(1) %out) "cw-kernel" {
  %i = call i64 @cw.global_id(i32 0)
  %x = trunc i64 %i to i32
  %odd = trunc i64 %i to i1
  %stored = load ptr, ptr addrspace(1) @operation
  %f = select i1 %odd, ptr @twice, ptr %stored
  %y = call i32 %f(i32 %x)
  %p = getelementptr i32, ptr addrspace(1) %out, i64 %i
  store i32 %y, ptr addrspace(1) %p
  ret void
}

declare i64 @cw.global_id(i32)
