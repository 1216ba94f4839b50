"""OpenCL programs that do what a library must put up with. The argument names one."""

import ctypes
import os
import resource
import signal
import sys
import threading
import time
from contextlib import suppress
from ctypes import byref, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path

BUILD_PROGRAM_FAILURE = -11
# It takes 2^60 steps, and little memory.
ENDLESS = "#if __INCLUDE_LEVEL__ < 60\n#include __FILE__\n#include __FILE__\n#endif\n"


class Session:
    def __init__(self):
        self.cl = cl = ctypes.CDLL("libOpenCL.so.1")
        platform, self.device, name = c_void_p(), c_void_p(), ctypes.create_string_buffer(64)
        cl.clGetPlatformIDs(1, byref(platform), None)
        cl.clGetPlatformInfo(platform, 0x0902, c_size_t(64), name, None)
        assert name.value == b"Crosswarp"
        cl.clGetDeviceIDs(platform, c_uint64(0xFFFFFFFF), 1, byref(self.device), None)
        self.context = self.create("Context", None, 1, byref(self.device), None, None)
        self.queue = self.create("CommandQueue", self.context, self.device, c_uint64(0))

    def create(self, name, *arguments):
        function = getattr(self.cl, f"clCreate{name}")
        function.restype = c_void_p
        handle = function(*arguments, None)
        assert handle, name
        return c_void_p(handle)

    def build(self, source):
        """The program, the call's code and the log."""
        text, log = ctypes.c_char_p(source.encode()), ctypes.create_string_buffer(8192)
        program = self.create("ProgramWithSource", self.context, 1, byref(text), None)
        code = self.cl.clBuildProgram(program, 0, None, b"-I.", None, None)
        self.cl.clGetProgramBuildInfo(program, self.device, 0x1183, c_size_t(8192), log, None)
        return program, code, log.value.decode()

    def failure_of(self, source):
        _, code, log = self.build(source)
        assert code == BUILD_PROGRAM_FAILURE, code
        return log

    def compute(self, value, text=None, items=1 << 16):
        """Builds and runs a kernel that adds `text`, which must come to `value`, to each index."""
        body = f"p[get_global_id(0)] = get_global_id(0) + (\n{text or value}\n);"
        program, code, log = self.build(f"kernel void k(global int* p) {{ {body} }}")
        assert code == 0, log
        cl, result = self.cl, (c_int * items)()
        size = c_size_t(ctypes.sizeof(result))
        kernel = self.create("Kernel", program, b"k")
        data = self.create("Buffer", self.context, c_uint64(1), size, None)
        cl.clSetKernelArg(kernel, 0, c_size_t(8), byref(data))
        grid, unordered = (1, None, byref(c_size_t(items)), None), (0, None, None)
        assert cl.clEnqueueNDRangeKernel(self.queue, kernel, *grid, *unordered) == 0
        cl.clEnqueueReadBuffer(self.queue, data, 1, c_size_t(0), size, result, *unordered)
        assert result[:] == list(range(value, value + items))

    def build_for_ever(self):
        Path("endless.h").write_text(ENDLESS)
        return self.failure_of('#include "endless.h"')


