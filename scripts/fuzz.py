#!/usr/bin/env python3
"""Runs the fuzzers of tests/fuzz, one after another. See `./dev fuzz` and docs/contributing.md."""

import argparse
import math
import os
import re
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[1]
FUZZERS = ROOT / "build/fuzz"


def sources(pattern: str) -> list[Path]:
    folders = ("bench", "examples", "tests")
    return [file for folder in folders for file in sorted((ROOT / folder).rglob(pattern))]


def call(*command: str | Path, **settings: str) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=os.environ | settings)


def seed_binary(corpus: Path) -> None:
    for file in sources("format-*.bin"):
        shutil.copy(file, corpus)


def seed_cache(corpus: Path) -> None:
    cache = corpus.with_name("seeds")
    for file in (ROOT / "examples").glob("saxpy.*"):
        call(ROOT / "build/bin/crosswarp", "compile", file, CROSSWARP_CACHE_DIR=str(cache))
    shutil.copytree(cache / "entries", corpus, dirs_exist_ok=True)


def seed_metal(corpus: Path) -> None:
    texts = [file.read_text() for file in sources("*.metal")]
    texts.append('__cw_for(f) { half f() { return 1.5h + 2.0bf; } } int n = f("s");')
    for number, paragraph in enumerate("\n\n".join(texts).split("\n\n")):
        (corpus / str(number)).write_text(paragraph)


def seed_npy(corpus: Path) -> None:
    for number, code in enumerate(["?", "u1", ">i2", "<f4", ">f8"]):
        array = np.ones((2, 3, 1, 2)[:number], np.dtype(code))
        np.save(corpus / str(number), array.T if number % 2 else array)


def seed_nvcc(corpus: Path) -> None:
    words = "-c k.cu -o k.o -Ia,b -DA=1 -Xcompiler -O2,'-g' -lm,cublas -rdc=true -optf f @f"
    (corpus / "flags").write_text(words.replace(" ", "\n") + '\0-L "a b" -std=c++17 \\x')


def seed_spirv(corpus: Path) -> None:
    for file in sources("*.comp"):
        call(
            "glslangValidator",
            "-V",
            "--target-env",
            "vulkan1.2",
            "-R",
            "--amb",
            "--aml",
            file,
            "-o",
            corpus / f"{file.name}.spv",
        )
    for name in "haversine", "histogram", "particles", "sobel", "softmax":
        kernel = ROOT / f"bench/kernels/{name}.cl"
        call(
            "clang-22", "--target=spirv64v1.2", "-O0", "-c", kernel, "-o", corpus / f"{name}.cl.spv"
        )


SEEDS: dict[str, Callable[[Path], None]] = {
    "binary": seed_binary,
    "cache": seed_cache,
    "metal": seed_metal,
    "npy": seed_npy,
    "nvcc": seed_nvcc,
    "spirv": seed_spirv,
}


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def fuzz(name: str, seconds: int) -> bool:
    """The corpus, the log and any input that fails stay in the fuzzer's folder."""
    folder = FUZZERS / f"{name}-work"
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    SEEDS[name](folder / "corpus")
    start = processor_seconds()
    runs = 0
    # libFuzzer counts elapsed time, so one that waits for a core or the disk is started again.
    deadline = time.monotonic() + 3 * seconds
    while (spent := processor_seconds() - start) < seconds and time.monotonic() < deadline:
        limit = max(math.ceil(seconds - spent), min(seconds, 60))
        options = [f"-max_total_time={limit}", "-timeout=120", "-close_fd_mask=2"]
        with (folder / "log").open("w") as log:
            ran = subprocess.run([FUZZERS / name, *options, "corpus"], cwd=folder, stderr=log)
        if ran.returncode != 0:
            print(f"{name}: a finding; see {folder / 'log'}", flush=True)
            return False
        runs += int(re.findall(rb"^Done (\d+) runs", (folder / "log").read_bytes(), re.M)[-1])
    print(f"{name}: no finding in {runs} inputs, {spent:.0f} s of processor time", flush=True)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(SEEDS)}")
    parser.add_argument("--seconds", type=int, default=600, help="of processor time, for each")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(SEEDS):
        parser.error(f"there is no fuzzer '{unknown.pop()}'")
    results = [fuzz(name, arguments.seconds) for name in arguments.names or SEEDS]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
