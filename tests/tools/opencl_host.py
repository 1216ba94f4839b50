"""Small OpenCL host programs, some of them wrong. The argument names one."""

import ctypes
import sys
from ctypes import byref, c_size_t, c_uint64, c_void_p

SOURCE = b"""
kernel void bump(global int* data) { data[get_global_id(0)] += 1; }
kernel void remember(global int* data, global ulong* slot) { *slot = (ulong)data; }
kernel void follow(global ulong* slot) { *(global int*)*slot = 1; }
"""
READ_WRITE, READ_ONLY = 1, 4
cl = ctypes.CDLL("libOpenCL.so.1")


def create(name, *arguments):
    function = getattr(cl, f"clCreate{name}")
    function.restype = c_void_p
    handle = function(*arguments, None)
    assert handle, name
    return c_void_p(handle)


platform, device, name = c_void_p(), c_void_p(), ctypes.create_string_buffer(64)
cl.clGetPlatformIDs(1, byref(platform), None)
cl.clGetPlatformInfo(platform, 0x0902, c_size_t(64), name, None)
assert name.value == b"Crosswarp"
cl.clGetDeviceIDs(platform, c_uint64(0xFFFFFFFF), 1, byref(device), None)
context = create("Context", None, 1, byref(device), None, None)
first, second = (create("CommandQueue", context, device, c_uint64(0)) for _ in range(2))
program = create("ProgramWithSource", context, 1, byref(ctypes.c_char_p(SOURCE)), None)
assert cl.clBuildProgram(program, 0, None, None, None, None) == 0


def buffer(flags=READ_WRITE, filled=True):
    made = create("Buffer", context, c_uint64(flags), c_size_t(256), None)
    if filled:
        zero, sizes = c_uint64(), map(c_size_t, (8, 0, 256))
        assert cl.clEnqueueFillBuffer(first, made, byref(zero), *sizes, 0, None, None) == 0
        cl.clFinish(first)
    return made


def waits(event):
    return (1, byref(event)) if event else (0, None)


def launch(queue, name, *buffers, items=32, offset=0, after=None):
    kernel, event = create("Kernel", program, name), c_void_p()
    for index, argument in enumerate(buffers):
        cl.clSetKernelArg(kernel, index, c_size_t(8), byref(argument))
    grid = (1, byref(c_size_t(offset)), byref(c_size_t(items)), None)
    assert cl.clEnqueueNDRangeKernel(queue, kernel, *grid, *waits(after), byref(event)) == 0
    cl.clReleaseKernel(kernel)
    return event


def two_launches(event=False, finish=False, offset=0):
    data = buffer()
    done = launch(first, b"bump", data)
    if finish:
        cl.clFinish(first)
    launch(second, b"bump", data, offset=offset, after=done if event else None)


def out_of_order(between):
    queue, data, other = create("CommandQueue", context, device, c_uint64(1)), buffer(), buffer()
    done = launch(queue, b"bump", data)
    unrelated = launch(queue, b"bump", other)
    if between == "marker":
        cl.clEnqueueMarkerWithWaitList(queue, 0, None, byref(done))
    elif between == "unused_marker":
        cl.clEnqueueMarkerWithWaitList(queue, 0, None, None)
    elif between in ("barrier", "narrow_barrier"):
        cl.clEnqueueBarrierWithWaitList(queue, *waits(between != "barrier" and unrelated), None)
    elif between == "finish":
        cl.clFinish(queue)
    after = {"event": done, "marker": done, "wrong_event": unrelated}.get(between)
    launch(queue, b"bump", data, after=after)
    cl.clFinish(queue)


def launch_and_read(event):
    data, host = buffer(), ctypes.create_string_buffer(256)
    done = launch(first, b"bump", data)
    after = waits(done if event else None)
    cl.clEnqueueReadBuffer(second, data, 1, c_size_t(0), c_size_t(256), host, *after, None)


def follow_pointer(release):
    data, slot = buffer(), buffer()
    launch(first, b"remember", data, slot, items=1)
    cl.clFinish(first)
    if release:
        cl.clReleaseMemObject(data)
    launch(first, b"follow", slot, items=1)


{
    "two_queues": two_launches,
    "with_event": lambda: two_launches(event=True),
    "with_finish": lambda: two_launches(finish=True),
    "two_halves": lambda: two_launches(offset=32),
    "copy_during_kernel": lambda: launch_and_read(event=False),
    "copy_after_kernel": lambda: launch_and_read(event=True),
    "new_buffer": lambda: launch(first, b"bump", buffer(filled=False)),
    "filled_buffer": lambda: launch(first, b"bump", buffer()),
    "read_only": lambda: launch(first, b"bump", buffer(READ_ONLY)),
    "stale_pointer": lambda: follow_pointer(release=True),
    "live_pointer": lambda: follow_pointer(release=False),
}.get(sys.argv[1], lambda: out_of_order(sys.argv[1].removeprefix("unordered_")))()
cl.clFinish(first)
cl.clFinish(second)
