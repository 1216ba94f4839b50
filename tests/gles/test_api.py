"""OpenGL's objects, queries and errors. With RENDERER=llvmpipe, Mesa checks the expectations."""

import ctypes
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gl
import numpy as np
import pytest
from harness import call

HEAD = "#version 450\nlayout(local_size_x = 1) in;\n"
OUT = "layout(std430, binding = 0) buffer Out { vec4 result[]; };\n"


@pytest.fixture(autouse=True)
def _context() -> Iterator[None]:
    display, context = gl.context(version=(4, 5))
    assert (
        ctypes.string_at(gl.GetString(gl.RENDERER))
        .decode()
        .startswith(os.environ.get("RENDERER", "Crosswarp"))
    )
    yield
    assert gl.GetError() == 0
    gl.EGL.eglDestroyContext(display, context)


def evaluate(declarations: str, *values: str, prepare: Any = lambda program: None) -> Any:
    body = "".join(f"result[{index}] = vec4({value});" for index, value in enumerate(values))
    prepare(gl.program(f"{HEAD}{OUT}{declarations}\nvoid main() {{ {body} }}"))
    out = gl.buffer(np.zeros(4 * len(values), np.float32))
    gl.DispatchCompute(1, 1, 1)
    gl.MemoryBarrier(gl.ALL_BARRIER_BITS)
    return gl.read(out, np.float32).reshape(-1, 4)


def properties(program: int, interface: int, name: str, *wanted: str) -> Any:
    index = gl.GetProgramResourceIndex(program, interface, name.encode())
    names = np.array([gl.lookup(one) for one in wanted], np.uint32)
    return gl.get(
        "GetProgramResourceiv",
        program,
        interface,
        index,
        len(names),
        names,
        len(names),
        None,
        count=len(names),
    )


@pytest.mark.parametrize(("rows", "compiles"), [(32, True), (33, False)])
def test_a_group_with_too_many_invocations_does_not_compile(rows: int, compiles: bool) -> None:
    shader = gl.shader(
        f"#version 450\nlayout(local_size_x = 32, local_size_y = {rows}) in; void main() {{}}"
    )
    assert gl.get("GetShaderiv", shader, gl.COMPILE_STATUS) == compiles


def test_state_that_only_draws_use_can_be_set() -> None:
    for name in "POLYGON_OFFSET_POINT", "POLYGON_OFFSET_LINE", "LINE_SMOOTH", "COLOR_LOGIC_OP":
        gl.Enable(gl.lookup(name))
        assert gl.get("GetIntegerv", gl.lookup(name)) == 1
    gl.StencilOp(gl.KEEP, gl.KEEP, gl.KEEP)
    gl.ClampColor(gl.CLAMP_READ_COLOR, 0)
    assert gl.get("GetIntegerv", gl.CLAMP_READ_COLOR) == 0


