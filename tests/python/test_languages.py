"""Each language, from a string and from a file, and what is special to it."""

import re
import sys
from pathlib import Path

import crosswarp as cw
import numpy as np
import pytest
from harness import EXAMPLES, call, crosswarp

LANGUAGES = {"opencl": "cl", "cuda": "cu", "metal": "metal", "glsl": "comp"}


def saxpy(kernel):
    x, y = np.arange(4, dtype="f4"), np.arange(4, dtype="f4")
    kernel(a=2, x=x, y=y, global_size=4)
    return y.tolist()


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_file_and_a_string(device, language):
    file = EXAMPLES / f"saxpy.{LANGUAGES[language]}"
    assert saxpy(device.load(file).kernel()) == [0, 3, 6, 9]
    assert saxpy(device.compile(file.read_text(), language).kernel()) == [0, 3, 6, 9]


def test_binaries(device):
    call("glslangValidator", "-G", "--auto-map-locations", EXAMPLES / "saxpy.comp", "-o", "k.spv")
    crosswarp("compile", EXAMPLES / "saxpy.metal", "-o", "k.metallib")
    assert saxpy(device.compile(Path("k.spv").read_bytes(), "spirv").kernel()) == [0, 3, 6, 9]
    assert saxpy(device.load("k.metallib").kernel()) == [0, 3, 6, 9]
    with pytest.raises(cw.CompileError):
        device.compile(b"\3\2\x23\7 is not a module", "spirv")


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_compile_error_has_its_line(cpu, language):
    head = {"glsl": "#version 450", "cuda": "__global__"}.get(language, "kernel")
    name = "main" if language == "glsl" else "k"
    with pytest.raises(cw.CompileError, match=r"int n = absent;") as caught:
        cpu.compile(f"{head}\nvoid {name}() {{\n  int n = absent;\n}}", language, name="é k.src")
    assert (caught.value.file, caught.value.line) == ("é k.src", 3)


def test_macros_includes_options_and_warnings(cpu):
    Path("more headers").mkdir()
    Path("more headers/base.h").write_text("#define BASE 40\n#warning mind\n")
    source = '#include "base.h"\nkernel void k(global T* p) { *p = BASE + N + ON + EXTRA; }'
    defines = {"T": "int", "N": "(1 + 1)", "ON": True}
    program = cpu.compile(
        source, "opencl", defines=defines, include_dirs=["more headers"], options=["-DEXTRA=100"]
    )
    program.kernel("k")(out := np.zeros(1, "i4"), global_size=1)
    assert out[0] == 143
    assert "mind" in program.log


def test_what_is_not_there(cpu):
    program = cpu.compile("kernel void a() {} kernel void b(int n) {}", "opencl")
    assert program.names == ("a", "b")
    for attempt, kind, message in [
        (lambda: program.kernel(), ValueError, r"several kernels(.|\n)*b\(int n\)"),
        (lambda: program.kernel("c"), ValueError, "no kernel 'c'"),
        (lambda: program.kernel("a", {"n": 1}), ValueError, "no constant 'n'"),
        (lambda: cpu.compile("", "hlsl"), ValueError, "one of opencl, cuda"),
        (lambda: cpu.compile("", "opencl", options=["-x"]), ValueError, "unknown build option"),
        (lambda: cpu.compile(EXAMPLES, "opencl"), TypeError, "load"),
        (lambda: cpu.load("absent.cl"), FileNotFoundError, "absent.cl"),
        (lambda: cpu.load(__file__), ValueError, "cannot tell the language"),
        (lambda: cw.Device("abacus"), ValueError, "not a device"),
        (lambda: cw.Device("cpu:7"), cw.Error, "there is no device cpu:7"),
    ]:
        with pytest.raises(kind, match=message):
            attempt()


METAL = """
#include <metal_stdlib>
using namespace metal;
constant bool shifts [[function_constant(0)]];
constant int2 shift [[function_constant(1)]];
struct Line { float factor; float table[3]; };
kernel void scale(device float* data, constant float& factor, uint i [[thread_position_in_grid]]) {
  data[i] = data[i] * factor + (shifts ? shift.x - shift.y : 0);
}
kernel void look_up(device float* data, constant Line& line, uint i [[thread_position_in_grid]]) {
  data[i] = line.factor * line.table[i];
}
template <class T, int N> kernel void add(device T* data, uint i [[thread_position_in_grid]]) {
  data[i] += N;
}
"""


