// The entries are stored column by column, and a negative column marks padding.
kernel void spmv_ell(global const int* columns, global const float* values, global const float* x,
                     global float* y, int entries) {
  size_t row = get_global_id(0), rows = get_global_size(0);
  float sum = 0.0f;
  for (int j = 0; j < entries; j++) {
    int column = columns[j * rows + row];
    if (column >= 0)
      sum += values[j * rows + row] * x[column];
  }
  y[row] = sum;
}