def test_introspection() -> None:
    program = gl.program(
        HEAD
        + """
        struct Light { vec3 colour; bool isOn; };
        layout(std140, binding = 3) uniform Scene { float gain[3]; layout(row_major) mat2x3 turn;
        Light lights[2]; } scene;
        layout(std430, binding = 2) buffer Data { uint count; Light found[]; };
        layout(binding = 1, offset = 8) uniform atomic_uint hits;
        layout(location = 5) uniform ivec2 sizes[3];
        layout(binding = 4) uniform usampler2DArray maps[2];
        uniform float unused;
        void main() { found[count].colour = scene.lights[sizes[count].x].colour * scene.turn[0] *
        scene.gain[count]
            * atomicCounter(hits) * textureSize(maps[count], 0);
            found[1].isOn = scene.lights[count].isOn; }"""
    )
    layout = "TYPE", "OFFSET", "ARRAY_SIZE", "ARRAY_STRIDE", "MATRIX_STRIDE", "IS_ROW_MAJOR"
    assert properties(program, gl.UNIFORM, "Scene.gain", *layout) == [gl.FLOAT, 0, 3, 16, 0, 0]
    assert properties(program, gl.UNIFORM, "Scene.turn", *layout) == [
        gl.FLOAT_MAT2x3,
        48,
        1,
        0,
        16,
        1,
    ]
    assert properties(program, gl.UNIFORM, "Scene.lights[1].isOn", "TYPE", "OFFSET") == [
        gl.BOOL,
        124,
    ]
    assert properties(program, gl.UNIFORM, "hits", "TYPE", "OFFSET") == [
        gl.UNSIGNED_INT_ATOMIC_COUNTER,
        8,
    ]
    assert properties(program, gl.UNIFORM, "maps", "TYPE", "ARRAY_SIZE") == [
        gl.UNSIGNED_INT_SAMPLER_2D_ARRAY,
        2,
    ]
    assert properties(
        program,
        gl.BUFFER_VARIABLE,
        "found[0].colour",
        "OFFSET",
        "TOP_LEVEL_ARRAY_SIZE",
        "TOP_LEVEL_ARRAY_STRIDE",
    ) == [16, 0, 16]
    assert properties(program, gl.UNIFORM_BLOCK, "Scene", "BUFFER_BINDING", "BUFFER_DATA_SIZE") == [
        3,
        128,
    ]
    assert properties(
        program, gl.SHADER_STORAGE_BLOCK, "Data", "BUFFER_BINDING", "BUFFER_DATA_SIZE"
    ) == [2, 32]
    names = b"sizes", b"sizes[2]", b"sizes[3]", b"unused", b"Scene.turn"
    assert [gl.GetUniformLocation(program, name) for name in names] == [5, 7, -1, -1, -1]
    assert gl.get("GetUniformiv", program, gl.GetUniformLocation(program, b"maps[1]")) == 5


def test_uniforms() -> None:
    def prepare(program: int) -> None:
        at = lambda name: gl.GetUniformLocation(program, name.encode())  # noqa: E731
        gl.UniformMatrix3x2fv(at("m"), 1, True, np.arange(6, dtype=np.float32))
        gl.Uniform3fv(at("v[1]"), 5, np.arange(15, dtype=np.float32))
        gl.ProgramUniform1d(program, at("s[1].d"), 2.5)
        gl.Uniform2f(at("s[1].b"), 0, 0.5)
        gl.Uniform1i(at("m"), 1)
        assert gl.GetError() == gl.INVALID_OPERATION

    declared = """uniform mat3x2 m; uniform vec3 v[3]; uniform int first = 7;
    uniform struct S { bvec2 b; double d; } s[2];"""
    got = evaluate(
        declared, "m[1], m[2]", "v[first - 5], first", "s[1].b, s[1].d, s[0].d", prepare=prepare
    )
    assert got.tolist() == [[1, 4, 2, 5], [3, 4, 5, 7], [0, 1, 2.5, 0]]


def test_a_binary_and_spirv_give_the_same_program() -> None:
    source = f"""{HEAD}{OUT}layout(constant_id = 3) const int k = 1;
    void main() {{ result[0] = vec4(k); }}"""
    Path("k.comp").write_text(source)
    call("glslangValidator", "-G", "k.comp", "-o", "k.spv")
    words, shader = np.fromfile("k.spv", np.uint32), gl.CreateShader(gl.COMPUTE_SHADER)
    gl.ShaderBinary(
        1, np.array([shader], np.uint32), gl.SHADER_BINARY_FORMAT_SPIR_V, words, words.nbytes
    )
    gl.SpecializeShader(shader, b"main", 1, np.array([3], np.uint32), np.array([9], np.uint32))
    first = gl.program(shader)
    binary, kind = (
        np.zeros(gl.get("GetProgramiv", first, gl.PROGRAM_BINARY_LENGTH), np.uint8),
        np.zeros(1, np.uint32),
    )
    gl.GetProgramBinary(first, binary.size, None, kind, binary)
    gl.ProgramBinary(second := gl.CreateProgram(), kind.item(), binary, binary.size - 4)
    assert not gl.get("GetProgramiv", second, gl.LINK_STATUS)
    gl.ProgramBinary(second, kind.item(), binary, binary.size)
    gl.UseProgram(second)
    out = gl.buffer(np.zeros(4, np.float32))
    gl.DispatchCompute(1, 1, 1)
    assert gl.read(out, np.float32).tolist() == [9] * 4


