"""Each limit of docs/limits.md: what is past it is refused by name, and nothing crashes."""

import io
import os
import struct
import zlib
from pathlib import Path

import pytest
from dialects import KERNELS, run_after, run_file
from harness import NVCC, call, crosswarp, pass_through, run
from PIL import Image

MIB = 1 << 20
each_dialect = pytest.mark.parametrize("dialect", KERNELS)


def sparse(name, size):
    with Path(name).open("wb") as file:
        file.truncate(size)


def doubling_macros(leaf, levels):
    lines = [f"#define M{n} M{n - 1} M{n - 1}\n" for n in range(1, levels + 1)]
    return f"#define M0 {leaf}\n" + "".join(lines)


@pytest.mark.parametrize("name", ["k.cl", "k.spv"])
def test_a_source_that_is_too_large(name):
    sparse(name, 64 * MIB + 1)
    assert "limit of 64 MiB" in crosswarp("compile", name, status=1).stderr


def test_a_source_that_never_ends():
    Path("k.cl").symlink_to("/dev/zero")
    assert "limit of 64 MiB" in crosswarp("compile", "k.cl", status=1).stderr


def test_a_source_of_sixty_megabytes_compiles():
    assert run_after("cl", "// comment\n" * (60 * MIB // 11) + "#define VALUE 7\n").stdout == "7\n"


@each_dialect
def test_a_header_that_is_too_large_or_is_a_pipe(dialect):
    sparse("large.h", 1 << 36)
    assert "large.h" in (log := run_after(dialect, '#include "large.h"\n', status=1).stderr)
    assert "too large" in log or "limit of 64 MiB" in log
    os.mkfifo("pipe.h")
    assert "pipe.h" in run_after(dialect, '#include "pipe.h"\n', status=1).stderr


@each_dialect
def test_a_header_that_includes_itself(dialect):
    Path("self.h").write_text('#include "self.h"\n')
    assert "self.h" in run_after(dialect, '#include "self.h"\n', status=1).stderr


@each_dialect
def test_brackets(dialect):
    def value(depth):
        return f"#define VALUE {'(' * depth}7{')' * depth}\n"

    assert run_after(dialect, value(2000)).stdout == "7\n"
    log = run_after(dialect, value(20_000), status=1).stderr
    assert ("memory exhausted" if dialect == "comp" else "nesting level exceeded") in log


@pytest.mark.parametrize("dialect", ["cu", "metal"])
def test_templates_that_never_end(dialect):
    endless = "template <int N> struct S { enum { v = S<N + 1>::v }; };\n#define VALUE S<0>::v\n"
    assert "maximum depth of 1024" in run_after(dialect, endless, status=1).stderr


@pytest.mark.parametrize("dialect", ["cl", "cu"])
def test_macros_that_expand_too_far(dialect):
    # What DROP is given counts, but costs no parsing.
    bomb = "#define DROP(x)\n" + doubling_macros(f"DROP({'x ' * 1000})", 40) + "M40\n"
    log = run_after(dialect, bomb, status=1).stderr
    assert f"k.{dialect}:43:1: error: macros expand to more than the limit" in log


def test_a_shaders_macros_meet_the_cap():
    bomb = doubling_macros("", 60) + "M60\n"
    log = run_after("comp", bomb, status=1, CROSSWARP_COMPILE_CAP="1").stderr
    assert log.startswith("k.comp: error: compiling needs more than 1 s")


def test_nvcc_meets_the_cap():
    Path("k.cu").write_text("#define D(x) x x\n" + "D(" * 40 + ";" + ")" * 40)
    log = call(NVCC, "-c", "k.cu", status=1, CROSSWARP_COMPILE_CAP=",200").stderr
    assert log.startswith("k.cu: error: compiling needs more than 200 MiB")


@pytest.mark.parametrize("target", ["cuda", "vulkan"])
def test_a_back_end_meets_the_cap(target):
    """Inlining makes 2^40 stores."""
    calls = (f"void f{n + 1}(global int* p) {{ f{n}(p); f{n}(p + *p); }}\n" for n in range(40))
    source = f"void f0(global int* p) {{ ++*p; }}\n{''.join(calls)}"
    Path("k.cl").write_text(source + "kernel void k(global int* p) { f40(p); }")
    words = ("compile", "k.cl", "--target", target, "-o", "out")
    log = crosswarp(*words, status=1, CROSSWARP_COMPILE_CAP="1,150").stderr
    assert "error: compiling needs more than" in log


@pytest.mark.parametrize(("space", "name"), [("private", "private"), ("local", "work-group")])
@pytest.mark.parametrize(("count", "size"), [(1, 32 * MIB), (16, 1 << 60)])
def test_a_kernels_memory(device, space, name, count, size):
    """Sixteen of the largest arrays come to 0, if the sum wraps."""
    body = "".join(f"{space} char a{n}[{size}]; a{n}[*p] = 1; *p = a{n}[1];" for n in range(count))
    words = ("--global", "1", "p=i32[1]", "--device", device)
    log = run(f"kernel void k(global int* p) {{ {body} }}", *words, status=1).stderr
    assert f"bytes of {name} memory" in log and "limit is" in log


def test_program_scope_variables():
    arrays = "".join(f"global char a{n}[1L << 60];" for n in range(16))
    uses = "".join(f"a{n}[*p] = 1;" for n in range(16))
    words = ("--global", "1", "p=i32[1]")
    log = run(f"{arrays} kernel void k(global int* p) {{ {uses} }}", *words, status=1).stderr
    assert "variables take more than" in log


def test_structs_in_an_argument():
    def nested(depth):
        types = "".join(f"typedef struct {{ S{n} s; }} S{n + 1};" for n in range(depth))
        return f"typedef int S0; {types} kernel void k(global S{depth}* p) {{}}"

    Path("k.cl").write_text(nested(250))
    crosswarp("compile", "k.cl")
    Path("k.cl").write_text(nested(300))
    assert "nested too deeply" in crosswarp("compile", "k.cl", status=1).stderr


@pytest.mark.parametrize("name", ["PNG", "JPEG"])
def test_a_picture_that_claims_too_many_pixels(name):
    Image.new("L", (8, 8)).save(stream := io.BytesIO(), name)
    file = bytearray(stream.getvalue())
    if name == "PNG":
        file[16:24] = struct.pack(">II", 60_000, 60_000)
        file[29:33] = struct.pack(">I", zlib.crc32(file[12:29]))
    else:
        struct.pack_into(">HH", file, file.index(b"\xff\xc0") + 5, 60_000, 60_000)
    Path("in.png").write_bytes(file)
    assert "60000 by 60000 pixels" in pass_through("uchar", "in.png", status=1).stderr


def test_an_array_file_that_is_too_large():
    sparse("in.npy", os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    assert "larger than the limit" in pass_through("uchar", "in.npy", status=1).stderr


def test_a_buffer_that_is_too_large():
    Path("k.cl").write_text("kernel void k(global int* out, global int* large) {}")
    assert "bytes" in run_file("k.cl", f"large=i32[{1 << 40},{1 << 40}]", status=1).stderr


def test_an_options_file_that_names_itself():
    Path("flags").write_text("@flags " * 10)
    assert "does 'flags' name itself" in call(NVCC, "@flags", status=1).stderr
