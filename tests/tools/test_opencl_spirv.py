"""OpenCL's SPIR-V, from Clang, must give what its source gives."""

import sys
from pathlib import Path

import pytest
from harness import call, crosswarp

SOURCE = """
typedef struct { int shift; float3 gain; } Settings;
constant short kTable[4] = {1, -2, 3, -4};
kernel void k(global const float4* in, global int* out) {
  local float4 tile[8];
  size_t i = get_global_id(0);
  event_t copied = async_work_group_copy(tile, in, 8, 0);
  wait_group_events(1, &copied);
  Settings s = {3, (float3)(2, 3, 4)};
  float4 v = tile[7 - i];
  float whole, part = modf(v.y * 0.25f, &whole);
  int4 n = clamp(convert_int4_sat_rtn(sqrt(v) * 10), 5, 50);
  out[4 * i] = n.x + n.w * 100 + (int)(part * 4 + whole) * 10000;
  out[4 * i + 1] = (int)dot(v.xyz, s.gain) + kTable[i % 4] + mul_hi((uint)i, 1u << 31) + s.shift;
  out[4 * i + 2] = (int)vload3(i, (global const float*)in).z + convert_uchar_sat((int)i * 70 - 80);
  atomic_add(&out[3], rotate((int)i, 1));
  if (i == 0) printf("%d\\n", (int)v.x);
}"""
HOST = """
from opencl_host import *
module = open("k.spv", "rb").read()
made = create("ProgramWithIL", context, module, c_size_t(len(module)))
assert cl.clBuildProgram(made, 0, None, None, None, None) == 0
assert cl.clSetProgramSpecializationConstant(made, 1, c_size_t(4), b"1234") == -71
create("Kernel", made, b"k")
"""


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_module_agrees_with_its_source(level):
    Path("k.cl").write_text(SOURCE)
    call(
        "clang-22",
        "--target=spirv64v1.2",
        level,
        "-fno-discard-value-names",
        "-c",
        "k.cl",
        "-o",
        "k.spv",
    )
    words = "--global", "8", "--local", "8", "in=f32[32]:iota", "out=i32[32]", "--print", "out"
    expected = crosswarp("run", "k.cl", *words).stdout
    assert len(expected.split()) == 33
    assert crosswarp("run", "k.spv", *words).stdout == expected
    crosswarp(
        "exec",
        "--",
        sys.executable,
        "-Bc",
        HOST,
        "filled_buffer",
        PYTHONPATH=str(Path(__file__).parent),
    )


@pytest.mark.parametrize("storage", ["Input", "UniformConstant", "CrossWorkgroup"])
def test_a_built_in_variable_may_have_any_storage_class(storage):
    Path("k.spvasm").write_text(f"""
        OpCapability Addresses
        OpCapability Kernel
        OpCapability Int64
        OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %k "k" {"%ids" if storage == "Input" else ""}
        OpName %out "out"
        OpDecorate %ids BuiltIn GlobalInvocationId
        %void = OpTypeVoid
        %ulong = OpTypeInt 64 0
        %triple = OpTypeVector %ulong 3
        %to_triple = OpTypePointer {storage} %triple
        %to_ulong = OpTypePointer CrossWorkgroup %ulong
        %signature = OpTypeFunction %void %to_ulong
        %ids = OpVariable %to_triple {storage}
        %k = OpFunction %void None %signature
        %out = OpFunctionParameter %to_ulong
        %start = OpLabel
        %all = OpLoad %triple %ids
        %x = OpCompositeExtract %ulong %all 0
        %place = OpInBoundsPtrAccessChain %to_ulong %out %x
        OpStore %place %x
        OpReturn
        OpFunctionEnd""")
    call("spirv-as", "--target-env", "spv1.0", "k.spvasm", "-o", "k.spv")
    printed = crosswarp("run", "k.spv", "--global", "3", "out=u64[3]", "--print", "out").stdout
    assert printed.split() == ["0", "1", "2"]
