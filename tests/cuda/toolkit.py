"""Runs the tools of the build tree that CROSSWARP_TREE names."""

import os
import re
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
TREE = Path(os.environ.get("CROSSWARP_TREE", HERE.parents[1] / "build")).resolve()
CROSSWARP = TREE / "bin/crosswarp"
NVCC = TREE / "bin/crosswarp-nvcc"


def call(*words, status=0, **settings):
    result = subprocess.run(
        words, capture_output=True, text=True, env=os.environ | settings, timeout=120
    )
    assert status in (None, result.returncode), result.stdout + result.stderr
    return result


DEVICES = re.findall(r"^(?:cpu|vulkan:\d+|cuda:\d+)", call(CROSSWARP, "devices").stdout, re.M)
assert "cpu" in DEVICES
