// Adds up an array. Each group reduces its part in work-group memory, then adds it to the total.
// The group's size must be a power of two.
//
//   crosswarp run examples/sum.cl --global 4096 --local 256 values='i32[4096]:iota' \
//       partial='local[1024]' total='i32[1]' --print total

kernel void sum(global const int* values, local int* partial, global int* total) {
  int i = get_local_id(0);
  partial[i] = values[get_global_id(0)];
  for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < step)
      partial[i] += partial[i + step];
  }
  if (i == 0)
    atomic_add(total, partial[0]);
}
