"""What sharing a CUDA array asks of NVIDIA's driver, and in what order, with a stand-in for it."""

import re
import sys
from pathlib import Path

from harness import ROOT, call

# Its memory is the host's. GPU 0 is too old for Crosswarp, so cuda:0 is CUDA's GPU 1.
DRIVER = r"""
#include <stdio.h>
#include <stdlib.h>
#define SAY(...) (printf(__VA_ARGS__), fflush(stdout), 0)
#define GIVE(place, value) (*(place) = (value), 0)
static _Thread_local long context;
int cuDriverGetVersion(int* version) { return GIVE(version, 12040); }
int cuDeviceGetCount(int* count) { return GIVE(count, 2); }
int cuDeviceGet(int* device, int ordinal) { return GIVE(device, ordinal); }
int cuDeviceTotalMem_v2(long* bytes) { return GIVE(bytes, 1 << 30); }
int cuDeviceGetAttribute(int* value, int which, int device) {
  return GIVE(value, which == 75 ? 5 + 4 * device : which == 97 ? 100000 : which == 16);
}
int cuDevicePrimaryCtxRetain(long* made, int device) { return GIVE(made, 100 + device); }
int cuCtxGetCurrent(long* current) { return GIVE(current, context); }
int cuCtxSetCurrent(long current) { return GIVE(&context, current); }
int cuLinkComplete(void* link, char** image, long* size) { *size = 1; return GIVE(image, ""); }
int cuFuncGetAttribute(int* value, int which) { return GIVE(value, which == 0 ? 1024 : 0); }
int cuMemAlloc_v2(void** address, long bytes) { return GIVE(address, aligned_alloc(512, bytes)); }
int cuMemAllocHost_v2(void** address, long bytes) { return cuMemAlloc_v2(address, bytes); }
int cuStreamCreate(long* stream) { return GIVE(stream, 7); }
int cuEventCreate(long* event) { return GIVE(event, 8); }
int cuStreamQuery() { return 600; }
int cuEventQuery() { return 600; }
int cuCtxSynchronize() { return SAY("await context %ld\n", context); }
int cuStreamSynchronize(long stream) {
  return stream == 1 ? SAY("await default stream of %ld\n", context) : SAY("wait\n");
}
int cuEventSynchronize() { return SAY("wait\n"); }
int cuMemcpyAsync() { return SAY("copy\n"); }
int cuLaunchKernel(void* f, int x, int y, int z, int w, int h, int d, int shared, long stream,
                   long** parameters, long** extra) {
  return SAY("launch in %ld on %#lx\n", context, *(parameters ? parameters[0] : extra[1]));
}
"""

SCRIPT = """
import crosswarp, numpy
from test_dlpack import Edited, inside, program

class Tensor(Edited):
    def __init__(self, gpu=1):
        fields = {"device_type": 2, "device_id": gpu, "data": 0x7000, "byte_offset": 0x10}
        super().__init__(crosswarp.Device("cpu").zeros(4, "f4"), (2, gpu), **fields)
    def __dlpack__(self, **options):
        print("asked for stream", options["stream"])
        return super().__dlpack__(**options)

gpu = crosswarp.Device("cuda:0")
twice = program(gpu).kernel("twice")
print("= argument")
twice(Tensor(), global_size=4)
print("= imported")
buffer = crosswarp.from_dlpack(Tensor())
twice(buffer[1:], global_size=3)
print("= exported")
own = gpu.empty(4, "f4")
capsule = own.__dlpack__(stream=5, max_version=(1, 0))
assert own.__dlpack_device__() == (inside(capsule).device_type, inside(capsule).device_id) == (2, 1)
print("at", hex(inside(capsule).data))
twice(own, global_size=4)
print("= released")
del own, capsule
print("= elsewhere")
try:
    twice(Tensor(gpu=0), global_size=4)
except ValueError as error:
    print("refused" if "on CUDA's GPU 0, and the kernel on cuda:0" in str(error) else error)
"""


def test_a_foreign_pointer_is_used_in_place_in_the_primary_context_after_its_producer():
    table = (ROOT / "src/runtime/cuda/driver.def").read_text()
    others = [name for name in re.findall(r", (cu[A-Z]\w+),", table) if name + "(" not in DRIVER]
    Path("driver.c").write_text(DRIVER + "".join(f"int {f}() {{ return 0; }}\n" for f in others))
    call("gcc", "-shared", "-fPIC", "driver.c", "-o", "libcuda.so.1")
    script = f"import sys; sys.path.append({str(Path(__file__).parent)!r})\n{SCRIPT}"
    settings = {"LD_LIBRARY_PATH": str(Path.cwd()), "CROSSWARP_CACHE_DIR": "cache"}
    said = call(sys.executable, "-u", "-c", script, **settings).stdout
    parts = [part.splitlines() for part in re.sub("(wait\n)+", "wait\n", said).split("= ")[1:]]
    steps = {name: lines for name, *lines in parts}

    asked, context = "asked for stream 1", "await context 101"
    own = steps["exported"][0].removeprefix("at ")
    assert steps == {
        "argument": [asked, "await default stream of 101", "launch in 101 on 0x7010", "wait"],
        "imported": [asked, context, "launch in 101 on 0x7014", "wait"],
        "exported": [f"at {own}", context, f"launch in 101 on {own}", "wait"],
        "released": [context],
        "elsewhere": [asked, "refused"],
    }
