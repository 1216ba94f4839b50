"""Other Python threads run while we wait or compile. Otherwise these scripts would never end."""

import sys

from harness import call

WAITS = """
import threading, crosswarp, numpy
source = "kernel void k(volatile global int* flags) { flags[0] = 1; while (!flags[1]); }"
kernel = crosswarp.Device("cpu").compile(source, "opencl").kernel()
flags = numpy.zeros(2, "i4")
thread = threading.Thread(target=lambda: kernel(flags, global_size=1))
thread.start()
while not flags[0]:
    pass
flags[1] = 1
thread.join()
print("done")
"""

COMPILES = """
import os, threading, crosswarp
os.mkfifo("k.cl")
device, programs = crosswarp.Device("cpu"), []
thread = threading.Thread(target=lambda: programs.append(device.load("k.cl")))
thread.start()
with open("k.cl", "w") as pipe:
    pipe.write("kernel void done() {}")
thread.join()
print(*programs[0].names)
"""

ENDS_WHILE_A_THREAD_LAUNCHES = """
import threading, crosswarp, numpy
source = "kernel void k(global int* n) { ++*n; }"
kernel = crosswarp.Device("cpu").compile(source, "opencl").kernel()
count = numpy.zeros(1, "i4")
def launch():
    while True:
        kernel(count, global_size=1)
threading.Thread(target=launch, daemon=True).start()
while count[0] < 100:
    pass
print("done")
"""


def test_waiting():
    assert call(sys.executable, "-c", WAITS).stdout == "done\n"


def test_compiling():
    assert call(sys.executable, "-c", COMPILES).stdout == "done\n"


def test_a_daemon_thread_does_not_spoil_the_exit():
    result = call(sys.executable, "-c", ENDS_WHILE_A_THREAD_LAUNCHES)
    assert (result.stdout, result.stderr) == ("done\n", "")
