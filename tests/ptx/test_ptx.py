"""Checks the PTX of each file in cases/ against its CHECK lines, and has NVIDIA assemble it."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
CHECKED = sorted((HERE / "cases").iterdir())
OTHERS = sorted([*HERE.parent.glob("backend/kernels/*.ll"), *HERE.parent.glob("opencl/cases/*.cl")])


def call(*words: str | Path, text: str = "") -> str:
    result = subprocess.run(words, input=text, capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, result.stderr
    return result.stdout


def ptx_of(source: Path) -> str:
    return call(os.environ["CROSSWARP"], "compile", source, "--target", "cuda", "--emit", "ptx")


@pytest.fixture(autouse=True)
def _own_cache(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("CROSSWARP_CACHE_DIR", str(tmp_path))


@pytest.mark.parametrize("source", CHECKED, ids=lambda path: path.name)
def test_the_instructions(source: Path) -> None:
    call(os.environ["FILECHECK"], source, text=ptx_of(source))


@pytest.mark.skipif(not shutil.which("ptxas"), reason="NVIDIA's ptxas is not on the path")
@pytest.mark.parametrize("source", CHECKED + OTHERS, ids=lambda path: path.name)
def test_it_assembles(source: Path, tmp_path: Path) -> None:
    (tmp_path / "k.ptx").write_text(ptx_of(source))
    call("ptxas", "-arch=sm_90", tmp_path / "k.ptx", "-o", tmp_path / "k.cubin")
