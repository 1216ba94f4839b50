#!/usr/bin/python3
"""Times compute shaders through OpenGL ES 3.1, on Crosswarp and on the system's EGL driver.

Each driver has a process of its own, and the two take turns. A time is the best of several rounds
of dispatches with a glMemoryBarrier after each, and a glFinish after all. Results must agree.
"""

import argparse
import ctypes
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "tests/gles"))
import gl  # noqa: E402

ROUNDS = 3
ROUND_SECONDS = 0.05


@dataclass
class Job:
    """The first of `sizes` is the output, which starts as zeros unless it is also the input."""

    n: int
    groups: tuple[int, int]
    sizes: tuple[int, ...] = ()
    is_in_place: bool = False
    counts: bool = False


def jobs(large: bool) -> dict[str, Job]:
    line, side, matrix, bodies = (
        (15 << 20, 4096, 2048, 65536) if large else (1 << 20, 1024, 256, 2048)
    )
    row, square, tiles = (line // 256, 1), (side // 16, side // 16), (matrix // 16, matrix // 16)
    return {
        "saxpy": Job(line, row, (line, line), is_in_place=True),
        "particles": Job(line, (line // 1024, 1), (2 * line,), is_in_place=True),
        "nbody": Job(bodies, (bodies // 128, 1), (4 * bodies, 4 * bodies)),
        "matmul_naive": Job(matrix, tiles, (matrix**2,) * 3),
        "matmul_tiled": Job(matrix, tiles, (matrix**2,) * 3),
        "reduce": Job(line, row, (line // 256, line)),
        "scan": Job(line, row, (line, line)),
        "histogram": Job(line, (line // 8192, 1), (256, line), counts=True),
        "mandelbrot": Job(side, square, (side**2,)),
        "waves": Job(line, row, (line, 2 * line)),
        "heat": Job(side, square, (side**2, side**2)),
        "blur": Job(side, square),
        "rotate": Job(side, square),
    }


def prepare(job: Job) -> Callable[[], Any]:
    """Binds the job's data, and returns what reads its output."""
    random = np.random.default_rng(1)
    if not job.sizes:
        noise = random.integers(0, 256, (job.n, job.n, 4), np.uint8)
        textures = [gl.texture(gl.RGBA8, noise, unit) for unit in (0, 1)]
        for name in gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER:
            gl.TexParameteri(gl.TEXTURE_2D, name, gl.LINEAR)
        return lambda: gl.read_texture(textures[0], noise.shape, np.uint8) / 255
    for binding, size in reversed(list(enumerate(job.sizes))):
        data = random.random(size, np.float32) * np.float32(binding > 0 or job.is_in_place)
        output = gl.buffer(data, binding)
    return lambda: gl.read(output, np.uint32 if job.counts else np.float32)


def seconds_for(job: Job, count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        gl.DispatchCompute(*job.groups, 1)
        gl.MemoryBarrier(gl.SHADER_STORAGE_BARRIER_BIT | gl.SHADER_IMAGE_ACCESS_BARRIER_BIT)
    gl.Finish()
    return (time.perf_counter() - start) / count


def serve(large: bool, warm_up: float) -> None:
    """Answers "load NAME FILE", which saves a sample of the first result, and "time"."""
    gl.context(es=True)
    print(json.dumps(ctypes.string_at(gl.GetString(gl.RENDERER)).decode()), flush=True)
    for line in sys.stdin:
        if line.startswith("load"):
            _, name, file = line.rstrip("\n").split(" ", 2)
            job = jobs(large)[name]
            program = gl.program((HERE / f"{name}.comp").read_text())
            gl.Uniform1i(gl.GetUniformLocation(program, b"n"), job.n)
            output = prepare(job)
            seconds_for(job, 1)
            gl.MemoryBarrier(gl.ALL_BARRIER_BITS)
            np.save(file, output().ravel()[: 1 << 22].astype(np.float32))
            end = time.perf_counter() + warm_up
            seconds = seconds_for(job, 1)
            while time.perf_counter() < end:
                seconds = seconds_for(job, 1 + int(0.01 / seconds))
        seconds = seconds_for(job, 1 + int(ROUND_SECONDS / seconds))
        assert gl.GetError() == 0
        print(seconds, flush=True)


def ask(worker: "subprocess.Popen[str]", request: str = "") -> Any:
    assert worker.stdin and worker.stdout
    if request:
        print(request, file=worker.stdin, flush=True)
    return json.loads(worker.stdout.readline())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these shaders")
    parser.add_argument("--device", default="cpu", help="Crosswarp's; a GPU gets larger sizes")
    parser.add_argument("--tree", type=Path, default=HERE.parents[1] / "build")
    parser.add_argument("--warm-up", type=float, default=0.5, metavar="SECONDS")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        serve(options.device != "cpu", options.warm_up)
        return 0

    command = [sys.executable, "-B", __file__, "--serve", *sys.argv[1:]]
    ours = [str(options.tree / "bin/crosswarp"), "exec", "--device", options.device, "--", *command]
    workers = [
        subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        for words in (ours, command)
    ]
    print(" against ".join(ask(worker) for worker in workers))
    ratios, wrong = [], 0
    with tempfile.TemporaryDirectory() as folder:
        files = [f"{folder}/{side}.npy" for side in range(2)]
        for name in options.names or jobs(large=False):
            for worker, file in zip(workers, files, strict=True):
                ask(worker, f"load {name} {file}")
            rounds = [[ask(worker, "time") for worker in workers] for _ in range(ROUNDS)]
            own, peer = np.min(rounds, axis=0)
            # A few of mandelbrot's points are chaotic, and a filter may have 8-bit weights.
            close = np.isclose(np.load(files[0]), np.load(files[1]), rtol=1e-4, atol=0.01)
            agrees = close.mean() > 0.995
            wrong += not agrees
            ratios.append(peer / own)
            print(
                f"{name:14}{own * 1e3:9.3f} ms{peer * 1e3:9.3f} ms{peer / own:7.2f}x",
                "" if agrees else "DIFFERENT RESULTS",
                flush=True,
            )
    for worker in workers:
        worker.communicate()
    print(f"Geometric mean: {statistics.geometric_mean(ratios):.2f}x")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
