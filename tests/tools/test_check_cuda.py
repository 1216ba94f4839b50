"""Each fault in CUDA, and its repair. One program holds them all, and its arguments pick one."""

from pathlib import Path

import pytest
from harness import TREE, call, crosswarp

CASES = {
    "shared": ("race", "put __syncthreads()"),
    "warp": ("race", "__syncwarp()"),
    "tile": ("race", "within one block"),
    "fence": ("race", "a memory barrier alone"),
    "scope": ("race", "too narrow"),
    "lastBlock": ("race", "__threadfence()"),
    "grid": ("race", "between two blocks"),
    "sameValue": ("same-value-write", "out[0]"),
    "divergence": ("barrier-divergence", "waits here instead"),
    "mask": ("wrong-mask", "names lane 16"),
    "bounds": ("out-of-bounds", "out[128]"),
    "variableBounds": ("out-of-bounds", "taps[4]"),
    "privateBounds": ("out-of-bounds", "private variable"),
    "readOnly": ("read-only-write", "kSquares[2]"),
    "dynamicBounds": ("out-of-bounds", "thread 63"),
    "misaligned": ("misaligned", "8 bytes"),
    "unsetShared": ("uninitialised", "tile[63]"),
    "deadlock": ("deadlock", "waits at this barrier"),
    "freed": ("use-after-free", "out[0]"),
    "unsetBuffer": ("uninitialised", "out[0]"),
    "warpLock": ("race", "out["),
    "halves": ("race", "out[0]"),
    "rows": ("race", "square[1][0]"),
    "laterCopy": ("deadlock", "keeps reading here"),
    "hostFlag": ("missing-synchronisation", "kernel 'await'"),
    "atomics": ("missing-synchronisation", "kernel 'count'"),
    "interleaved": ("missing-synchronisation", "bytes 0 to 507"),
    "column": ("missing-synchronisation", "bytes 0 to 507"),
    "streams": ("missing-synchronisation", "cudaStreamWaitEvent"),
    "callback": ("missing-synchronisation", "kernel 'bump'"),
    "asyncCopy": ("missing-synchronisation", "reads it"),
}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("cuda") / "faults"
    call(TREE / "bin/crosswarp-nvcc", Path(__file__).with_name("faults.cu"), "-o", path)
    return path


@pytest.mark.parametrize("name", CASES)
def test_a_fault_is_found_and_its_repair_passes(program, name):
    kind, words = CASES[name]
    report = crosswarp("check", "--", program, name, "faulty", status=3).stderr
    assert f"[{kind}]" in report
    assert words in report
    assert "faults.cu:" in report
    assert "no fault" in crosswarp("check", "--", program, name, "repaired").stderr
