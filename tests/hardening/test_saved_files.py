"""Files and names as users have them."""

import json
import os
import struct
import subprocess
import zlib
from pathlib import Path
from urllib.parse import unquote_to_bytes

import numpy as np
import pytest
from dialects import KERNELS, run_file, source_of
from harness import CROSSWARP, NVCC, call, pass_through

RANDOM = np.random.default_rng(2)
AWKWARD = ["a b 'c' \"d\" $(e); `f` %s {0} \\n.cl", "-é\t日本\n.cl", os.fsdecode(b"caf\xe9.cl")]
ELEMENTS = {"u1": "uchar", "i2": "short", "f2": "half", "u4": "uint", "f4": "float", "f8": "double"}


def reloaded(element, file):
    pass_through(element, file, "--save", "data=out.npy")
    return np.load("out.npy")


@pytest.mark.parametrize(("code", "element"), ELEMENTS.items())
@pytest.mark.parametrize("byte_order", "<>")
@pytest.mark.parametrize("order", "CF")
def test_npy_in_each_order(code, element, byte_order, order):
    array = RANDOM.uniform(0, 200, (3, 1, 5, 2)).astype(byte_order + code, order=order)
    np.save("in.npy", array)
    np.testing.assert_array_equal(reloaded(element, "in.npy"), array)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_npy_of_each_version(version):
    with Path("in.npy").open("wb") as file:
        np.lib.format.write_array(file, np.arange(6, dtype="i4").reshape(2, 3), version)
    assert reloaded("int", "in.npy").tolist() == [[0, 1, 2], [3, 4, 5]]


GREY, RGB, PALETTE, GREY_ALPHA, RGBA = 0, 2, 3, 4, 6
CHANNELS = {GREY: 1, RGB: 3, PALETTE: 1, GREY_ALPHA: 2, RGBA: 4}
DEPTHS = {GREY: (1, 2, 4, 8, 16), PALETTE: (1, 2, 4, 8)}
# The first column and row of each of Adam7's passes, and its steps.
PASSES = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2)]
PASSES += [(0, 1, 1, 2)]


def write_png(samples, colour, depth, interlaced, extra):
    """From the specification, since Pillow writes only some kinds."""
    data = b""
    for x, y, across, down in PASSES if interlaced else [(0, 0, 1, 1)]:
        for row in samples[y::down, x::across]:
            bits = row.reshape(-1, 1) >> np.arange(depth)[::-1] & 1
            data += b"\0" + np.packbits(bits).tobytes()
    header = struct.pack(">IIBBBBB", *samples.shape[1::-1], depth, colour, 0, 0, interlaced)
    chunks = {b"IHDR": header, **extra, b"IDAT": zlib.compress(data), b"IEND": b""}
    with Path("in.png").open("wb") as file:
        file.write(b"\x89PNG\r\n\x1a\n")
        for name, body in chunks.items():
            file.write(struct.pack(">I", len(body)) + name + body)
            file.write(struct.pack(">I", zlib.crc32(name + body)))


@pytest.mark.parametrize("ornate", [False, True], ids=["plain", "interlaced and transparent"])
@pytest.mark.parametrize(
    ("colour", "depth"), [(c, depth) for c in CHANNELS for depth in DEPTHS.get(c, (8, 16))]
)
def test_png_of_each_colour_type_and_depth(colour, depth, ornate):
    samples = RANDOM.integers(0, 1 << depth, (9, 11, CHANNELS[colour]))
    extra, expected = {}, samples / ((1 << depth) - 1)
    if colour == PALETTE:
        table = RANDOM.integers(0, 256, (1 << depth, 4), np.uint8)
        extra = {b"PLTE": table[:, :3].tobytes()}
        extra |= {b"tRNS": table[:, 3].tobytes()} if ornate else {}
        expected = table[samples[..., 0], : 3 + ornate] / 255
    elif ornate and colour in (GREY, RGB):
        extra = {b"tRNS": samples[0, 0].astype(">u2").tobytes()}
        expected = np.dstack([expected, (samples != samples[0, 0]).any(2)])
    write_png(samples, colour, depth, ornate, extra)

    if depth == 16:
        own = reloaded("ushort", "in.png")
        np.testing.assert_array_equal(own, np.rint(expected * 65535).squeeze())
    count = expected.shape[2]
    colours = expected[..., [0, 0, 0] if count < 3 else [0, 1, 2]]
    alpha = expected[..., -1] if count % 2 == 0 else np.ones((9, 11))
    rgba = np.rint(np.dstack([colours, alpha]) * 255)
    np.testing.assert_array_equal(reloaded("uchar4", "in.png"), rgba)


