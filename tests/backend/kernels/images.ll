; Each work-item takes one point or place, and one colour.
define void @read(i64 %image, i64 %sampler, ptr addrspace(1) %places, ptr addrspace(1) %colours) "cw-kernel" {
  %at = call <4 x i32> @get(ptr addrspace(1) %places)
  %x = extractelement <4 x i32> %at, i32 0
  %y = extractelement <4 x i32> %at, i32 1
  %z = extractelement <4 x i32> %at, i32 2
  %colour = call <4 x i32> @cw.image.read(i64 %image, i64 %sampler, i32 3, i32 %x, i32 %y, i32 %z)
  call void @put(ptr addrspace(1) %colours, <4 x i32> %colour)
  ret void
}

define void @write(i64 %image, ptr addrspace(1) %places, ptr addrspace(1) %colours) "cw-kernel" {
  %at = call <4 x i32> @get(ptr addrspace(1) %places)
  %x = extractelement <4 x i32> %at, i32 0
  %y = extractelement <4 x i32> %at, i32 1
  %z = extractelement <4 x i32> %at, i32 2
  %colour = call <4 x i32> @get(ptr addrspace(1) %colours)
  call void @cw.image.write(i64 %image, i32 %x, i32 %y, i32 %z, <4 x i32> %colour)
  ret void
}

; The handle comes from memory, and brings its own sampler. A point's w is the level of detail.
define void @sample(ptr addrspace(1) %handle, ptr addrspace(1) %points, ptr addrspace(1) %colours) "cw-kernel" {
  %image = load i64, ptr addrspace(1) %handle
  %sampler = call i64 @cw.image.sampler(i64 %image)
  %bits = call <4 x i32> @get(ptr addrspace(1) %points)
  %point = bitcast <4 x i32> %bits to <4 x float>
  %detail = extractelement <4 x float> %point, i32 3
  %colour = call <4 x i32> @cw.image.sample_level(i64 %image, i64 %sampler, i32 2, <4 x float> %point, <4 x i32> zeroinitializer, float %detail)
  call void @put(ptr addrspace(1) %colours, <4 x i32> %colour)
  ret void
}

define void @gather_cube(i64 %image, i64 %sampler, ptr addrspace(1) %points, ptr addrspace(1) %colours) "cw-kernel" {
  %bits = call <4 x i32> @get(ptr addrspace(1) %points)
  %direction = bitcast <4 x i32> %bits to <4 x float>
  %point = call <4 x float> @cw.image.cube(<4 x float> %direction)
  %colour = call <4 x i32> @cw.image.gather(i64 %image, i64 %sampler, <4 x float> %point, <4 x i32> zeroinitializer, i32 0)
  call void @put(ptr addrspace(1) %colours, <4 x i32> %colour)
  ret void
}

; Adds the image's width to texel (id mod 8, 1), if there is one.
define void @count(i64 %image) "cw-kernel" {
  %id = call i64 @cw.global_id(i32 0)
  %low = trunc i64 %id to i32
  %x = and i32 %low, 7
  %texel = call ptr addrspace(1) @cw.image.address(i64 %image, i32 %x, i32 1, i32 0, i32 4)
  %outside = icmp eq ptr addrspace(1) %texel, null
  br i1 %outside, label %done, label %add
add:
  %width = call i32 @cw.image.query(i64 %image, i32 0)
  atomicrmw add ptr addrspace(1) %texel, i32 %width syncscope("device") monotonic
  br label %done
done:
  ret void
}

define internal <4 x i32> @get(ptr addrspace(1) %array) {
  %id = call i64 @cw.global_id(i32 0)
  %element = getelementptr <4 x i32>, ptr addrspace(1) %array, i64 %id
  %value = load <4 x i32>, ptr addrspace(1) %element
  ret <4 x i32> %value
}

define internal void @put(ptr addrspace(1) %array, <4 x i32> %value) {
  %id = call i64 @cw.global_id(i32 0)
  %element = getelementptr <4 x i32>, ptr addrspace(1) %array, i64 %id
  store <4 x i32> %value, ptr addrspace(1) %element
  ret void
}

declare i64 @cw.global_id(i32)
declare i32 @cw.image.query(i64, i32)
declare i64 @cw.image.sampler(i64)
declare ptr addrspace(1) @cw.image.address(i64, i32, i32, i32, i32)
declare <4 x i32> @cw.image.read(i64, i64, i32, i32, i32, i32)
declare void @cw.image.write(i64, i32, i32, i32, <4 x i32>)
declare <4 x i32> @cw.image.sample_level(i64, i64, i32, <4 x float>, <4 x i32>, float)
declare <4 x i32> @cw.image.gather(i64, i64, <4 x float>, <4 x i32>, i32)
declare <4 x float> @cw.image.cube(<4 x float>)
