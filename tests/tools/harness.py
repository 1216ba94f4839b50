"""Runs the crosswarp of the build tree that CROSSWARP_TREE names."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
TREE = Path(os.environ.get("CROSSWARP_TREE", ROOT / "build")).resolve()
CROSSWARP = TREE / "bin/crosswarp"
NVCC = TREE / "bin/crosswarp-nvcc"

ADD = """
kernel void add(global const int* a, global int* sum, int amount) {
  sum[get_global_id(0)] = a[get_global_id(0)] + amount;
}
"""
ADD_WORDS = ("--global", "4", "a=i32[4]:iota", "sum=i32[4]", "amount=10", "--print", "sum")
ADD_RESULT = "10 11 12 13\n"


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CROSSWARP_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "cache"))


def call(*words, status=0, **settings):
    result = subprocess.run(
        words, capture_output=True, text=True, env=os.environ | settings, timeout=120
    )
    assert status in (None, result.returncode), result.stdout + result.stderr
    return result


def crosswarp(*words, **options):
    return call(CROSSWARP, *words, **options)


def devices():
    names = [line.split()[0] for line in crosswarp("devices").stdout.splitlines()]
    assert "cpu" in names or "CROSSWARP_DEVICE" in os.environ
    return names


def run(source, *words, **options):
    Path("k.cl").write_text(source)
    return crosswarp("run", "k.cl", *words, **options)


def pass_through(element, value, *words, **options):
    """Binds `value` to the argument `data`, and leaves it as it is."""
    source = f"kernel void k(global {element}* data) {{}}"
    return run(source, "--global", "1", f"data={value}", *words, **options)
