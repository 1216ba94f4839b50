"""Reports of glMemoryBarrier, on our driver and on the system's."""

import json
import sys
from functools import cache
from pathlib import Path
from typing import Any

import pytest
from harness import EXAMPLES, call, crosswarp

HERE = Path(__file__).resolve().parent
BITS = """SHADER_STORAGE UNIFORM ATOMIC_COUNTER TEXTURE_FETCH SHADER_IMAGE_ACCESS COMMAND
PIXEL_BUFFER
QUERY_BUFFER BUFFER_UPDATE TEXTURE_UPDATE FRAMEBUFFER CLIENT_MAPPED_BUFFER"""
OF_DRAWS = "VERTEX_ATTRIB_ARRAY ELEMENT_ARRAY TRANSFORM_FEEDBACK"
CASES = [(False, bit) for bit in BITS.split()] + [
    (True, bit) for bit in f"{BITS} {OF_DRAWS}".split()
]


@pytest.fixture(autouse=True)
def _system_vendors(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv("__EGL_VENDOR_LIBRARY_FILENAMES", raising=False)


@cache
def results(on_system: bool) -> Any:
    mode, draws = (["--system-gl"], ["--draws"]) if on_system else ([], [])
    ran = crosswarp(
        "check", *mode, "--", sys.executable, "-B", HERE / "barrier_cases.py", *draws, status=3
    )
    found = json.loads(ran.stdout)
    assert ("Crosswarp" in found["renderer"]) != on_system
    assert all(text in ran.stderr for text in found["UNIFORM"]["wrong"])
    return found


@pytest.mark.parametrize("given", ["missing", "wrong", "right"])
@pytest.mark.parametrize(("on_system", "bit"), CASES)
def test_bit(on_system: bool, bit: str, given: str) -> None:
    reports = results(on_system)[bit][given]
    assert len(reports) == (given != "right")
    fix = (
        f"call glMemoryBarrier(GL_{bit}_BARRIER_BIT)"
        if given == "missing"
        else f"add GL_{bit}_BARRIER_BIT"
    )
    for report in reports:
        assert f"fix: {fix}" in report and "glDispatchCompute wrote it" in report
        assert ("with only GL_" in report) == (given == "wrong")


def build(old: str = "", new: str = "") -> str:
    Path("sums.c").write_text((EXAMPLES / "prefix_sums.c").read_text().replace(old, new))
    call("cc", "-g", "sums.c", "-lEGL", "-lGLESv2", "-o", "sums")
    return "./sums"


def test_a_correct_program_is_passed_in_silence() -> None:
    assert (
        crosswarp("check", "--", build()).stderr
        == "crosswarp: checked 2 launches and found no fault\n"
    )


def test_the_result_is_right_without_the_barrier_and_the_report_has_lines() -> None:
    ran = crosswarp(
        "check", "--", build("glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);"), status=3
    )
    lines = Path("sums.c").read_text().splitlines()
    line = 1 + next(index for index, text in enumerate(lines) if "glMapBufferRange" in text)
    assert ran.stdout.endswith(f"= {4096 * 4097 // 2}\n")
    assert f"sums.c:{line}: error: glMapBufferRange uses buffer 1" in ran.stderr


def test_a_buffer_with_no_data_is_uninitialised() -> None:
    script = f"""import sys; sys.path.append({str(HERE)!r}); import gl, numpy as np
gl.context()
gl.program('''#version 430
layout(local_size_x = 1) in; buffer B {{ int x; }}; void main() {{ ++x; }}''')
data = np.zeros(1, np.int32)
gl.buffer(data)
gl.BufferData(gl.SHADER_STORAGE_BUFFER, 4, data if sys.argv[1:] else None, gl.STATIC_DRAW)
gl.DispatchCompute(1, 1, 1)"""
    words = "check", "--", sys.executable, "-B", "-c", script
    assert "[uninitialised]" in crosswarp(*words, status=3).stderr
    assert "no fault" in crosswarp(*words, "filled").stderr


def test_barriers_that_are_not_needed_in_full_are_only_noted() -> None:
    program = build(
        "(GL_SHADER_STORAGE_BARRIER_BIT)",
        "(GL_ALL_BARRIER_BITS);\nglMemoryBarrier(GL_UNIFORM_BARRIER_BIT)",
    )
    for mode in [], ["--system-gl"]:
        notes = crosswarp("check", *mode, "--", program, EGL_PLATFORM="surfaceless").stderr
        assert "note: this barrier needs only GL_SHADER_STORAGE_BARRIER_BIT [" in notes
        assert "note: this barrier covers nothing" in notes


def test_programs_run_unmodified(device: str) -> None:
    ran = crosswarp("exec", "--device", device, "--", build())
    assert ran.stdout.startswith(f"Crosswarp {device}") and ran.stdout.endswith(
        f"= {4096 * 4097 // 2}\n"
    )
    ran = crosswarp("exec", "--device", device, "--", sys.executable, HERE / "moderngl_program.py")
    assert ran.stdout.startswith(f"Crosswarp {device}") and ran.stderr == ""
