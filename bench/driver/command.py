"""The command line, and the order of a run."""

import argparse
import json
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

from . import chart, measure, platforms, report, scaling
from .measure import Row
from .platforms import CROSSWARP, Platform, UnavailableError
from .worker import Launcher, Worker, WorkerError

PROGRAM = "bin/crosswarp-bench"


def default_tree() -> Path:
    """This folder is bench/ in a checkout, and share/crosswarp-bench/ in a built tree."""
    parent = Path(__file__).resolve().parents[2]
    return parent.parent if parent.name == "share" else parent / "build"


def peer_list(text: str) -> list[str]:
    names = [] if text == "none" else list(dict.fromkeys(text.split(",")))
    for name in names:
        if name not in platforms.PEERS:
            raise argparse.ArgumentTypeError(f"'{name}' is not among {', '.join(platforms.PEERS)}")
    return names


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Compares Crosswarp with other OpenCL platforms.")
    add = parser.add_argument
    add("filters", nargs="*", metavar="TEXT", help="only kernels with TEXT in their name or kind")
    add("--device", default="cpu", choices=["cpu", "cuda", "vulkan"], help="default: cpu")
    add("--peers", type=peer_list, help="a,b or none; default: intel,pocl on cpu, else nvidia")
    add("--peers-dir", type=Path, help="where peers are, or are installed; default: TREE/peers")
    add("--peers-only", action="store_true", help="leave Crosswarp out")
    add("--sizes", choices=["cpu", "gpu"], help="the problem sizes; default: as suits the device")
    add("--only", choices=["kernels", "overheads", "scaling"], help="one part")
    add("--quick", action="store_true", help="fewer and shorter rounds")
    add("--json", type=Path, metavar="FILE", help="also write every sample to FILE")
    add("--chart", type=Path, metavar="FILE", help="also draw the kernels' ratios, as SVG")
    add("--tree", type=Path, default=default_tree(), help="the built tree; default: %(default)s")
    options = parser.parse_args()

    on_cpu = options.device == "cpu"
    options.tree = options.tree.resolve()
    options.peers_dir = (options.peers_dir or options.tree / "peers").resolve()
    options.sizes = options.sizes or ("cpu" if on_cpu else "gpu")
    if options.only == "scaling":
        options.peers = []
    elif options.peers is None:
        options.peers = list(platforms.CONDA_PACKAGES) if on_cpu else [platforms.NVIDIA]
    if options.chart and not options.peers:
        parser.error("--chart needs a peer")
    if not (options.tree / PROGRAM).is_file():
        parser.error(f"there is no {options.tree / PROGRAM}; `./dev bench` builds it")
    return options


class Run:
    def __init__(self, options: argparse.Namespace, stack: ExitStack) -> None:
        scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="crosswarp-bench-"))
        self._options = options
        self._stack = stack
        full = measure.FULL if options.device == "cpu" else measure.FULL_ON_GPU
        self._effort = measure.QUICK if options.quick else full
        self._launcher = Launcher(options.tree / PROGRAM, Path(scratch))
        self._platforms: list[Platform] = []
        self._workers: dict[str, Worker] = {}
        self.rows: list[Row] = []

    def open_platforms(self) -> None:
        if not self._options.peers_only:
            self._open(platforms.crosswarp(self._options.tree, self._options.device))
        for name in self._options.peers:
            try:
                self._open(platforms.peer(name, self._options.peers_dir))
            except UnavailableError as error:
                print(f"Skipping {name}: {error}")
        if not self._platforms:
            raise UnavailableError("there is no platform to measure")

    def kernels(self) -> None:
        fields = next(iter(self._workers.values())).ask("list")
        rows = [Row(name, kind) for name, kind in zip(fields[::2], fields[1::2], strict=True)]
        limits = [row for row in rows if row.kind == report.LIMIT]
        rows = [row for row in rows if row.kind != report.LIMIT and self._is_chosen(row)]
        if not rows:
            raise UnavailableError(f"no kernel matches {' or '.join(self._options.filters)}")

        table = report.Table(list(self._workers))
        for row in limits:
            measure.time_kernel(row, self._workers, self._options.sizes, self._effort)
        table.set_limits(limits)
        table.heading("kernel", "of limit")
        for row in rows:
            measure.time_kernel(row, self._workers, self._options.sizes, self._effort)
            table.row(row)
        table.summary(rows)
        peaks = (
            f"{name} {worker.peak_bytes() >> 20} MiB" for name, worker in self._workers.items()
        )
        print(f"Peak memory: {', '.join(peaks)}")
        if self._options.chart:
            subject, *peers = self._workers
            title = (
                f"{subject} on {self._options.device}: speed over the best of {', '.join(peers)}"
            )
            ratios = report.against_best(rows, subject, peers)
            self._options.chart.write_text(chart.draw(title, ratios))
        self.rows += limits + rows
        if CROSSWARP in self._workers and self._options.device == "cpu":
            self._report_declined([row.name for row in rows if CROSSWARP not in row.failures])

    def overheads(self) -> None:
        driver = None
        if self._options.device == "cuda":
            driver = self._stack.enter_context(self._launcher.worker(self._platforms[0]))
        rows = measure.time_launches(self._workers, self._effort, driver)
        rows += measure.time_first_results(self._launcher, self._platforms, self._effort)
        table = report.Table([*self._workers, *([measure.CUDA_DRIVER] if driver else [])])
        table.heading("overhead")
        for row in rows:
            table.row(row)
        self.rows += rows

    def scaling(self) -> None:
        kernels = self._options.filters or scaling.COMPUTE_BOUND
        scaling.report(self._launcher, self._platforms[0], kernels, self._options.sizes)

    def _open(self, platform: Platform) -> None:
        worker = self._stack.enter_context(self._launcher.worker(platform))
        try:
            _, *description = worker.ask("open")
        except WorkerError as error:
            raise UnavailableError(f"{platform.library} offers no device: {error}") from error
        if (description[0] == "Crosswarp") != (platform.name == CROSSWARP):
            raise UnavailableError(f"the loader gave {description[0]} for {platform.library}")
        print(f"{platform.name}: {'; '.join(part.strip() for part in description)}")
        self._platforms.append(platform)
        self._workers[platform.name] = worker

    def _is_chosen(self, row: Row) -> bool:
        return any(text in row.name or text in row.kind for text in self._options.filters or [""])

    def _report_declined(self, kernels: list[str]) -> None:
        if not kernels:
            return
        declined = measure.find_declined(
            self._launcher, self._platforms[0], kernels, self._options.sizes, self._effort
        )
        print(f"Declined by the vectoriser: {len(declined)} of {len(kernels)} kernels")
        for kernel, reason in declined.items():
            print(f"  {kernel} fell back to the reference executor: {reason}")


def main() -> int:
    """The status is 1 if Crosswarp fails anywhere. A peer's failure is only reported."""
    options = parse_options()
    try:
        with ExitStack() as stack:
            run = Run(options, stack)
            run.open_platforms()
            if options.only == "scaling":
                run.scaling()
            elif options.only != "overheads":
                run.kernels()
            if options.only == "overheads" or not (options.only or options.filters):
                run.overheads()
        for row in run.rows:
            for platform, failure in row.failures.items():
                print(f"FAILED: {row.name} on {platform}: {failure}")
        if options.json:
            options.json.write_text(json.dumps([asdict(row) for row in run.rows], indent=1))
    except (UnavailableError, WorkerError, OSError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 1
    return 1 if any(CROSSWARP in row.failures for row in run.rows) else 0
