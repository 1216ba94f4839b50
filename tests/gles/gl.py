"""OpenGL through the system's loader: `gl.Finish()`, `gl.RGBA8`, and a few short cuts.

Names and signatures come from Khronos's header, which GL_HEADER may name.
"""

import ctypes
import os
import re
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

HEADER = Path(os.environ.get("GL_HEADER", "/usr/include/GL/glcorearb.h")).read_text()
EGL = ctypes.CDLL("libEGL.so.1")
POINTER = ctypes.c_void_p
TYPES: dict[str, Any] = {
    "void": None,
    "GLfloat": ctypes.c_float,
    "GLdouble": ctypes.c_double,
    "GLboolean": ctypes.c_ubyte,
    **dict.fromkeys(["GLint", "GLsizei"], ctypes.c_int),
    **dict.fromkeys(["GLuint", "GLenum", "GLbitfield"], ctypes.c_uint),
    **dict.fromkeys(["GLintptr", "GLsizeiptr", "GLint64", "GLuint64"], ctypes.c_int64),
}
for function in "GetProcAddress", "GetPlatformDisplay", "CreateContext", "CreatePbufferSurface":
    getattr(EGL, "egl" + function).restype = POINTER


@cache
def lookup(name: str) -> Any:
    if (at := HEADER.find(f"#define GL_{name} ")) >= 0:
        return int(HEADER[at:].split(None, 3)[2].rstrip("ul"), 0)
    at = HEADER.find(f"APIENTRY gl{name} (")
    if at < 0:
        raise AttributeError(name)
    line = HEADER[HEADER.rfind("GLAPI", 0, at) + 6 : HEADER.find(")", at)]
    result, *arguments = (
        POINTER if "*" in part else TYPES.get(part.split()[0], POINTER)
        for part in re.split("[(,]", line)
    )
    prototype = ctypes.CFUNCTYPE(result, *filter(None, arguments))
    function = prototype(EGL.eglGetProcAddress(f"gl{name}".encode()))
    return lambda *given: function(*(x.ctypes if isinstance(x, np.ndarray) else x for x in given))


class Names:
    def __getattr__(self, name: str) -> Any:
        return lookup(name)


__getattr__ = lookup
gl = Names()


def context(
    es: bool = False, version: tuple[int, int] | None = None, share: Any = None
) -> tuple[Any, Any]:
    """Makes a debug context current on the first device, and returns its display and itself."""
    device, count = POINTER(), ctypes.c_int()
    query = ctypes.CFUNCTYPE(ctypes.c_uint, ctypes.c_int, POINTER, POINTER)
    query(EGL.eglGetProcAddress(b"eglQueryDevicesEXT"))(
        1, ctypes.byref(device), ctypes.byref(count)
    )
    display = POINTER(EGL.eglGetPlatformDisplay(0x313F, device, None))
    assert EGL.eglInitialize(display, None, None) and EGL.eglBindAPI(0x30A0 if es else 0x30A2)
    major, minor = version or ((3, 1) if es else (4, 3))
    attributes = (ctypes.c_int * 7)(0x3098, major, 0x30FB, minor, 0x31B0, 1, 0x3038)
    made = POINTER(EGL.eglCreateContext(display, None, share, attributes))
    assert made and EGL.eglMakeCurrent(display, None, None, made)
    return display, made


def get(function: str, *arguments: Any, count: int = 1, dtype: Any = np.int32) -> Any:
    """What a function writes through its last argument."""
    values = np.zeros(count, dtype)
    lookup(function)(*arguments, values)
    return values.item() if count == 1 else values.tolist()


def text(function: str, *arguments: Any) -> str:
    room = ctypes.create_string_buffer(4096)
    lookup(function)(*arguments, len(room), None, room)
    return room.value.decode()


def shader(source: str, stage: int | None = None) -> int:
    made: int = gl.CreateShader(stage or gl.COMPUTE_SHADER)
    gl.ShaderSource(made, 1, ctypes.byref(ctypes.c_char_p(source.encode())), None)
    gl.CompileShader(made)
    return made


def program(*shaders: str | int) -> int:
    """Links and uses it."""
    made: int = gl.CreateProgram()
    for given in shaders:
        name = shader(given) if isinstance(given, str) else given
        assert get("GetShaderiv", name, gl.COMPILE_STATUS), text("GetShaderInfoLog", name)
        gl.AttachShader(made, name)
    gl.LinkProgram(made)
    assert get("GetProgramiv", made, gl.LINK_STATUS), text("GetProgramInfoLog", made)
    gl.UseProgram(made)
    return made


def buffer(data: Any, binding: int = 0, target: int | None = None) -> int:
    made: int = get("GenBuffers", 1)
    target = target or gl.SHADER_STORAGE_BUFFER
    gl.BindBufferBase(target, binding, made)
    gl.BufferData(target, data.nbytes, data, gl.STATIC_DRAW)
    return made


def read(name: int, dtype: Any) -> Any:
    """Through a copy, since a driver may move a buffer that is mapped to the host's memory."""
    gl.BindBuffer(gl.COPY_READ_BUFFER, name)
    size = get("GetBufferParameteriv", gl.COPY_READ_BUFFER, gl.BUFFER_SIZE)
    gl.BindBuffer(gl.COPY_WRITE_BUFFER, get("GenBuffers", 1))
    gl.BufferData(gl.COPY_WRITE_BUFFER, size, None, gl.STREAM_READ)
    gl.CopyBufferSubData(gl.COPY_READ_BUFFER, gl.COPY_WRITE_BUFFER, 0, 0, size)
    data = ctypes.string_at(gl.MapBufferRange(gl.COPY_WRITE_BUFFER, 0, size, gl.MAP_READ_BIT), size)
    gl.UnmapBuffer(gl.COPY_WRITE_BUFFER)
    return np.frombuffer(data, dtype)


def type_of(dtype: Any) -> int:
    names = {
        "u1": "UNSIGNED_BYTE",
        "i1": "BYTE",
        "u2": "UNSIGNED_SHORT",
        "i2": "SHORT",
        "f2": "HALF_FLOAT",
    }
    names |= {"u4": "UNSIGNED_INT", "i4": "INT", "f4": "FLOAT"}
    return int(lookup(names[np.dtype(dtype).str[1:]]))


def texture(internal: int, rgba: Any, unit: int = 0) -> int:
    """A 2D texture of one level, bound to `unit` as a texture and as an image."""
    made: int = get("GenTextures", 1)
    height, width, _ = rgba.shape
    gl.ActiveTexture(gl.TEXTURE0 + unit)
    gl.BindTexture(gl.TEXTURE_2D, made)
    gl.TexStorage2D(gl.TEXTURE_2D, 1, internal, width, height)
    gl.TexSubImage2D(gl.TEXTURE_2D, 0, 0, 0, width, height, gl.RGBA, type_of(rgba.dtype), rgba)
    gl.BindImageTexture(unit, made, 0, 0, 0, gl.READ_WRITE, internal)
    return made


def attach(name: int) -> None:
    gl.BindFramebuffer(gl.FRAMEBUFFER, get("GenFramebuffers", 1))
    gl.FramebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, name, 0)


def read_texture(name: int, shape: tuple[int, ...], dtype: Any) -> Any:
    attach(name)
    rgba = np.zeros(shape, dtype)
    gl.ReadPixels(0, 0, shape[1], shape[0], gl.RGBA, type_of(dtype), rgba)
    return rgba
