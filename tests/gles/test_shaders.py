"""GLSL and SPIR-V on the command line, on every device."""

import random
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from harness import CROSSWARP, call, crosswarp

EXTENSIONS = """EXT_shader_explicit_arithmetic_types EXT_scalar_block_layout EXT_buffer_reference2
EXT_shader_atomic_float EXT_shader_atomic_int64 KHR_shader_subgroup_arithmetic
KHR_shader_subgroup_ballot
KHR_shader_subgroup_shuffle KHR_shader_subgroup_clustered KHR_shader_subgroup_vote
KHR_memory_scope_semantics"""
HEAD = "#version 460\n" + "".join(f"#extension GL_{name} : enable\n" for name in EXTENSIONS.split())
SCALE = """layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int kCount = 2;
layout(constant_id = 2) const float kGain = 1;
layout(push_constant) uniform Push { vec2 shift; } push;
layout(set = 1, binding = 2) buffer Data { float x[]; } data;
shared float seen[kCount * 2];
void main() {
  uint i = gl_LocalInvocationIndex;
  seen[i] = data.x[i];
  barrier();
  data.x[i] = seen[seen.length() - 1 - i] * kGain + push.shift.y + data.x.length();
}"""


def run(source: str, *words: str, **options: Any) -> Any:
    Path("k.comp").write_text(source)
    return crosswarp("run", "k.comp", *words, **options)


def numbers(ran: Any) -> Any:
    return np.array(ran.stdout.split(), float).tolist()


def spirv(source: str, *flags: str, name: str = "k.comp") -> bytes:
    Path(name).write_text(source)
    call("glslangValidator", "-V", *flags, name, "-o", "k.spv")
    return Path("k.spv").read_bytes()


def test_constants_and_names_in_source_and_in_binary(device: str) -> None:
    spirv("#version 450\n" + SCALE)
    words = [
        "--device",
        device,
        "--global",
        "6",
        "--constant",
        "0=6",
        "--constant",
        "kCount=3",
        "--constant",
        "kGain=0.5",
    ]
    for file, buffer, shift in ("k.comp", "Data", "shift"), ("k.spv", "x", "Push.shift"):
        ran = crosswarp(
            "run", file, *words, f"{buffer}=f32[6]:iota", f"{shift}=0,10", "--print", "data"
        )
        assert numbers(ran) == [18.5, 18, 17.5, 17, 16.5, 16]
    assert (
        "it has kCount, kGain, 0"
        in crosswarp("run", "k.spv", "--global", "1", "--constant", "k=1", status=2).stderr
    )


def test_hlsl(device: str) -> None:
    source = """RWStructuredBuffer<float2> points : register(u0);
    Texture2D<float4> picture : register(t1);
    SamplerState how : register(s2); cbuffer Settings : register(b3) { float gain; };
    groupshared uint count;
    [numthreads(2, 1, 1)] void scale(uint3 id : SV_DispatchThreadID) {
      if (id.x == 0) count = 0;
      GroupMemoryBarrierWithGroupSync(); InterlockedAdd(count, 2);
      GroupMemoryBarrierWithGroupSync();
      points[id.x] = points[id.x] * gain + float2(count, picture.SampleLevel(how, float2(0.5, 0.5),
      0).x); }"""
    spirv(source, "-D", "-S", "comp", "-e", "scale", name="k.hlsl")
    words = "points=f32[4]:iota", "picture=f32[1,2]:iota", "gain=10", "--print", "points"
    assert numbers(crosswarp("run", "k.spv", "--device", device, "--global", "2", *words)) == [
        4,
        10.5,
        24,
        30.5,
    ]


def test_a_source_language_that_is_newer_than_the_validator() -> None:
    source, slang = 3, 11
    words = np.frombuffer(spirv("#version 450\n" + SCALE), np.uint32).copy()
    at = 5
    while words[at] & 0xFFFF != source:
        at += words[at] >> 16
    words[at + 1] = slang
    words.tofile("k.spv")
    assert "define void @main" in crosswarp("compile", "k.spv").stdout


@pytest.mark.parametrize("flag", ["-g", "-gV"])
def test_a_binary_gives_the_checker_its_lines(flag: str) -> None:
    source = """#version 450
    layout(local_size_x = 2) in; layout(binding = 0) buffer O { uint o; };
    void main() {
      o = gl_LocalInvocationIndex;
    }"""
    spirv(source, flag)
    said = crosswarp("run", "k.spv", "--check", "--global", "2", "o=u32[1]", status=3).stderr
    assert said.startswith("k.comp:4:") and "| " + source.splitlines()[3] in said