def test_buffers() -> None:
    name, target = gl.buffer(np.arange(16, dtype=np.uint32)), gl.SHADER_STORAGE_BUFFER
    gl.ClearBufferSubData(
        target, gl.RGB32UI, 12, 24, gl.RGB_INTEGER, gl.UNSIGNED_BYTE, bytes([7, 8, 9])
    )
    gl.CopyNamedBufferSubData(name, name, 0, 56, 8)
    ctypes.c_uint.from_address(gl.MapBufferRange(target, 40, 8, gl.MAP_WRITE_BIT)).value = 99
    gl.BufferSubData(target, 44, 4, bytes(4))
    assert gl.GetError() == gl.INVALID_OPERATION
    gl.UnmapBuffer(target)
    assert gl.read(name, np.uint32).tolist() == [0, 1, 2, 7, 8, 9, 7, 8, 9, 9, 99, 11, 12, 13, 0, 1]


def test_ranges_lengths_and_stray_indices() -> None:
    gl.program(
        "#version 310 es\nlayout(local_size_x = 64) in; layout(std430) buffer B { int x[]; };"
        """void main() { x[gl_LocalInvocationIndex] = x.length() + x[gl_LocalInvocationIndex +
        99u]; }"""
    )
    name = gl.buffer(np.ones(64, np.int32))
    gl.BindBufferRange(gl.SHADER_STORAGE_BUFFER, 0, name, 64, 20)
    gl.BindBuffer(gl.DISPATCH_INDIRECT_BUFFER, name)
    gl.DispatchComputeIndirect(4)
    assert (
        gl.ClientWaitSync(gl.FenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0), 1, 10**11)
        != gl.TIMEOUT_EXPIRED
    )
    assert gl.read(name, np.int32).tolist() == [1] * 16 + [5] * 5 + [1] * 43


def test_a_persistent_mapping() -> None:
    gl.program(f"{HEAD}buffer B {{ int x; }}; void main() {{ x *= 3; }}")
    gl.BindBufferBase(gl.SHADER_STORAGE_BUFFER, 0, gl.get("GenBuffers", 1))
    gl.BufferStorage(gl.SHADER_STORAGE_BUFFER, 4, None, flags := 0xC3)
    x = ctypes.c_int.from_address(gl.MapBufferRange(gl.SHADER_STORAGE_BUFFER, 0, 4, flags))
    for value in 5, 6:
        x.value = value
        gl.DispatchCompute(1, 1, 1)
        gl.Finish()
        assert x.value == 3 * value


@pytest.mark.parametrize(
    ("internal", "layout", "kind", "pixel", "expected"),
    [
        ("RGB8", "BGR", "UNSIGNED_BYTE", np.uint8([0, 51, 255]), [1, 0.2, 0, 1]),
        ("RG16F", "RG", "FLOAT", np.float32([1.5, -2]), [1.5, -2, 0, 1]),
        ("RGBA8_SNORM", "RGBA", "BYTE", np.int8([127, -127, 0, 127]), [1, -1, 0, 1]),
        ("RGBA8", "RGBA", "UNSIGNED_SHORT_4_4_4_4", np.uint16([0xF305]), [1, 0.2, 0, 1 / 3]),
        ("RGB565", "RGB", "UNSIGNED_SHORT_5_6_5", np.uint16([0xF800]), [1, 0, 0, 1]),
        ("R11F_G11F_B10F", "RGB", "HALF_FLOAT", np.float16([0.5, 3, 8]), [0.5, 3, 8, 1]),
        ("RGB10_A2", "RGBA", "UNSIGNED_SHORT", np.uint16([65535, 0, 0, 21845]), [1, 0, 0, 1 / 3]),
    ],
)
def test_pixels_are_converted_both_ways(
    internal: str, layout: str, kind: str, pixel: Any, expected: Any
) -> None:
    gl.BindTexture(gl.TEXTURE_2D, gl.get("GenTextures", 1))
    gl.TexImage2D(
        gl.TEXTURE_2D, 0, gl.lookup(internal), 1, 1, 0, gl.lookup(layout), gl.lookup(kind), pixel
    )
    assert np.allclose(evaluate("uniform sampler2D t;", "texture(t, vec2(0))"), [expected])
    gl.GetTexImage(
        gl.TEXTURE_2D, 0, gl.lookup(layout), gl.lookup(kind), back := np.zeros_like(pixel)
    )
    assert back.tolist() == pixel.tolist()


