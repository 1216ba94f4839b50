; Each kernel writes one number for each work-item of a single group, in the order x, y, z.

define internal i32 @position() {
  %x = call i32 @cw.local_id(i32 0)
  %y = call i32 @cw.local_id(i32 1)
  %width = call i32 @cw.local_size(i32 0)
  %row = mul i32 %y, %width
  %position = add i32 %row, %x
  ret i32 %position
}

define internal i32 @read(ptr addrspace(1) %data) {
  %i = call i32 @position()
  %p = getelementptr i32, ptr addrspace(1) %data, i32 %i
  %x = load i32, ptr addrspace(1) %p
  ret i32 %x
}

define internal void @write(ptr addrspace(1) %data, i32 %x) {
  %i = call i32 @position()
  %p = getelementptr i32, ptr addrspace(1) %data, i32 %i
  store i32 %x, ptr addrspace(1) %p
  ret void
}

define void @ballot_of_odd(ptr addrspace(1) %data) "cw-kernel" {
  %x = call i32 @read(ptr addrspace(1) %data)
  %odd = trunc i32 %x to i1
  %votes = call i32 @cw.subgroup.ballot(i32 -1, i1 %odd)
  call void @write(ptr addrspace(1) %data, i32 %votes)
  ret void
}

define void @shuffle(ptr addrspace(1) %data, ptr addrspace(1) %sources) "cw-kernel" {
  %x = call i32 @read(ptr addrspace(1) %data)
  %source = call i32 @read(ptr addrspace(1) %sources)
  %y = call i32 @cw.subgroup.shuffle(i32 -1, i32 %x, i32 %source)
  call void @write(ptr addrspace(1) %data, i32 %y)
  ret void
}

define void @broadcast(ptr addrspace(1) %data, i32 %source) "cw-kernel" {
  %x = call i32 @read(ptr addrspace(1) %data)
  %y = call i32 @cw.subgroup.shuffle(i32 -1, i32 %x, i32 %source)
  call void @write(ptr addrspace(1) %data, i32 %y)
  ret void
}

define void @butterfly_sum(ptr addrspace(1) %data) "cw-kernel" {
entry:
  %x = call i32 @read(ptr addrspace(1) %data)
  %i = call i32 @position()
  br label %loop
loop:
  %distance = phi i32 [16, %entry], [%half, %loop]
  %sum = phi i32 [%x, %entry], [%more, %loop]
  %partner = xor i32 %i, %distance
  %other = call i32 @cw.subgroup.shuffle(i32 -1, i32 %sum, i32 %partner)
  %more = add i32 %sum, %other
  %half = lshr i32 %distance, 1
  %again = icmp ne i32 %half, 0
  br i1 %again, label %loop, label %done
done:
  call void @write(ptr addrspace(1) %data, i32 %more)
  ret void
}

; The lanes on the same side of a branch, exclusive-or those that are together after it.
define void @masks_around_branch(ptr addrspace(1) %data) "cw-kernel" {
entry:
  %x = call i32 @read(ptr addrspace(1) %data)
  %odd = trunc i32 %x to i1
  br i1 %odd, label %left, label %right
left:
  %l = call i32 @cw.subgroup.active_mask()
  br label %join
right:
  %r = call i32 @cw.subgroup.active_mask()
  br label %join
join:
  %side = phi i32 [%l, %left], [%r, %right]
  %all = call i32 @cw.subgroup.active_mask()
  %others = xor i32 %side, %all
  call void @write(ptr addrspace(1) %data, i32 %others)
  ret void
}

; The lanes that are still in the loop in this one's last iteration, of which it makes x % 4 + 1.
define void @mask_in_last_iteration(ptr addrspace(1) %data) "cw-kernel" {
entry:
  %x = call i32 @read(ptr addrspace(1) %data)
  %last = and i32 %x, 3
  br label %loop
loop:
  %k = phi i32 [0, %entry], [%next, %loop]
  %mask = call i32 @cw.subgroup.active_mask()
  %next = add i32 %k, 1
  %again = icmp ult i32 %k, %last
  br i1 %again, label %loop, label %done
done:
  call void @write(ptr addrspace(1) %data, i32 %mask)
  ret void
}

@slots = internal addrspace(3) global [128 x i32] undef

define void @swap_neighbours(ptr addrspace(1) %data) "cw-kernel" {
  %x = call i32 @read(ptr addrspace(1) %data)
  %i = call i32 @position()
  %own = getelementptr i32, ptr addrspace(3) @slots, i32 %i
  store i32 %x, ptr addrspace(3) %own
  call void @cw.subgroup.barrier(i32 -1)
  %j = xor i32 %i, 1
  %other = getelementptr i32, ptr addrspace(3) @slots, i32 %j
  %y = load i32, ptr addrspace(3) %other
  call void @write(ptr addrspace(1) %data, i32 %y)
  ret void
}

declare i32 @cw.local_id(i32)
declare i32 @cw.local_size(i32)
declare i32 @cw.subgroup.active_mask()
declare i32 @cw.subgroup.ballot(i32, i1)
declare i32 @cw.subgroup.shuffle(i32, i32, i32)
declare void @cw.subgroup.barrier(i32)