def test_metals_constants_references_and_templates(device):
    program = device.compile(METAL, "metal")
    scale = program.kernel("scale", {"shifts": True, 1: (15, 5)})
    data = np.array([1, 2, 3], "f4")
    for factor in 2, np.array([3], "f4"), device.array([0.5], "f4"):
        scale(data, factor, global_size=3, local_size=2)
    assert data.tolist() == [33, 36, 39]
    program.kernel("look_up")(data, {"factor": 2, "table": [1, 2, 3]}, global_size=3)
    program.kernel("add<float,4>")(data, global_size=3)
    assert data.tolist() == [6, 8, 10]
    with pytest.raises(ValueError, match="needs a value for 'shifts'"):
        program.kernel("scale")
    with pytest.raises(ValueError, match=r"'shifts'.*'2' is not a number that bool can hold"):
        program.kernel("scale", {"shifts": 2})


CUDA = """
#include <cuda_bf16.h>
#include <cuda_fp16.h>
template <class T> __global__ void reverse(T* data) {
  extern __shared__ int staged[];
  staged[threadIdx.x] = data[blockIdx.x * blockDim.x + threadIdx.x];
  __syncthreads();
  data[blockIdx.x * blockDim.x + threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}
typedef __nv_bfloat16 Brain;
__global__ void widen(const half* h, half a, Brain b, float2 c, float4* out) {
  *out = make_float4(*h, a, b, c.x - c.y);
}
__device__ int total;
__global__ void count() { atomicAdd(&total, 1); }
__global__ void fetch(int* out) { *out = total; }
"""


def test_cudas_templates_shared_memory_small_floats_and_variables(device):
    program = device.compile(CUDA, "cuda")
    data = np.arange(6, dtype="i2")
    program.kernel("reverse<short>")(data, cw.LocalMemory(12), global_size=6, local_size=3)
    assert data.tolist() == [2, 1, 0, 5, 4, 3]
    out = np.zeros(4, "f4")
    program.kernel("widen")(np.array([1.5], "f2"), 0.25, 1.005, (7, 3), out, global_size=1)
    assert out.tolist() == [1.5, 0.25, 1 + 2**-7, 4]
    program.kernel("count")(global_size=50)
    program.kernel("fetch")(total := np.zeros(1, "i4"), global_size=1)
    assert total[0] == 50


POINTERS = {
    "cuda": """struct View { const float* from; float* to; int first; };
      __global__ void k(View v) {
        v.to[threadIdx.x] = v.from ? v.from[v.first + threadIdx.x] : -1; }""",
    "metal": """struct View { const device float* from; device float* to; int first; };
      kernel void k(constant View& v, uint i [[thread_position_in_grid]]) {
        v.to[i] = v.from ? v.from[v.first + i] : -1; }""",
}


@pytest.mark.parametrize("language", POINTERS)
def test_pointers_inside_a_struct(device, language):
    kernel, out = device.compile(POINTERS[language], language).kernel(), device.zeros(4, "f4")
    kernel({"from": device.array([5, 6, 7], "f4"), "to": out[1:], "first": 1}, global_size=2)
    kernel((None, out, 0), global_size=1)
    assert out.read().tolist() == [-1, 6, 7, 0]
    with pytest.raises(TypeError, match=r"in 'from', a pointer .* in the device's memory"):
        kernel((np.zeros(1, "f4"), out, 0), global_size=1)


GLSL = """#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const float extra = 0.5;
layout(binding = 0) buffer Data { float data[]; };
layout(binding = 1) uniform Line { vec3 weights; float base; float steps[2]; } line;
layout(push_constant) uniform Push { int factor; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  data[i] = line.weights[i] * factor + line.base + line.steps[1] + extra + data.length();
}
"""


