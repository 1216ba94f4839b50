// The source of format-1.metallib: crosswarp compile format-1.metal -o format-1.metallib
constant int slope [[function_constant(2)]];

kernel void k(device int* data, constant int& base, uint i [[thread_position_in_grid]]) {
  data[i] = base + slope * data[i];
}
