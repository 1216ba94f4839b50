// The source of format-1.bin, which is what CL_PROGRAM_BINARIES gave for it in release 0.1.
typedef struct { int base, slope; } Line;

kernel __attribute__((reqd_work_group_size(4, 1, 1))) void k(global int* data, Line line) {
  local float roots[4];
  size_t i = get_local_id(0);
  roots[i] = sqrt((float)data[i]);
  barrier(CLK_LOCAL_MEM_FENCE);
  data[i] = line.base + line.slope * convert_int_rte(roots[3 - i]);
  atomic_inc(&data[4]);
}
