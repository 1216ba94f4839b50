"""Runs Metal kernels on NumPy arrays."""

from pathlib import Path

import numpy as np
from harness import crosswarp, devices

HERE = Path(__file__).resolve().parent
DEVICES = devices()
PRELUDE = "#include <metal_stdlib>\nusing namespace metal;\n"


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
