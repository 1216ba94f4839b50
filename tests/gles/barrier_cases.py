"""For each bit, a use of a shader's writes after no barrier, a wrong one and the right one.

Prints what KHR_debug reported for each, as JSON. `--draws` adds the uses that only a draw has.
"""

import ctypes
import json
import sys
from collections.abc import Callable
from typing import Any

import gl
import numpy as np

HEAD = "#version 430\nlayout(local_size_x = 1) in;\n"
WRITER = """buffer Data { uint data[]; }; layout(rgba8) writeonly uniform image2D picture;
void main() { for (int i = 0; i < 16; ++i) data[i] = 1; imageStore(picture, ivec2(0), vec4(1)); }"""
RESULT = "layout(binding = 1) buffer Result { uint result; };"
VERTEX = "#version 430\nin vec4 place; out vec4 seen; void main() { gl_Position = seen = place; }"
ZEROS = np.zeros(16, np.uint32)
PIXEL = np.zeros((1, 1, 4), np.uint8)

gl.context(version=(4, 5))
messages: list[str] = []
types = [*[ctypes.c_uint] * 4, ctypes.c_int, ctypes.c_char_p, ctypes.c_void_p]
callback = ctypes.CFUNCTYPE(None, *types)(lambda *given: messages.append(given[5].decode()))
gl.DebugMessageCallback(callback, None)
gl.Enable(gl.DEBUG_OUTPUT_SYNCHRONOUS)
writer = gl.program(HEAD + WRITER)
Use = Callable[[int, int], Any]


def in_shader(declaration: str, value: str, target: int = gl.SHADER_STORAGE_BUFFER) -> Use:
    program = gl.program(f"{HEAD}{declaration}; {RESULT} void main() {{ result = uint({value}); }}")

    def use(buffer: int, _: int) -> None:
        gl.buffer(ZEROS, 1)
        gl.BindBufferBase(target, 0, buffer)
        gl.UseProgram(program)
        gl.DispatchCompute(1, 1, 1)

    return use


def bound(target: int, command: Callable[[], Any]) -> Use:
    return lambda buffer, _: (gl.BindBuffer(target, buffer), command(), gl.BindBuffer(target, 0))


def upload() -> None:
    gl.BindTexture(gl.TEXTURE_2D, gl.get("GenTextures", 1))
    gl.TexImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, 1, 1, 0, gl.RGBA, gl.UNSIGNED_BYTE, None)


def query() -> None:
    gl.QueryCounter(name := gl.get("GenQueries", 1), gl.TIMESTAMP)
    gl.GetQueryObjectuiv(name, gl.QUERY_RESULT, None)


def draw(role: str, buffer: int) -> None:
    gl.BindVertexArray(gl.get("GenVertexArrays", 1))
    gl.attach(gl.texture(gl.RGBA8, PIXEL))
    gl.UseProgram(drawer)
    gl.BindBuffer(gl.ARRAY_BUFFER, buffer if role == "vertices" else gl.buffer(ZEROS))
    gl.VertexAttribPointer(0, 4, gl.FLOAT, 0, 0, None)
    gl.EnableVertexAttribArray(0)
    gl.BindBuffer(gl.ELEMENT_ARRAY_BUFFER, buffer if role == "indices" else gl.buffer(ZEROS))
    gl.BindBufferBase(
        gl.TRANSFORM_FEEDBACK_BUFFER, 0, buffer if role == "feedback" else gl.buffer(ZEROS)
    )
    gl.BeginTransformFeedback(gl.POINTS)
    gl.DrawElements(gl.POINTS, 1, gl.UNSIGNED_INT, None)
    gl.EndTransformFeedback()


idle = gl.program(HEAD + "void main() {}")
USES: dict[str, Use] = {
    "SHADER_STORAGE": in_shader("buffer In { uint x; }", "x"),
    "UNIFORM": in_shader("uniform In { uint x; }", "x", gl.UNIFORM_BUFFER),
    "ATOMIC_COUNTER": in_shader(
        "layout(binding = 0) uniform atomic_uint x", "atomicCounter(x)", gl.ATOMIC_COUNTER_BUFFER
    ),
    "TEXTURE_FETCH": in_shader("uniform sampler2D x", "texelFetch(x, ivec2(0), 0)"),
    "SHADER_IMAGE_ACCESS": in_shader("layout(rgba8) uniform image2D x", "imageLoad(x, ivec2(0))"),
    "COMMAND": bound(
        gl.DISPATCH_INDIRECT_BUFFER, lambda: (gl.UseProgram(idle), gl.DispatchComputeIndirect(0))
    ),
    "PIXEL_BUFFER": bound(gl.PIXEL_UNPACK_BUFFER, upload),
    "QUERY_BUFFER": bound(gl.QUERY_BUFFER, query),
    "BUFFER_UPDATE": lambda buffer, _: gl.GetNamedBufferSubData(buffer, 0, 4, PIXEL.copy()),
    "TEXTURE_UPDATE": lambda *_: gl.GetTexImage(
        gl.TEXTURE_2D, 0, gl.RGBA, gl.UNSIGNED_BYTE, PIXEL.copy()
    ),
    "FRAMEBUFFER": lambda _, texture: gl.read_texture(texture, PIXEL.shape, np.uint8),
    "CLIENT_MAPPED_BUFFER": lambda *_: gl.Finish(),
}
if "--draws" in sys.argv:
    drawer = gl.program(gl.shader(VERTEX, gl.VERTEX_SHADER))
    gl.TransformFeedbackVaryings(
        drawer, 1, ctypes.byref(ctypes.c_char_p(b"seen")), gl.INTERLEAVED_ATTRIBS
    )
    gl.LinkProgram(drawer)
    USES["VERTEX_ATTRIB_ARRAY"] = lambda buffer, _: draw("vertices", buffer)
    USES["ELEMENT_ARRAY"] = lambda buffer, _: draw("indices", buffer)
    USES["TRANSFORM_FEEDBACK"] = lambda buffer, _: draw("feedback", buffer)


def attempt(name: str, bit: str | None) -> list[str]:
    texture = gl.texture(gl.RGBA8, PIXEL)
    gl.BindBufferBase(gl.SHADER_STORAGE_BUFFER, 0, buffer := gl.get("GenBuffers", 1))
    lasting = gl.MAP_READ_BIT | gl.MAP_PERSISTENT_BIT
    gl.BufferStorage(gl.SHADER_STORAGE_BUFFER, ZEROS.nbytes, ZEROS, lasting)
    if name == "CLIENT_MAPPED_BUFFER":
        gl.MapBufferRange(gl.SHADER_STORAGE_BUFFER, 0, ZEROS.nbytes, lasting)
    gl.UseProgram(writer)
    gl.DispatchCompute(1, 1, 1)
    if bit:
        gl.MemoryBarrier(gl.lookup(f"{bit}_BARRIER_BIT"))
    messages.clear()
    USES[name](buffer, texture)
    gl.DeleteBuffers(1, np.array([buffer], np.uint32))
    assert gl.GetError() == 0, messages
    return [message for message in messages if "missing-memory-barrier" in message]


results = {}
for name in USES:
    wrong = "SHADER_STORAGE" if name == "BUFFER_UPDATE" else "BUFFER_UPDATE"
    results[name] = {
        "missing": attempt(name, None),
        "wrong": attempt(name, wrong),
        "right": attempt(name, name),
    }
print(json.dumps({"renderer": ctypes.string_at(gl.GetString(gl.RENDERER)).decode(), **results}))
