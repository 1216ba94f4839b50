import re
from pathlib import Path

import numpy as np
import pytest
from harness import crosswarp
from metal import DEVICES, HERE, PRELUDE, run, write

LANGUAGE = HERE / "kernels/language.metal"


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("case", re.findall(r"^CASE\((\w+)", LANGUAGE.read_text(), re.M))
def test_case(case, device):
    result = crosswarp(
        *("run", LANGUAGE, "--kernel", case, "--device", device, "--global", "72", "--local", "72"),
        *("failed=i32[1]", "ones=i32[2]:iota", "memory=f32[8]", "--print", "failed"),
    )
    assert (result.stdout, result.stderr) == ("0\n", "")


CONSTANTS = """
constant bool scales [[function_constant(0)]];
constant float2 shift [[function_constant(1 + 1)]];
constant int given [[function_constant(7)]];
constant int count = is_function_constant_defined(given) ? given : 3;
constant float twice = 2 * shift.y;
kernel void k(device float* out, constant float& factor [[function_constant(scales)]]) {
  *out = (count + twice) * (scales ? factor : 1);
}"""


@pytest.mark.parametrize(
    ("words", "status", "expected"),
    [
        ("--constant scales=0 --constant shift=0,0.25", 0, "3.5"),
        ("--constant scales=1 --constant 2=0,1 --constant given=8 factor=3", 0, "30"),
        ("--constant scales=0", 2, "needs --constant shift=VALUE"),
        ("--constant shift=0,1 factor=1", 2, "needs --constant scales=VALUE"),
        ("--constant scale=0 factor=1", 2, "no kernel uses a function constant 'scale'"),
    ],
)
def test_function_constants(words, status, expected):
    launch = f"--global 1 out=f32[1] --print out {words}".split()
    result = crosswarp("run", write(CONSTANTS), *launch, status=status)
    assert expected in result.stderr if status else result.stdout.strip() == expected


TEMPLATES = """
template <class T, int N> [[kernel]] void fill(device T* out) { *out = N; }
template [[host_name("fill_" "half")]] kernel decltype(fill<half, 2>) fill<half, 2>;
typedef decltype(fill<int, 0>) Fill;
template [[host_name("fill_int")]] [[kernel]] Fill fill<int, 3>;
namespace space { kernel void fill(device float* out) { *out = 5; } }"""


@pytest.mark.parametrize(
    ("name", "element", "value"),
    [
        ("fill_half", "f16", 2),
        ("fill_int", "i32", 3),
        ("fill<float,4>", "f32", 4),
        ("space::fill", "f32", 5),
        ("fill<int, 3>", "i32", 3),
    ],
)
def test_kernel_names(name, element, value):
    words = ("--kernel", name, "--global", "1", f"out={element}[1]", "--print", "out")
    assert float(crosswarp("run", write(TEMPLATES), *words).stdout) == value


@pytest.mark.parametrize("device", DEVICES)
def test_ragged_groups_and_arguments_by_value(device):
    source = """struct Shape { ushort width; packed_float3 weights; float2x2 unused; };
    kernel void k(device float* out, constant Shape& shape, device const int& base,
                  uint2 at [[thread_position_in_grid]], uint2 size [[threads_per_threadgroup]],
                  uint2 full [[dispatch_threads_per_threadgroup]]) {
      out[at.y * shape.width + at.x] = base + dot(shape.weights, float3(float2(size), full.x));
    }"""
    words = "--global 5,3 --local 4,2 shape.width=5 shape.weights=1,10,100 shape.unused=0,0,0,0"
    out = run(source, *words.split(), "base=1000", "--device", device, out=np.zeros((3, 5), "f"))
    assert out["out"].tolist() == [[1424] * 4 + [1421]] * 2 + [[1414] * 4 + [1411]]


def test_macros_and_odd_files_do_not_upset_the_library():
    body = "kernel void k(device T* x) { *x = max(N, 2) + sqrt(4.0); }\n"
    Path("é k.metal").write_bytes(b"\xef\xbb\xbf" + (PRELUDE + body).replace("\n", "\r\n").encode())
    words = ["-DT=float", "-DN=3", "-Da=?", "--global", "1", "x=f32[1]", "--print", "x"]
    assert crosswarp("run", "é k.metal", *words).stdout == "5\n"


def test_logging():
    source = 'kernel void k() { os_log_default.log_info("%d of %.1f", short(3), 4.5h); }'
    assert crosswarp("run", write(source), "--global", "1").stdout == "3 of 4.5\n"


ERRORS = {
    "kernel void k(device float4* v) { *v = int4(1); }": "incompatible type",
    "kernel void k(device float4* v) { *v = float4(1, 2, 3); }": "too few elements",
    "kernel void k(constant int& n) { n = 1; }": "'constant int &'",
    "kernel void k(device int* p) { threadgroup int* q = p; }": "'threadgroup int *'",
    "kernel void k(int n) {}": "cannot take 'int' by value",
    "kernel void k(thread int* p) {}": "must be to device, constant or threadgroup",
    "kernel void k(float i [[thread_position_in_grid]]) {}": "needs uint or ushort",
    "kernel void k(device int* p [[texture(0)]]) {}": "does not fit",
    "kernel int k() { return 0; }": "returns void",
    "kernel void k(texture2d<float> t) { t.write(0, uint2(0)); }": "does not allow writing",
    "int counter;": "must be in the constant address space",
    "void f(); kernel void k() { f(); }": "undefined reference to function 'f()'",
    "kernel void k(device half* h) { *h = as_type<half>(1); }": "as_type",
    "kernel void k(device int* p [[buffer(": "expected",
}
WARNINGS = {
    "void f(thread int& n) {} kernel void k(device int* p) { f(*p); }": "device memory is used as",
    "kernel void k(device int* p) { *(threadgroup int*)p = 1; }": "one to threadgroup memory",
    "void f(int* n) {}": "does not say its address space",
    "void f() { double d; }": "Metal has no 'double'",
    "void f() { goto end; end:; }": "Metal has no 'goto'",
    "void f(float x) { bfloat b = x; }": "becomes a bfloat without a cast",
    "void f() { threadgroup int n; }": "only a kernel may declare",
    "void f() { float kernel[9]; }": "'kernel' is a keyword",
    "const int n = 3;": "lacks 'constant'",
    "kernel void k(device int* a [[buffer(1)]], device int* b [[buffer(1)]]) {}": "[[buffer(1)]]",
    "kernel void k(device int* a [[buffer(31)]]) {}": "above 30",
    "kernel void k(uint a [[thread_position_in_grid]], uint2 b [[threads_per_grid]]) {}": "differ",
}


@pytest.mark.parametrize("source", ERRORS)
def test_an_error_is_at_the_users_line(source):
    report = crosswarp("compile", write(source), status=1).stderr
    assert re.search(r"^k.metal:3:\d+: error: ", report, re.M)
    assert ERRORS[source] in report


@pytest.mark.parametrize("source", WARNINGS)
def test_what_apple_rejects_is_a_warning(source):
    first = crosswarp("compile", write(source)).stderr.splitlines()[0]
    assert re.match(r"k.metal:3:\d+: warning: .*Apple's compiler rejects this", first)
    assert WARNINGS[source] in first
