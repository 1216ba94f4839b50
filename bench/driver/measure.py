"""The measurements. Platforms take turns in short rounds, so that noise hits them all alike."""

import json
import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from .platforms import CONDA_PACKAGES, Platform
from .worker import Launcher, Worker, WorkerError

CUDA_DRIVER = "cuda driver"


@dataclass(frozen=True)
class Effort:
    rounds: int
    turn_seconds: float
    fresh_processes: int


FULL = Effort(rounds=6, turn_seconds=0.03, fresh_processes=3)
# A GPU's kernels are tuned in the background, for up to half a second.
FULL_ON_GPU = Effort(rounds=12, turn_seconds=0.03, fresh_processes=3)
QUICK = Effort(rounds=2, turn_seconds=0.01, fresh_processes=1)


@dataclass
class Row:
    """One thing measured on every platform."""

    name: str
    kind: str = ""
    traffic: float = 0
    operations: float = 0
    samples: dict[str, list[float]] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)

    def add(self, platform: str, seconds: float) -> None:
        self.samples.setdefault(platform, []).append(seconds)

    def best(self, platform: str) -> float | None:
        """A platform that failed has no time."""
        if platform in self.failures:
            return None
        return min(self.samples.get(platform, []), default=None)

    @contextmanager
    def attempt(self, platform: str) -> Iterator[None]:
        try:
            yield
        except WorkerError as error:
            self.failures.setdefault(platform, str(error))


def turns(names: list[str], rounds: int) -> Iterator[str]:
    """Each round starts with another platform."""
    for first in range(rounds):
        for step in range(len(names)):
            yield names[(first + step) % len(names)]


def faster_ids(worker: Worker, prepare: str, effort: Effort) -> str:
    """The command that gives a platform the type of id that suits it. The other may not work."""
    seconds = {prepare: math.inf}
    for command in (prepare, f"{prepare} swapped"):
        with suppress(WorkerError):
            worker.ask(command)
            seconds[command] = worker.seconds(f"time {effort.turn_seconds}")
    return min(seconds, key=seconds.__getitem__)


def time_kernel(row: Row, workers: dict[str, Worker], sizes: str, effort: Effort) -> None:
    commands = dict.fromkeys(workers, f"prepare {row.name} {sizes}")
    for name in workers.keys() & CONDA_PACKAGES:
        commands[name] = faster_ids(workers[name], commands[name], effort)

    def prepare(name: str) -> None:
        with row.attempt(name):
            row.traffic, row.operations = map(float, workers[name].ask(commands[name]))

    def check(name: str) -> None:
        with row.attempt(name):
            workers[name].ask("check")

    with ThreadPoolExecutor() as pool:
        list(pool.map(prepare, workers))
    for name in turns(list(workers), effort.rounds):
        if name not in row.failures:
            with row.attempt(name):
                row.add(name, workers[name].seconds(f"time {effort.turn_seconds}"))
    # A platform may have moved to another variant of the kernel since the first check.
    with ThreadPoolExecutor() as pool:
        list(pool.map(check, workers))


def time_launches(workers: dict[str, Worker], effort: Effort, driver: Worker | None) -> list[Row]:
    latency, dependent = Row("launch and wait"), Row("10,000 dependent launches")
    for name in turns([*workers, *([CUDA_DRIVER] if driver else [])], effort.rounds):
        if driver and name == CUDA_DRIVER:
            with latency.attempt(name):
                latency.add(name, driver.seconds("cuda-latency"))
            continue
        for row, command in ((latency, "latency"), (dependent, "dependent")):
            with row.attempt(name):
                row.add(name, workers[name].seconds(command))
    return [latency, dependent]


def time_first_results(launcher: Launcher, platforms: list[Platform], effort: Effort) -> list[Row]:
    states = [
        [
            Row(f"{name}, {state}")
            for name in ("source to first result", "with start-up", "a large kernel")
        ]
        for state in ("cold", "warm")
    ]
    by_name = {platform.name: platform for platform in platforms}
    for name in turns(list(by_name), effort.fresh_processes):
        worker = launcher.worker(by_name[name])
        for bare, whole, large in states:  # The second process finds the first one's caches.
            with worker, bare.attempt(name):
                start_up = worker.seconds("open")
                seconds = worker.seconds("first-result")
                bare.add(name, seconds)
                whole.add(name, start_up + seconds)
                large.add(name, worker.seconds("first-large-result"))
    return [row for rows in states for row in rows]


def find_declined(
    launcher: Launcher, crosswarp: Platform, kernels: list[str], sizes: str, effort: Effort
) -> dict[str, str]:
    """Why each kernel that fell back did so. Tracing costs time, so this is a run of its own."""
    trace = launcher.scratch / "trace.json"
    with launcher.worker(crosswarp, CROSSWARP_TRACE=str(trace)) as worker:
        for kernel in kernels:
            worker.ask(f"prepare {kernel} {sizes}")
            worker.ask(f"time {effort.turn_seconds}")
    events = json.loads(trace.read_text())["traceEvents"]
    notes = [event["args"] for event in events if event.get("cat") == "compile"]
    if not notes:
        raise WorkerError("the trace shows no compilation")
    return {note.get("subject", "?"): note["declined"] for note in notes if note.get("declined")}