def test_a_shaders_blocks_and_specialisation_constants(device):
    program = device.compile(GLSL, "glsl")
    data = np.zeros(3, "f4")
    program.kernel()(data, ((1, 2, 3), 10, (0, 100)), 2, global_size=3)
    assert data.tolist() == [115.5, 117.5, 119.5]
    kernel = program.kernel("main", {0: 3, "extra": 0})
    kernel(Data=data, weights=[1, 2, 3], base=0, steps=[0, 0], factor=-1, global_size=3)
    assert data.tolist() == [2, 1, 0]
    with pytest.raises(ValueError, match="requires 3 x 1 x 1"):
        kernel(data, ((1, 2, 3), 10, (0, 100)), 2, global_size=3, local_size=1)
    with pytest.raises(TypeError, match="'steps' is missing"):
        kernel(data, weights=[1, 2, 3], base=0, factor=1, global_size=3)
    with pytest.raises(ValueError, match="no constant 'absent'"):
        program.kernel("main", {"absent": 1})


def test_a_block_with_an_open_array_and_uniforms_with_defaults(device):
    source = """#version 450
      layout(local_size_x = 1) in;
      layout(binding = 0) buffer List { int count; float items[]; };
      uniform mat3 matrix;
      uniform float extra = 100;
      void main() { items[count++] = matrix[1][2] + extra; }"""
    kernel, matrix = device.compile(source, "glsl").kernel(), np.arange(9).reshape(3, 3)
    block = np.zeros(3, "f4")
    kernel(block, matrix=matrix, global_size=1)
    kernel(block.view([("count", "i4"), ("items", "f4", 2)]), matrix=matrix, extra=0, global_size=1)
    assert (block.view("i4")[0], *block[1:]) == (2, 105, 5)
    with pytest.raises(TypeError, match="not of float64"):
        kernel(np.zeros(3), matrix=matrix, global_size=1)


SAMPLING = {
    "opencl": """kernel void k(read_only image2d_t from, sampler_t how, write_only image2d_t to) {
      int2 at = (int2)(get_global_id(0), get_global_id(1));
      write_imagef(to, at, read_imagef(from, how, convert_float2(at) + (float2)(1, 0.5f))); }""",
    "metal": """using namespace metal;
      kernel void k(texture2d<float> from, sampler how, texture2d<float, access::write> to,
                    uint2 at [[thread_position_in_grid]]) {
        to.write(from.sample(how, float2(at) + float2(1, 0.5)), at); }""",
    "glsl": """#version 450
      layout(local_size_x = 1) in;
      layout(binding = 0) uniform sampler2D from;
      layout(binding = 1, rgba32f) uniform writeonly image2D to;
      void main() { ivec2 at = ivec2(gl_GlobalInvocationID);
        imageStore(to, at, textureLod(from, (at + vec2(1, 0.5)) / vec2(3, 2), 0)); }""",
}


@pytest.mark.parametrize("language", SAMPLING)
def test_images_and_samplers(device, language):
    kernel = device.compile(SAMPLING[language], language).kernel()
    picture = (np.arange(24, dtype="u1") * 10).reshape(2, 3, 4)
    sampler = [] if language == "glsl" else [cw.Sampler("linear")]
    expected = (picture[:, [1, 2, 2]] / 255 + picture / 255) / 2
    for out in np.zeros((2, 3, 4), "f4"), device.zeros((2, 3, 4), "f4"):
        kernel(picture, *sampler, out, global_size=(3, 2))
        np.testing.assert_allclose(out, expected, atol=2e-3)
    if language == "glsl":
        wraps = cw.Sampler("linear", "repeat", normalised=True)
        kernel(picture, out, from_sampler=wraps, global_size=(3, 2))
        np.testing.assert_allclose(
            out, (picture[:, [1, 2, 0]] / 255 + picture / 255) / 2, atol=2e-3
        )
    with pytest.raises(ValueError, match=r"'from'.*u8\[2,3,3\] is not 2 sizes"):
        kernel(picture[..., :3], *sampler, out, global_size=(3, 2))


def test_printf_and_a_failure_are_not_lost_at_exit():
    source = r'kernel void k() { printf("said\\n"); __builtin_trap(); }'
    script = "import crosswarp; device = crosswarp.Device('cpu')\n"
    script += f"device.compile('{source}', 'opencl').kernel()(global_size=1)"
    result = call(sys.executable, "-c", script, status=None)
    assert result.stdout == "said\n"
    assert re.search("Error: .*trapped", result.stderr)
