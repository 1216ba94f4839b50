// CHECK: .version 8.0
// CHECK: .target sm_70
// CHECK-NOT: .version
// CHECK-NOT: .const

constant int größen[] = {2, 3, 5, 7};

// CHECK-LABEL: .entry cw_unwritten(
// CHECK-COUNT-3: ld.global.nc.b32
kernel void unwritten(global const int* restrict in, constant int* table, global int* out) {
  out[0] = größen[in[0] + table[0]];
}

// CHECK-LABEL: .entry cw_may_overlap(
// CHECK-NOT: .nc
// CHECK: ld.global.v4.b32
kernel void may_overlap(global const int4* in, global int4* out) {
  out[1] = in[0];
}

// The load must see a neighbour's store, not this work-item's own.
// CHECK-LABEL: .entry cw_exchange(
// CHECK: .maxntid 8, 4, 1
// CHECK: st.global
// CHECK: bar.sync
// CHECK: ld.global.b32
kernel __attribute__((reqd_work_group_size(8, 4, 1))) void exchange(global int* restrict slots,
                                                                    global int* restrict out) {
  slots[get_local_id(0)] = 1;
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[0] = slots[get_local_id(0)];
}

// CHECK-LABEL: .entry cw_large(
// CHECK-NOT: .shared .align
// CHECK: __cw_dynamic_local
// CHECK: 80000
kernel void large(global int* out, local int* sized) {
  local int fixed[20000];
  fixed[get_local_id(0)] = sized[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[0] = fixed[out[1]];
}

typedef struct {
  int values[12];
} Table;

// CHECK-LABEL: .entry cw_by_value(
// CHECK-NOT: .local
// CHECK: ld.param.b32 {{.*}}+8]
// CHECK-NOT: .local
// CHECK: ret;
kernel void by_value(global int* out, Table table) {
  out[0] = table.values[2];
}

// CHECK-LABEL: .entry cw_initialised(
// CHECK-NOT: call
// CHECK: ret;
kernel void initialised(global int* out) {
  int own[12] = {1, 5, 2, 6, 3, 7, 4, 8, 9, 1, 2, 3};
  own[out[0]] = 0;
  out[0] = own[out[1]];
}
