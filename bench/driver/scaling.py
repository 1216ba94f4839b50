"""How much faster all cores run a kernel than one does, beside what the machine allows."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from statistics import geometric_mean

from .platforms import Platform
from .report import print_line
from .worker import Launcher, Worker

COMPUTE_BOUND = [
    "matmul_blocked",
    "haversine",
    "arrhenius",
    "mandelbrot",
    "collatz",
    "ray_spheres",
    "hash_search",
]
TURN = "time 0.4"
ROUNDS = 2


def ask_all(workers: list[Worker], command: str) -> list[list[str]]:
    with ThreadPoolExecutor(len(workers)) as pool:
        return list(pool.map(lambda worker: worker.ask(command), workers))


def measure(whole: Worker, singles: list[Worker]) -> tuple[float, float]:
    """The speed of one process on all cores, and of a process on each, over that of one core."""
    one = together = apart = 0.0
    for _ in range(ROUNDS):
        one = max(one, 1 / singles[0].seconds(TURN))
        together = max(together, 1 / whole.seconds(TURN))
        apart = max(apart, sum(1 / float(answer[0]) for answer in ask_all(singles, TURN)))
    return together / one, apart / one


def report(launcher: Launcher, platform: Platform, kernels: list[str], sizes: str) -> None:
    cores = sorted(os.sched_getaffinity(0))
    with ExitStack() as stack:
        whole = stack.enter_context(launcher.worker(platform))
        singles = [stack.enter_context(launcher.worker(platform, core=core)) for core in cores]
        print()
        print_line(f"on {len(cores)} cores, x one", ["threads", "processes"])
        rows = []
        for kernel in kernels:
            ask_all([whole, *singles], f"prepare {kernel} {sizes}")
            rows.append(measure(whole, singles))
            print_line(kernel, [f"{gain:.1f}" for gain in rows[-1]])
    means = [geometric_mean(column) for column in zip(*rows, strict=True)]
    print_line("geometric mean", [f"{gain:.1f}" for gain in means])
