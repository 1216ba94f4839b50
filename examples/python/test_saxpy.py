import crosswarp
import numpy as np


def test_saxpy(device: crosswarp.Device) -> None:
    saxpy = device.load("examples/saxpy.metal").kernel()
    x, y = np.arange(100, dtype=np.float32), np.ones(100, np.float32)
    saxpy(a=2, x=x, y=y, global_size=100)
    assert (y == 2 * x + 1).all()
