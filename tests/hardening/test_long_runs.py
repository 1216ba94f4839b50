"""A host that works for long does not grow. As a program, this file is that host."""

import ctypes
import os
import resource
import sys
from ctypes import byref, c_int, c_size_t, c_uint64
from pathlib import Path

import pytest
from harness import TREE, call
from unruly_host import Session

UNORDERED = (0, None, None)


class Counter:
    """A kernel that adds `step` to a number at each launch."""

    def __init__(self, session, step):
        self.cl, self.queue = session.cl, session.queue
        self.program, _, _ = session.build(f"kernel void k(global int* p) {{ *p += {step}; }}")
        self.kernel = session.create("Kernel", self.program, b"k")
        copied = c_uint64(1 << 5)
        self.data = session.create("Buffer", session.context, copied, c_size_t(4), byref(c_int()))
        self.cl.clSetKernelArg(self.kernel, 0, c_size_t(8), byref(self.data))

    def launch(self, times):
        """Each launch makes an event. Returns the number."""
        cl, event, number = self.cl, ctypes.c_void_p(), c_int()
        launch = (self.queue, self.kernel, 1, None, byref(c_size_t(1)), None, 0, None, byref(event))
        for _ in range(times):
            cl.clEnqueueNDRangeKernel(*launch)
            cl.clReleaseEvent(event)
        place = (c_size_t(0), c_size_t(4), byref(number))
        cl.clEnqueueReadBuffer(self.queue, self.data, 1, *place, *UNORDERED)
        return number.value

    def release(self):
        self.cl.clReleaseKernel(self.kernel)
        self.cl.clReleaseProgram(self.program)
        self.cl.clReleaseMemObject(self.data)


def a_million_launches(session):
    counter = Counter(session, 1)
    for done in range(100, 1_000_001, 100):
        assert counter.launch(100) == done
        yield


def ten_thousand_programs(session):
    """One in a hundred is new to the disk cache."""
    for cycle in range(10_000):
        counter = Counter(session, step := cycle // 100)
        assert counter.launch(1) == step
        counter.release()
        yield


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="a sanitizer holds on to freed memory")
@pytest.mark.parametrize("work", ["a_million_launches", "ten_thousand_programs"])
def test_memory_stays_flat(work):
    driver = str(TREE / "lib/libcrosswarp_opencl.so")
    tools = str(Path(__file__).parents[1] / "tools")
    settings = {"OCL_ICD_VENDORS": driver, "CROSSWARP_DEVICE": "cpu", "PYTHONPATH": tools}
    growth = int(call(sys.executable, "-B", __file__, work, **settings).stdout)
    assert growth < 512 << 10  # Under a byte for each launch, or 60 for each program.


if __name__ == "__main__":
    for number, _ in enumerate(globals()[sys.argv[1]](Session())):
        if number == 1000:
            early = resident_bytes()
    print(resident_bytes() - early)
