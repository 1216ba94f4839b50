import crosswarp
import numpy as np

SOURCE = """
kernel void saxpy(constant float& a, const device float* x, device float* y,
                  uint i [[thread_position_in_grid]]) {
  y[i] += a * x[i];
}
"""

saxpy = crosswarp.Device().compile(SOURCE, "metal").kernel("saxpy")
x, y = np.arange(4, dtype=np.float32), np.arange(4, dtype=np.float32)
saxpy(2, x, y, global_size=4)
print(y.tolist())