def test_sampling() -> None:
    gl.BindTexture(gl.TEXTURE_2D, gl.get("GenTextures", 1))
    gl.TexImage2D(gl.TEXTURE_2D, 0, gl.R32F, 2, 2, 0, gl.RED, gl.FLOAT, np.float32([1, 2, 3, 6]))
    declared = "uniform sampler2D t;"
    assert evaluate(declared, "texture(t, vec2(0.5))").tolist() == [[0, 0, 0, 1]], (
        "it is incomplete"
    )
    gl.GenerateMipmap(gl.TEXTURE_2D)
    values = [
        "texture(t, vec2(0.5, 0.25)).x",
        "textureLod(t, vec2(0.2), 1).x",
        "textureGather(t, vec2(0.5))",
    ]
    values += [
        "textureOffset(t, vec2(0.25), ivec2(1, 3)).x",
        "textureSize(t, 1), textureQueryLevels(t), 0",
    ]
    values += [
        "textureGrad(t, vec2(0.2), vec2(1, 0), vec2(0)).x",
        "textureProj(t, vec3(3, 1, 4)).x",
    ]
    expected = [[1.5] * 4, [3] * 4, [3, 6, 2, 1], [6] * 4, [1, 1, 2, 0], [3] * 4, [2] * 4]
    assert evaluate(declared, *values).tolist() == expected
    gl.BindSampler(0, sampler := gl.get("GenSamplers", 1))
    gl.SamplerParameteri(sampler, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_BORDER)
    gl.SamplerParameterfv(sampler, gl.TEXTURE_BORDER_COLOR, np.float32([9, 9, 9, 9]))
    gl.TexParameteri(gl.TEXTURE_2D, gl.TEXTURE_SWIZZLE_B, gl.RED)
    assert evaluate(declared, "texture(t, vec2(2, 0.25))").tolist() == [[9, 0, 9, 1]]


def test_layers_cubes_and_buffer_textures() -> None:
    cube, layers, line = (
        gl.get("CreateTextures", target, 1)
        for target in (gl.TEXTURE_CUBE_MAP, gl.TEXTURE_2D_ARRAY, gl.TEXTURE_BUFFER)
    )
    gl.TextureStorage2D(cube, 1, gl.R32F, 1, 1)
    gl.TextureParameteri(cube, gl.TEXTURE_MAG_FILTER, gl.NEAREST)
    gl.TextureStorage3D(layers, 1, gl.R32UI, 1, 1, 6)
    gl.TextureSubImage3D(
        cube, 0, 0, 0, 0, 1, 1, 6, gl.RED, gl.FLOAT, np.arange(6, dtype=np.float32)
    )
    gl.TextureSubImage3D(
        layers, 0, 0, 0, 0, 1, 1, 6, gl.RED_INTEGER, gl.UNSIGNED_INT, np.arange(6, dtype=np.uint32)
    )
    gl.TextureBuffer(line, gl.RG16I, gl.buffer(np.int16([1, 2, -3, 4])))
    gl.BindTextures(0, 2, np.uint32([cube, line]))
    gl.BindImageTexture(0, layers, 0, False, 4, gl.READ_WRITE, gl.R32UI)
    declared = """uniform samplerCube c; layout(binding = 1) uniform isamplerBuffer b;
    layout(r32ui) uniform uimage2D i;"""
    got = evaluate(
        declared,
        "texture(c, vec3(0, -1, 0)).x, texelFetch(b, 1).xy, imageAtomicAdd(i, ivec2(0), 10u)",
    )
    assert got.tolist() == [[3, -3, 4, 4]]
    assert gl.get("GetTextureImage", layers, 0, gl.RED_INTEGER, gl.UNSIGNED_INT, 24, count=6) == [
        0,
        1,
        2,
        3,
        14,
        5,
    ]


