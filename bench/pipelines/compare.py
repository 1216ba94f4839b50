#!/usr/bin/env python3
"""Compares Crosswarp with Halide on Halide's apps. See docs/pipelines.md.

`build` leaves one shared library for each side, app and variant in a folder. `run` needs only that
folder, NumPy and Crosswarp's library, so it can be done on another machine.
"""

import argparse
import ctypes
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from apps import APPS, TEN, App, Array

HERE = Path(__file__).resolve().parent
SIDES = ("halide", "crosswarp")
# The target, and the autoscheduler if there is one. The last four show how rounding varies.
VARIANTS = {
    "cpu": ("host", ""),
    "cpu_auto": ("host", "Adams2019"),
    "gpu": ("host-cuda-cuda_capability_80", ""),
    "gpu_auto": ("host-cuda-cuda_capability_80", "Adams2019"),
    "avx2": ("x86-64-linux-sse41-avx-avx2-fma-f16c", ""),
    "no_fma": ("x86-64-linux-sse41-avx", ""),
    "strict": ("host-strict_float", ""),
    "greedy": ("host", "Mullapudi2016"),
}


def make(target: Path, *command: object) -> None:
    """What is already there is kept: Halide's side is slow to build, and does not change."""
    if not target.exists():
        subprocess.run([str(word) for word in command], check=True)


def with_estimates(source: Path, estimates: str, folder: Path) -> Path:
    """A copy of a generator that gives an autoscheduler estimates in place of its schedule."""
    text = source.read_text()
    schedule = text.index("if (get_target()")
    copy = folder / source.name
    copy.write_text(
        f"{text[:schedule]}if (using_autoscheduler()) {{ {estimates} }} else {text[schedule:]}"
    )
    return copy


def build_side(side: str, tree: Path, options: argparse.Namespace) -> None:
    folder = options.folder / side
    folder.mkdir(parents=True, exist_ok=True)
    ours = side == "crosswarp"
    headers = tree / ("include/crosswarp-halide" if ours else "include")
    library = next(tree.glob("lib*/libcrosswarp_halide.so" if ours else "lib*/libHalide.so"))
    main = headers / "GenGen.cpp" if ours else next(tree.glob("lib*/libHalide_GenGen.a"))
    tools = headers if ours else next(tree.glob("**/halide_trace_config.h")).parent
    cxx = ["clang++-22", "-std=c++17", "-w", f"-I{headers}", f"-I{tools}"]
    header = folder / "Halide.pch"
    make(
        header,
        *cxx,
        "-fpch-instantiate-templates",
        "-xc++-header",
        headers / "Halide.h",
        "-o",
        header,
    )
    cxx += ["-include-pch", str(header), "-fuse-ld=lld-22", f"-Wl,-rpath,{library.parent}"]

    probe = folder / "first_result"
    make(probe, *cxx, HERE / "first_result.cpp", library, "-o", probe)
    for name in options.apps:
        generator = APPS[name].prefix + name
        program = folder / f"{name}.generator"
        source = options.source / "apps" / name / f"{generator}_generator.cpp"
        if not ours and APPS[name].estimates:
            source = with_estimates(source, APPS[name].estimates, folder)
        make(program, *cxx, source, main, library, "-o", program)
        for variant in options.variants:
            target, automatic = VARIANTS[variant]
            if not ours and variant == "gpu_auto":  # Its baseline is the hand schedule.
                continue
            stem = folder / f"{name}-{variant}"
            scheduler = [
                *(
                    ()
                    if ours
                    else ("-p", library.parent / f"libautoschedule_{automatic.lower()}.so")
                ),
                f"autoscheduler={automatic}",
                f"autoscheduler.parallelism={os.cpu_count()}",
            ]
            make(
                stem.with_suffix(".o"),
                *(program, "-g", generator, "-f", "pipeline", "-n", stem.name, "-e", "object"),
                *("-o", folder, f"target={target}", *(scheduler if automatic else [])),
            )
            shared = stem.with_suffix(".so")
            make(
                shared,
                "cc",
                "-shared",
                "-Wl,-Bsymbolic",
                stem.with_suffix(".o"),
                "-lm",
                "-o",
                shared,
            )


