// A vector of three takes the room of four.
// CHECK-DAG: [8] = {1, 2, 3, 0, 4, 5, 6};
// CHECK-DAG: [16] = {1, 2, 3, 0, 4, 0, 0, 0, 5, 6, 7, 0, 8};
constant uchar3 kRows[] = {(uchar3)(1, 2, 3), (uchar3)(4, 5, 6)};
constant struct {
  uchar3 first;
  uchar second;
} kRecords[] = {{(uchar3)(1, 2, 3), 4}, {(uchar3)(5, 6, 7), 8}};
kernel void tables(global int* p) { *p = kRows[*p].z + kRecords[*p].second; }
