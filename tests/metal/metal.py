"""Runs the tools of the build tree that CROSSWARP_TREE names."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
TREE = Path(os.environ.get("CROSSWARP_TREE", HERE.parents[1] / "build")).resolve()
PRELUDE = "#include <metal_stdlib>\nusing namespace metal;\n"


def call(*words, status=0, **settings):
    result = subprocess.run(
        words, capture_output=True, text=True, env=os.environ | settings, timeout=120
    )
    assert result.returncode == status, result.stdout + result.stderr
    return result


def crosswarp(*words, **options):
    return call(TREE / "bin/crosswarp", *words, **options)


def write(source):
    Path("k.metal").write_text(PRELUDE + source)
    return "k.metal"


def run(source, *words, **arrays):
    """Gives what each of `arrays` holds after the launch."""
    for name, array in arrays.items():
        np.save(f"{name}.npy", array)
        words += (f"{name}={name}.npy", "--save", f"{name}={name}.npy")
    assert crosswarp("run", write(source), *words).stderr == ""
    return {name: np.load(f"{name}.npy") for name in arrays}


DEVICES = re.findall(r"^(?:cpu|vulkan:\d+|cuda:\d+)", crosswarp("devices").stdout, re.M)
assert "cpu" in DEVICES