def helpers_of(host):
    """The live compiler processes that work for the process `host`."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if f"\0--compile-for\0{host}\0".encode() in (folder / "cmdline").read_bytes():
                found.append(int(folder.name))
    return found


def until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return result


def is_busy(helper):
    """Only a helper that is compiling has more than one thread."""
    return len(list(Path(f"/proc/{helper}/task").iterdir())) > 1


def in_child(action):
    if (child := os.fork()) == 0:
        action()
        sys.exit(0)
    assert os.waitpid(child, 0)[1] == 0


def plain(session):
    session.compute(1)
    session.compute(2)
    print(len(helpers_of(os.getpid())))


def waits_for_its_children(session):
    session.compute(1)
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return
    raise AssertionError("it has a child that it did not start")


def ignores_children(session):
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    session.compute(1)


def reaps_children(session):
    def reap(*_):
        with suppress(ChildProcessError):
            os.waitpid(-1, os.WNOHANG)

    signal.signal(signal.SIGCHLD, reap)
    session.compute(1)
    session.compute(2)


def is_interrupted(session):
    signal.signal(signal.SIGALRM, lambda *_: None)
    signal.setitimer(signal.ITIMER_REAL, 0.0005, 0.0005)
    session.compute(1, "/*" + " " * 2_000_000 + "*/ 1")
    signal.setitimer(signal.ITIMER_REAL, 0)


def interrupts_its_group(session):
    """As Ctrl-C does at a prompt."""
    os.setpgid(0, 0)
    session.compute(1)
    before = helpers_of(os.getpid())
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.killpg(0, signal.SIGINT)
    session.compute(2)
    assert helpers_of(os.getpid()) == before


def closes_its_files(session):
    session.compute(1)
    os.closerange(3, 1024)
    files = [Path(f"{n}.txt").open("w") for n in range(8)]  # noqa: SIM115
    session.compute(2)
    for file in files:
        with file:
            file.write("mine")
        assert Path(file.name).read_text() == "mine"


def closes_standard_files(session):
    os.closerange(0, 3)
    session.compute(1)
    for number in range(3):
        with suppress(OSError):
            os.write(number, b"to nowhere")
    session.compute(2)


def closes_a_pipe(session):
    reading, writing = os.pipe2(0)
    session.compute(1)
    os.close(writing)
    assert os.read(reading, 1) == b""


def changes_folder(session):
    for value in 1, 2:
        Path("inner").mkdir()
        os.chdir("inner")
        Path("value.h").write_text(str(value))
        session.compute(value, '#include "value.h"')


def limits_file_size(session):
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
    session.compute(1)


def forks(session):
    def child():
        session.compute(2)
        Session().compute(3)
        assert helpers_of(os.getpid())

    session.compute(1)
    in_child(child)
    session.compute(4)


def forks_and_uses_every_core(session):
    def child():
        Session().compute(2, items=1 << 20)
        names = [(task / "comm").read_text() for task in Path("/proc/self/task").iterdir()]
        assert names.count("crosswarp-cpu\n") == workers

    session.compute(1, items=1 << 20)
    names = [(task / "comm").read_text() for task in Path("/proc/self/task").iterdir()]
    workers = names.count("crosswarp-cpu\n")
    in_child(child)


def start_endless_build(session):
    session.compute(1)
    (helper,) = helpers_of(os.getpid())
    logs = []
    thread = threading.Thread(target=lambda: logs.append(session.build_for_ever()), daemon=True)
    thread.start()
    until(lambda: is_busy(helper))
    return helper, thread, logs


def forks_during_a_build(session):
    start_endless_build(session)
    in_child(lambda: Session().compute(2))
    session.compute(3)


def loses_its_compiler(session, name):
    helper, thread, logs = start_endless_build(session)
    os.kill(helper, signal.Signals[name])
    thread.join()
    print(*logs)
    session.compute(2)


def loses_an_idle_compiler(session):
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    session.compute(1)
    (helper,) = helpers_of(os.getpid())
    os.kill(helper, signal.SIGKILL)
    until(lambda: not Path(f"/proc/{helper}/fd/0").exists())
    time.sleep(0.05)
    session.compute(2)


def builds_a_runaway(session, file):
    print(session.failure_of(Path(file).read_text()))
    session.compute(1)


def waits_to_be_killed(session, state):
    """Its child outlives it, until standard input closes."""
    if state == "busy":
        start_endless_build(session)
    else:
        session.compute(1)
    if os.fork() != 0:
        print("ready", flush=True)
    sys.stdin.read()


def waits_and_goes_on(session):
    print("ready", flush=True)
    sys.stdin.read()
    print(session.failure_of("kernel void k() {}"))


def unloads(session):
    driver = os.environ["OCL_ICD_VENDORS"]
    libc = ctypes.CDLL(None)
    session.compute(1, items=1 << 20)
    handle = ctypes.CDLL(driver)._handle
    # Its own reference, and then the loader's.
    assert libc.dlclose(c_void_p(handle)) == libc.dlclose(c_void_p(handle)) == 0
    assert libc.dlclose(c_void_p(session.cl._handle)) == 0
    time.sleep(0.05)  # The driver's threads are still about.
    Session().compute(2)


if __name__ == "__main__":
    globals()[sys.argv[1]](Session(), *sys.argv[2:])
