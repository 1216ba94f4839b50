"""Times a Python call of a tiny kernel, against pyopencl on the peers. See docs/python.md."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from driver import platforms
from driver.command import default_tree
from driver.measure import turns

SOURCE = """kernel void add(global int* sum, global const int* step, int factor) {
  sum[get_global_id(0)] += step[get_global_id(0)] * factor;
}"""
SIZE, SAMPLES, BATCH, ROUNDS = 64, 1001, 20, 6
ROWS = ["Buffers, and wait", f"Buffers, and wait after {BATCH} calls", "NumPy arrays"]

Action = Callable[[], object]
Calls = tuple[Action, Action, Action, Callable[[], int]]
"""Launch on buffers, wait, launch on arrays, and count the launches that have taken effect."""


def with_crosswarp() -> Calls:
    import crosswarp

    device = crosswarp.Device("cpu")
    kernel = device.compile(SOURCE, "opencl").kernel()
    total, step = np.zeros(SIZE, np.int32), np.ones(SIZE, np.int32)
    held, held_step = device.array(total), device.array(step)
    return (
        lambda: kernel(held, held_step, 1, global_size=SIZE, local_size=SIZE),
        device.synchronize,
        lambda: kernel(total, step, 1, global_size=SIZE, local_size=SIZE),
        lambda: int((held.read() + total).min()),
    )


def with_pyopencl() -> Calls:
    """In its quickest form: scalars' types declared, and arrays used in place."""
    import pyopencl as cl

    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context)
    kernel = cl.Program(context, SOURCE).build().add
    kernel.set_scalar_arg_dtypes([None, None, np.int32])
    total, step = np.zeros(SIZE, np.int32), np.ones(SIZE, np.int32)
    copied, lent = cl.mem_flags.COPY_HOST_PTR, cl.mem_flags.USE_HOST_PTR
    held, held_step = (cl.Buffer(context, copied, hostbuf=each) for each in (total, step))

    def on_arrays() -> None:
        buffers = cl.Buffer(context, lent, hostbuf=total), cl.Buffer(context, lent, hostbuf=step)
        kernel(queue, (SIZE,), (SIZE,), *buffers, 1)
        cl.enqueue_copy(queue, total, buffers[0])

    def count() -> int:
        cl.enqueue_copy(queue, result := np.empty_like(total), held)
        return int((result + total).min())

    return (
        lambda: kernel(queue, (SIZE,), (SIZE,), held, held_step, 1),
        queue.finish,
        on_arrays,
        count,
    )


def median_time(*actions: Action) -> float:
    times = []
    for _ in range(SAMPLES):
        start = time.perf_counter()
        for action in actions:
            action()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def measure(calls: Calls) -> list[float]:
    launch, wait, on_arrays, count = calls
    median_time(launch, wait, on_arrays)  # Each platform compiles what it will.
    times = [
        median_time(launch, wait),
        median_time(*[launch] * BATCH, wait) / BATCH,
        median_time(on_arrays),
    ]
    if count() != (launches := (4 + BATCH) * SAMPLES):
        sys.exit(f"wrong result: {count()} launches took effect, of {launches}")
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers-dir", type=Path, default=default_tree() / "peers")
    parser.add_argument("--worker", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.worker:
        is_ours = options.worker == platforms.CROSSWARP
        print(json.dumps(measure(with_crosswarp() if is_ours else with_pyopencl())))
        return

    settings = {platforms.CROSSWARP: {"PYTHONPATH": str(default_tree() / "python")}}
    for name in platforms.CONDA_PACKAGES:
        prefix = options.peers_dir.resolve() / name
        library = platforms.peer(name, prefix.parent).library
        # NumPy would load the system's libstdc++, which is older than the peers'.
        settings[name] = {"OCL_ICD_VENDORS": library, "LD_PRELOAD": f"{prefix}/lib/libstdc++.so.6"}
    samples: dict[str, list[list[float]]] = {name: [] for name in settings}
    for name in turns(list(settings), ROUNDS):
        command = [sys.executable, "-W", "ignore", __file__, "--worker", name]
        output = subprocess.check_output(command, env=os.environ | settings[name])
        samples[name].append(json.loads(output))
    print(f"{'microseconds a call':36}", *(f"{name:>10}" for name in samples))
    for index, row in enumerate(ROWS):
        best = (min(times[index] for times in rounds) for rounds in samples.values())
        print(f"{row:36}", *(f"{seconds * 1e6:10.1f}" for seconds in best))


if __name__ == "__main__":
    main()
