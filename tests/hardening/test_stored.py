"""What the first release wrote must run with every later one. A new format adds a file."""

import platform
from pathlib import Path

import pytest
from harness import NVCC, call, crosswarp

STORED = Path(__file__).with_name("stored")


def test_a_metal_library(device):
    words = ("--global", "3", "--constant", "slope=10", "base=100", "data=i32[3]:iota")
    library = STORED / "format-1.metallib"
    ran = crosswarp("run", library, *words, "--print", "data", CROSSWARP_DEVICE=device)
    assert ran.stdout == "100 110 120\n"


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the object holds x86-64 code")
def test_a_cuda_object(device):
    call(NVCC, STORED / "format-1.o", "-o", "program")
    assert call("./program", CROSSWARP_DEVICE=device).stdout == "460\n"