def test_layouts(device: str) -> None:
    members = "{ float a; vec3 b; float c[2]; layout(row_major) mat2x3 m; S s[2]; }"
    source = f"""{HEAD} layout(local_size_x = 1) in; struct S {{ vec2 p; float q; }};
    layout(std140) uniform A {members} a; layout(std430) buffer B {members} b;
    layout(scalar) buffer C {members} c;
    buffer Out {{ float result[]; }};
    #define COPY(v) {{ S s[2] = v.s; \\
        float all[] = {{v.b.y, v.c[1], v.m[1][2], v.m[int(v.a)].y, s[1].q}}; \\
        for (int i = 0; i < 5; ++i) result[n++] = all[i]; }}
    void main() {{ int n = 0; COPY(a) COPY(b) COPY(c) }}"""
    words = "a=f32[36]:iota", "b=f32[24]:iota", "c=f32[18]:iota", "result=f32[15]", "--print", "Out"
    got = numbers(run(source, "--device", device, "--global", "1", *words))
    assert got == [5, 12, 25, 20, 34, 5, 8, 15, 12, 22, 2, 5, 11, 8, 17]


def test_a_padded_uniform_takes_a_list_of_numbers() -> None:
    source = """#version 450
    layout(local_size_x = 1) in; uniform U { mat2 m; float w[2]; }; buffer O { vec2 o; };
    void main() { o = m * vec2(w[0], w[1]); }"""
    ran = run(source, "--global", "1", "m=1,2,3,4", "w=10,100", "o=f32[2]", "--print", "o")
    assert numbers(ran) == [310, 420]


def test_narrow_and_wide_types_atomics_and_references(device: str) -> None:
    source = f"""{HEAD} layout(local_size_x = 64) in;
    layout(buffer_reference) buffer Node;
    layout(buffer_reference, buffer_reference_align = 4) buffer Node {{ Node next; uint value; }};
    buffer Bytes {{ int8_t bytes[]; }}; buffer Halves {{ float16_t halves[]; }};
    buffer Wide {{ uint64_t total; uint64_t step; }};
    buffer Real {{ float sum; }}; const int kSquares[4] = {{0, 1, 4, 9}};
    void main() {{
      uint i = gl_LocalInvocationIndex;
      bytes[i] = int8_t(kSquares[i % 4]) * bytes[i];
      halves[i] = sqrt(halves[i] * halves[i]) + 0.5hf;
      atomicAdd(total, 1ul << 33);
      atomicAdd(sum, 0.5);
      if (i == 0) step = uint64_t(Node(64ul) + 2);
    }}"""
    words = ["bytes=i8[64]:iota", "halves=f16[64]:iota", "Wide=u64[2]", "sum=f32[1]"]
    got = numbers(
        run(
            source,
            "--device",
            device,
            "--global",
            "64",
            *words,
            *(f"--print={word.split('=')[0]}" for word in words),
        )
    )
    i = np.arange(64)
    assert got[:64] == (i * (i % 4) ** 2).astype(np.int8).tolist()
    assert np.allclose(got[64:128], i + 0.5, atol=0.07) and got[128:] == [64 << 33, 64 + 2 * 12, 32]


def test_images_of_64_bit_integers(device: str) -> None:
    source = f"""{HEAD}#extension GL_EXT_shader_image_int64 : enable
    layout(local_size_x = 8) in; layout(r64ui) uniform u64image2D depth;
    void main() {{
      uint i = gl_LocalInvocationIndex;
      imageAtomicMax(depth, ivec2(0, 0), uint64_t(i) << 40 | (7 - i));
      if (i == 0) imageStore(depth, ivec2(1, 0), imageLoad(depth, ivec2(0, 1)) + (1ul << 35));
    }}"""
    ran = run(source, "--device", device, "--global", "8", "depth=u64[2,2]:iota", "--print=depth")
    assert numbers(ran) == [7 << 40, (1 << 35) + 2, 2, 3]