class Buffer(ctypes.Structure):
    """halide_buffer_t, over an array whose last axis is x."""

    _fields_ = (
        ("device", ctypes.c_uint64),
        ("device_interface", ctypes.c_void_p),
        ("host", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("type", ctypes.c_uint32),
        ("dimensions", ctypes.c_int32),
        ("dim", ctypes.c_void_p),
        ("padding", ctypes.c_void_p),
    )

    def __init__(self, array: Array, corner: int = 0, dirty: bool = True) -> None:
        storage = np.empty(array.nbytes + 128, np.uint8)
        start = -storage.ctypes.data % 128
        self.array = storage[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
        self.array[...] = array
        steps = zip(reversed(array.shape), reversed(self.array.strides), strict=True)
        self.shape = np.array(
            [(corner, size, step // array.itemsize, 0) for size, step in steps], np.int32
        )
        kind = "iuf".index(array.dtype.kind) | array.itemsize * 8 << 8 | 1 << 16
        super().__init__(
            0, None, self.array.ctypes.data, dirty, kind, array.ndim, self.shape.ctypes.data
        )


class Pipeline:
    def __init__(self, file: Path, app: App, inputs: Sequence[Any]) -> None:
        self.library = ctypes.CDLL(str(file))
        self.output = Buffer(np.zeros(app.shape, app.dtype), app.corner, dirty=False)
        kinds: dict[type, Any] = {int: ctypes.c_int32, float: ctypes.c_float}
        self.values = [*(kinds.get(type(each), Buffer)(each) for each in inputs), self.output]
        self.arguments = (ctypes.c_void_p * len(self.values))(*map(ctypes.addressof, self.values))
        self.best = float("inf")

    def sample(self, clock: Callable[[], float]) -> None:
        start = clock()
        if self.library.pipeline_argv(self.arguments) or (
            self.output.device and self.library.halide_device_sync(None, ctypes.byref(self.output))
        ):
            sys.exit(f"{self.library} failed")
        self.best = min(self.best, clock() - start)

    def result(self) -> Array:
        self.library.halide_copy_to_host(None, ctypes.byref(self.output))
        for value in self.values:
            if isinstance(value, Buffer):
                self.library.halide_device_free(None, ctypes.byref(value))
        return self.output.array.astype(np.float32)


def run(options: argparse.Namespace) -> None:
    clock = time.process_time if options.processor_time else time.perf_counter
    ratios: dict[str, list[float]] = {variant: [] for variant in options.variants}
    print(f"Each side's largest difference is from Halide's '{options.reference}' variant.")
    print(f"{'app':25}{'variant':9} Halide ms  Crosswarp ms   speed{'Crosswarp':>20}{'Halide':>20}")
    for name in options.apps:
        app = APPS[name]
        inputs = app.inputs()
        reference = Pipeline(
            options.folder / "halide" / f"{name}-{options.reference}.so", app, inputs
        )
        reference.sample(clock)
        expected = reference.result()
        for variant in options.variants:
            ours = Pipeline(options.folder / "crosswarp" / f"{name}-{variant}.so", app, inputs)
            file = options.folder / "halide" / f"{name}-{variant.replace('gpu_auto', 'gpu')}.so"
            # Halide's GPU side is built for CUDA alone.
            runs = "gpu" not in variant or os.environ.get("CROSSWARP_DEVICE", "cuda") == "cuda"
            pair = [ours, Pipeline(file, app, inputs)] if runs and file.exists() else [ours]
            for _ in range(options.rounds):
                for pipeline in pair:
                    for _ in range(options.repeats):
                        pipeline.sample(clock)
            theirs = pair[1].best if len(pair) > 1 else float("nan")
            ratios[variant] += [theirs / ours.best] * (len(pair) - 1)
            differences = [np.abs(pipeline.result() - expected) for pipeline in pair]
            print(
                f"{name:25}{variant:9}{theirs * 1e3:10.3f}{ours.best * 1e3:14.3f}"
                f"{theirs / ours.best:8.2f}",
                *(f"{each.max():8.3g} in {np.mean(each != 0):7.3%}" for each in differences),
                flush=True,
            )
    for variant, found in ratios.items():
        if found:
            mean = statistics.geometric_mean(found)
            print(f"{variant}: geometric mean {mean:.2f} over {len(found)} apps")


def first_result(options: argparse.Namespace) -> None:
    def milliseconds(side: str, cache: str) -> list[float]:
        environment = os.environ | {"CROSSWARP_CACHE_DIR": cache}
        return [
            float(word)
            for word in subprocess.check_output(
                options.folder / side / "first_result", env=environment
            ).split()
        ]

    samples: dict[str, list[list[float]]] = {"Halide": [], "cold": [], "warm": []}
    for _ in range(options.rounds):
        with tempfile.TemporaryDirectory() as cache:
            for label, side in zip(samples, ("halide", "crosswarp", "crosswarp"), strict=True):
                samples[label].append(milliseconds(side, cache))
    print(
        "milliseconds to the first result of each pipeline in first_result.cpp (elapsed, processor)"
    )
    for label, found in samples.items():
        print(f"{label:8}", *(f"{value:9.1f}" for value in np.min(found, axis=0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("build", "run", "first-result"))
    parser.add_argument("folder", type=lambda name: Path(name).resolve())
    parser.add_argument("--source", type=Path, help="build: a checkout of Halide v21.0.0")
    parser.add_argument("--halide", type=Path, help="build: the folder of PyPI's halide package")
    parser.add_argument("--crosswarp", type=Path, help="build: a build tree or an install prefix")
    parser.add_argument("--apps", nargs="*", choices=APPS, default=TEN)
    parser.add_argument("--variants", nargs="*", choices=VARIANTS, default=["cpu", "cpu_auto"])
    parser.add_argument("--reference", choices=VARIANTS, default="cpu")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument(
        "--processor-time", action="store_true", help="for a busy machine, with HL_NUM_THREADS=1"
    )
    options = parser.parse_args()
    if options.action != "build":
        return (run if options.action == "run" else first_result)(options)
    for side in SIDES:
        if tree := getattr(options, side):
            build_side(side, tree.resolve(), options)


if __name__ == "__main__":
    main()