def as_on_windows(text):
    return b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()


def in_latin_1(text):
    return text.encode("latin-1")


@pytest.mark.parametrize("save", [as_on_windows, in_latin_1])
@pytest.mark.parametrize("dialect", KERNELS)
def test_a_source_and_its_header_as_editors_save_them(dialect, save):
    before = '// café ÿ\n#include "value.h"\n/* 25 °C, 3 µs */\n#define VALUE \\\n  HALF * 2\n'
    Path("value.h").write_bytes(save("#define HALF \\\n 21 // naïve ÿ"))
    Path(file := f"k.{dialect}").write_bytes(save(source_of(dialect, before).rstrip()))
    ran = run_file(file)
    assert (ran.stdout, ran.stderr) == ("42\n", "")

    Path(file).write_bytes(save(source_of(dialect, before).replace("= VALUE", "= missing")))
    assert f"{file}:{8 if dialect == 'comp' else 7}:" in run_file(file, status=1).stderr


@pytest.mark.parametrize("dialect", KERNELS)
def test_utf_16_is_named(dialect):
    Path(file := f"k.{dialect}").write_text(source_of(dialect, "#define VALUE 1\n"), "utf-16")
    assert "UTF-16" in run_file(file, status=1).stderr


def test_an_extension_in_capitals():
    Path("K.CL").write_text(source_of("cl", "#define VALUE 3\n"))
    assert run_file("K.CL").stdout == "3\n"


def test_an_options_file_from_windows():
    Path("flags").write_bytes(as_on_windows("-DA=1\n-DB=2\n"))
    Path("k.c").write_text("A B")
    assert "1 2" in call(NVCC, "@flags", "-E", "k.c").stdout


@pytest.mark.parametrize("name", AWKWARD, ids=["shell", "unicode", "latin-1"])
def test_names_stay_text_in_traces_and_sarif(name):
    Path(name).write_text("kernel void größe(global int* out) { out[0] = get_global_id(0); }")
    words = ["run", f"./{name}", "--global", "8", "out=i32[1]", "--check", "--sarif", f"./{name}s"]
    traced = [CROSSWARP, "trace", "-o", f"./{name}t", "--", CROSSWARP, *words]
    ran = subprocess.run(traced, capture_output=True, timeout=120)
    assert ran.returncode == 3, ran.stderr
    assert os.fsencode(name) + b":1:" in ran.stderr and "größe".encode() in ran.stderr

    events = json.loads(Path(name + "t").read_bytes())["traceEvents"]
    subjects = {event["args"].get("subject") for event in events}
    assert {"größe", "./" + os.fsencode(name).decode(errors="replace")} <= subjects
    (result,) = json.loads(Path(name + "s").read_bytes())["runs"][0]["results"]
    uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert unquote_to_bytes(uri).removeprefix(b"./") == os.fsencode(name)


def test_a_kernels_name_stays_text_on_every_device(device):
    kernel = 'a "b" $(c)/../é;'
    head = "[[host_name(" + json.dumps(kernel, ensure_ascii=False) + ")]] "
    Path("k.metal").write_text(source_of("metal", f"#define VALUE 5\n{head}"))
    words = ("--kernel", kernel, "--device", device)
    assert run_file("k.metal", *words, CROSSWARP_TRACE="t.json").stdout == "5\n"
    events = json.loads(Path("t.json").read_text())["traceEvents"]
    assert kernel in {event["args"].get("subject") for event in events}


def test_names_stay_text_in_nvccs_commands():
    Path(name := "a b; $(touch c) 'd'.cu").write_text("int main() { return 7; }")
    call(NVCC, name, "-o", name + " out")
    call(f"./{name} out", status=7)
    assert not Path("c").exists()