def test_subgroups_with_inactive_lanes(device: str) -> None:
    source = f"""{HEAD} layout(local_size_x = 48) in; buffer Out {{ int result[][8]; }};
    void main() {{
      int i = int(gl_LocalInvocationIndex);
      if (i % 3 != 0)
        result[i] = int[](subgroupAdd(i), subgroupExclusiveAdd(i),
        int(subgroupInclusiveMax(double(i % 7))),
            subgroupClusteredXor(i, 4), subgroupBroadcastFirst(i), int(subgroupElect()),
            int(subgroupBallotExclusiveBitCount(subgroupBallot(i % 2 == 0))), int(subgroupAny(i ==
            40)));
    }}"""
    expected = []
    for i in range(48):
        lanes = [j for j in range(48) if j % 3 and j // 32 == i // 32]
        before = [j for j in lanes if j < i]
        cluster = np.bitwise_xor.reduce([j for j in lanes if j // 4 == i // 4])
        row = [
            sum(lanes),
            sum(before),
            max(j % 7 for j in [*before, i]),
            cluster,
            lanes[0],
            not before,
        ]
        expected += [*row, sum(j % 2 == 0 for j in before), 40 in lanes] if i % 3 else [0] * 8
    assert (
        numbers(
            run(
                source,
                "--device",
                device,
                "--global",
                "48",
                "result=i32[48,8]",
                "--print",
                "result",
            )
        )
        == expected
    )


def test_opengl_glsl_with_includes_macros_and_windows_text(device: str) -> None:
    Path("é h.glsl").write_bytes(b"\xef\xbb\xbfuniform float gain = 3.0;\r\n")
    source = """\ufeff#version 430\r\n#include "é h.glsl"\r\nlayout(local_size_x = 2) in;
    uniform bool adds;
    layout(binding = 0) uniform atomic_uint count; layout(r32f) uniform image2D picture;
    void main() { ivec2 at = ivec2(gl_GlobalInvocationID); atomicCounterIncrement(count);
      imageStore(picture, at, imageLoad(picture, at) * gain + (adds ? SHIFT : 0)); }"""
    words = "count=u32[1]", "picture=f32[1,2]:iota", "adds=1", "--print=picture", "--print=count"
    ran = run(source, "--device", device, "--global", "2", "-DSHIFT=5", *words)
    assert numbers(ran) == [5, 8, 2]


@pytest.mark.parametrize(
    ("call", "operation"),
    [
        ("barrier()", "barrier(i32 2, i32 2, i32 1)"),
        ("memoryBarrier()", "fence(i32 3, i32 3, i32 7)"),
        ("memoryBarrierBuffer()", "fence(i32 3, i32 3, i32 2)"),
        ("memoryBarrierShared()", "fence(i32 3, i32 3, i32 1)"),
        ("memoryBarrierImage()", "fence(i32 3, i32 3, i32 4)"),
        ("groupMemoryBarrier()", "fence(i32 3, i32 2, i32 7)"),
    ],
)
def test_each_barrier_keeps_its_scope(call: str, operation: str) -> None:
    Path("k.glsl").write_text(
        f"#version 310 es\nlayout(local_size_x = 1) in; void main() {{ {call}; }}"
    )
    assert f"call void @cw.{operation}" in crosswarp("compile", "k.glsl").stdout


def test_errors_are_those_of_the_right_api() -> None:
    for declared in "uniform float a;", "layout(push_constant) uniform P { float a; };":
        source = f"#version 450\n{declared} layout(local_size_x = 1) in;\nvoid main() {{ b = a; }}"
        said = run(source, "--global", "1", status=1).stderr
        assert "k.comp:3: error: 'b' : undeclared identifier\n    3 | void main" in said


def test_an_included_files_push_constants_are_not_blamed() -> None:
    Path("push.glsl").write_text("\n" * 9 + "layout(push_constant) uniform P { float a; };")
    source = '#version 450\n#include "push.glsl"\nvoid main() { b = a; }'
    assert "'b' : undeclared" in run(source, "--global", "1", status=1).stderr


def test_damaged_spirv_gets_a_clear_error() -> None:
    whole = spirv("#version 450\n" + SCALE)
    for size in 0, 3, 20, 101, 200, len(whole) - 4:
        Path("k.spv").write_bytes(whole[:size])
        assert "k.spv: error: invalid SPIR-V: " in crosswarp("compile", "k.spv", status=1).stderr
    chance = random.Random(1)
    for _ in range(40):
        damaged = bytearray(whole)
        damaged[chance.randrange(len(whole)) & ~1] ^= 1 << chance.randrange(6)
        Path("k.spv").write_bytes(damaged)
        ran = subprocess.run([CROSSWARP, "compile", "k.spv"], capture_output=True)
        assert ran.returncode == 0 or (ran.returncode == 1 and b"error: " in ran.stderr), ran.stderr


GLOBAL = "memoryBarrierBuffer(); barrier();"
SCOPED = "atomicAdd(flag[0], 1, {}, 0, 0);"
# The body, what makes it faulty, what repairs it, the kind, and a part of the report.
FAULTS = {
    "shared": ("tile[i] = i; {} o[g] = tile[63 - i];", "", "barrier();", "race", "tile["),
    "no wait": (
        "tile[i] = i; {} o[g] = tile[i ^ 1];",
        "memoryBarrierShared();",
        "barrier();",
        "race",
        "memory barrier alone",
    ),
    "no memory": (
        "o[g] = g; {} tile[i] = o[g ^ 1];",
        "barrier();",
        GLOBAL,
        "race",
        "memoryBarrierBuffer(); barrier()",
    ),
    "subgroup": (
        "tile[i] = i; {} o[g] = tile[i ^ 1];",
        "",
        "subgroupBarrier();",
        "race",
        "subgroupBarrier()",
    ),
    "groups": (
        "if (i == 0) {};",
        "o[0] += 1",
        "atomicAdd(o[0], 1)",
        "race",
        "between two work groups",
    ),
    "scope": (SCOPED, "gl_ScopeWorkgroup", "gl_ScopeDevice", "race", "too narrow"),
    "lock": (
        "if (i == 0) {{ while (atomicCompSwap(flag[0], 0, 1) != 0) {{}} o[0] += 1; "
        "{} atomicExchange(flag[0], 0); }}",
        *("", "memoryBarrierBuffer();", "race", "o[0]"),
    ),
    "image": (
        "imageStore(picture, ivec2({}, 0), ivec4(g));",
        "i",
        "g",
        "race",
        "texel (0,0) of picture: between two work groups",
    ),
    "wrong memory": (
        "imageStore(picture, ivec2(g, 0), ivec4(g)); {}; barrier(); "
        "o[g] = imageLoad(picture, ivec2(g ^ 1, 0)).x;",
        *("memoryBarrierBuffer()", "memoryBarrierImage()", "race", "use memoryBarrierImage()"),
    ),
    "read of the border": (
        "imageStore(picture, ivec2(g, 0), imageLoad(picture, ivec2(g ^ 1, {})) + g);",
        *("0", "-1", "race", "of picture"),
    ),
    "coherent": (
        "memoryBarrierBuffer(); c[g] = g; memoryBarrierBuffer(); {} o[g] = c[g ^ 1];",
        *("", "barrier();", "race", "c[1]"),
    ),
    "unused member": (
        "Pair other = pairs[g ^ 1]; pairs[g].b = other.{} + 1;",
        *("b", "a", "race", "pairs[0].b"),
    ),
    "same value": ("if ({}) o[0] = 1;", "i == 0", "g == 0", "same-value-write", "o[0]"),
    "divergence": ("if ({} < 64) barrier();", "2 * i", "g", "barrier-divergence", "work group"),
    "buffer bounds": ("o[g{}] = 1;", " + 1", "", "out-of-bounds", "o[128]"),
    "shared bounds": ("tile[i{}] = 1;", " + 1", "", "out-of-bounds", "tile[64]"),
    "private bounds": (
        "int own[4] = {{g, g, g, i}}; o[g] = own[i % {}];",
        "5",
        "4",
        "out-of-bounds",
        "",
    ),
    "uninitialised": ("{} o[g] = tile[i];", "", "tile[i] = 1;", "uninitialised", "tile["),
    "deadlock": ("if (g == 0) while (atomicOr(flag[0], 0) == {}) {{}}", "0", "1", "deadlock", ""),
}


@pytest.mark.parametrize("name", FAULTS)
def test_the_checker(name: str) -> None:
    body, fault, repair, kind, part = FAULTS[name]
    source = f"""{HEAD} layout(local_size_x = 64) in; buffer O {{ int o[]; }};
    buffer F {{ int flag[]; }}; coherent buffer C {{ int c[]; }};
    struct Pair {{ int a, b; }}; buffer P {{ Pair pairs[]; }};
    layout(r32i) uniform iimage2D picture; shared int tile[64];
    void main() {{ int i = int(gl_LocalInvocationIndex), g = int(gl_GlobalInvocationID.x);\n"""
    words = ["--check", "--global", "128", "o=i32[128]", "flag=i32[1]", "picture=i32[1,128]"]
    words += ["c=i32[128]", "pairs=i32[256]"]
    said = run(source + body.format(fault) + "\n}", *words, status=3).stderr
    line = source.count("\n") + 1
    assert f"k.comp:{line}: error" in said and f"[{kind}]" in said and part in said
    assert f"{line:5} | {body.format(fault)}" in said
    assert "found no fault" in run(source + body.format(repair) + "\n}", *words).stderr
