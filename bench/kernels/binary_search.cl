kernel void binary_search(global const uint* sorted, global const uint* keys, global int* found,
                          int n) {
  int i = get_global_id(0);
  uint key = keys[i];
  int low = 0, high = n - 1, result = -1;
  while (low <= high) {
    int middle = (low + high) / 2;
    uint value = sorted[middle];
    if (value == key) {
      result = middle;
      break;
    }
    if (value < key)
      low = middle + 1;
    else
      high = middle - 1;
  }
  found[i] = result;
}