def test_clearing_within_a_scissor_and_packing_rows() -> None:
    gl.attach(gl.texture(gl.RGBA8, np.zeros((2, 3, 4), np.uint8)))
    gl.Enable(gl.SCISSOR_TEST)
    gl.Scissor(1, 1, 9, 9)
    gl.ClearColor(1, 0.2, 0, 0)
    gl.Clear(gl.COLOR_BUFFER_BIT)
    gl.ReadPixels(0, 0, 3, 2, gl.RGB, gl.UNSIGNED_BYTE, rows := np.ones((2, 12), np.uint8))
    assert rows.tolist() == [[0] * 9 + [1] * 3, [0, 0, 0, 255, 51, 0, 255, 51, 0, 1, 1, 1]]


@pytest.mark.parametrize(
    ("error", "function", "arguments"),
    [
        ("INVALID_OPERATION", "DispatchCompute", (1, 1, 1)),
        ("INVALID_ENUM", "BindBuffer", (gl.TEXTURE_2D, 0)),
        ("INVALID_OPERATION", "BindBuffer", (gl.ARRAY_BUFFER, 77)),
        ("INVALID_VALUE", "BindBufferBase", (gl.UNIFORM_BUFFER, 9999, 0)),
        ("INVALID_OPERATION", "BufferData", (gl.ARRAY_BUFFER, 4, None, gl.STATIC_DRAW)),
        ("INVALID_VALUE", "MemoryBarrierByRegion", (gl.COMMAND_BARRIER_BIT,)),
        ("INVALID_VALUE", "UseProgram", (77,)),
        ("INVALID_OPERATION", "Uniform1i", (0, 0)),
        ("INVALID_VALUE", "BindImageTexture", (0, 0, 0, 0, 0, gl.READ_ONLY, gl.RGB8)),
        ("INVALID_ENUM", "TexParameteri", (gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.REPEAT)),
        ("INVALID_FRAMEBUFFER_OPERATION", "Clear", (gl.COLOR_BUFFER_BIT,)),
        ("STACK_UNDERFLOW", "PopDebugGroup", ()),
    ],
)
def test_errors(error: str, function: str, arguments: Any) -> None:
    gl.lookup(function)(*arguments)
    assert gl.GetError() == gl.lookup(error)
    assert gl.get("GetIntegerv", gl.DEBUG_LOGGED_MESSAGES) == 1


def test_a_compile_error_has_its_line() -> None:
    shader = gl.shader(HEAD + "void main() { nothing = 1; }")
    assert not gl.get("GetShaderiv", shader, gl.COMPILE_STATUS)
    assert ":3: error: 'nothing' : undeclared identifier" in gl.text("GetShaderInfoLog", shader)


def test_a_call_that_we_lack_says_so(capfd: pytest.CaptureFixture[str]) -> None:
    gl.DrawArrays(gl.POINTS, 0, 1)
    assert gl.GetError() == gl.INVALID_OPERATION
    gl.BeginTransformFeedback(gl.POINTS)
    assert gl.GetError() == gl.INVALID_OPERATION
    said = capfd.readouterr().err
    assert (
        "check --system-gl" in said
        and "glBeginTransformFeedback: this call is not supported" in said
    )
