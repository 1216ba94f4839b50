"""The command line."""

import argparse
import os
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

from .case import Case
from .compare import WRONG_RESULT, Failure, check
from .kernel import generate
from .shrink import shrink
from .targets import INSTRUCTION_SETS, OTHER_DEVICES, REFERENCE, Target, TargetError, Worker

SAMPLE, FULL = 24, 2000
MOST_DECLINED = 0.02
DESCRIPTION = f"""\
Runs generated OpenCL C kernels on an oracle and on targets, and compares every bit. Each of those
is one of {", ".join([REFERENCE, *INSTRUCTION_SETS, *OTHER_DEVICES])}, or the .icd file of another
platform. The status is 1 if any differs, or if the vectoriser declines {MOST_DECLINED:.0%} or more.
"""


def seed_list(text: str) -> list[int]:
    ranges = [[int(end) for end in part.split("-", 1)] for part in text.split(",")]
    if seeds := [seed for ends in ranges for seed in range(ends[0], ends[-1] + 1)]:
        return seeds
    raise ValueError(text)


def default_tree() -> Path:
    """This is tests/generated/ in a checkout, and share/crosswarp-tests/generated/ when built."""
    root = Path(__file__).resolve().parents[3]
    return root.parent if root.name == "share" else root / "build"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=DESCRIPTION)
    add = parser.add_argument
    add("seeds", nargs="?", type=seed_list, help=f"such as 7,20-29; default: 1-{SAMPLE}")
    add("--full", action="store_true", help=f"seeds 1-{FULL}")
    add("--targets", metavar="A,B", help="default: each instruction set and device that is present")
    add("--oracle", default=REFERENCE, help="default: %(default)s")
    add("--show", action="store_true", help="only print the kernels")
    add("--shrink", action="store_true", help="reduce each kernel that fails or is declined")
    add("--sources", type=int, default=1, metavar="N", help="print N failing kernels; default: 1")
    add("--options", default="", metavar="TEXT", help="build options")
    add("--timeout", type=float, default=60, metavar="SECONDS", help="for one kernel; default: 60")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="default: %(default)s")
    add("--tree", type=Path, default=default_tree(), help="the built tree; default: %(default)s")
    options = parser.parse_args()
    if options.full and options.seeds:
        parser.error("give seeds or --full, not both")
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    options.seeds = options.seeds or list(range(1, (FULL if options.full else SAMPLE) + 1))
    options.tree = options.tree.resolve()
    return options


class Run:
    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        self._oracle = self._present(options.oracle)
        self._targets = list(self._find_targets())
        self._failures: list[tuple[int, Failure]] = []
        self._declined: dict[str, dict[str, str]] = {target.name: {} for target in self._targets}

    def compare(self) -> None:
        seeds = iter(self._options.seeds)
        jobs = min(self._options.jobs, len(self._options.seeds))
        with ThreadPoolExecutor(jobs) as pool:
            try:
                list(pool.map(self._compare_some, [seeds] * jobs))
            finally:
                list(seeds)  # After an interrupt, the threads find nothing left to do.
        self._failures.sort(key=lambda failure: failure[0])

    def report(self) -> bool:
        """Whether all is well."""
        failed = list(dict(self._failures))
        for seed in failed[: 0 if self._options.shrink else self._options.sources]:
            print(f"\n{generate(seed).case()}")
        count, well = len(self._options.seeds), not failed
        for target in [self._oracle, *self._targets]:
            seeds = [seed for seed, failure in self._failures if failure.target == target.name]
            line = f"{target.name}: {len(seeds)} of {count} kernels failed"
            line += f" ({','.join(map(str, seeds[:40]))})" if seeds else ""
            declined = self._declined.get(target.name, {})
            print(line + (f", {len(declined)} declined" if target.name in INSTRUCTION_SETS else ""))
            for reason, times in Counter(declined.values()).most_common():
                examples = [name for name in declined if declined[name] == reason]
                print(f"  {times} declined, such as {', '.join(examples[:3])}: {reason}")
            # One in a small sample says nothing of the rate.
            well &= len(declined) <= 1 or len(declined) < MOST_DECLINED * count
        return well

    def shrink_all(self) -> None:
        for seed in self._options.seeds:
            failures = [failure for failed, failure in self._failures if failed == seed]
            for name, declined in self._declined.items():
                if reason := declined.get(f"seed{seed}"):
                    failures.append(Failure(name, f"declined: {reason}"))
            if failures:
                self._shrink(seed, failures[0])

    def _shrink(self, seed: int, failure: Failure) -> None:
        target = next(t for t in [*self._targets, self._oracle] if t.name == failure.target)
        with self._worker(self._oracle) as oracle, self._worker(target) as worker:

            def judge(case: Case) -> Failure | None:
                if failure.kind == "declined":
                    check(case, worker, {})
                    worker.stop()
                    reason = worker.declined.pop(case.name, None)
                    return Failure(target.name, f"declined: {reason}") if reason else None
                if failure.kind != WRONG_RESULT:
                    return check(case, worker, {})
                with suppress(TargetError):
                    return check(case, worker, oracle.run(case))
                return None

            def fails(case: Case) -> bool:
                found = judge(case)
                return found is not None and found.kind == failure.kind

            kernel = generate(seed)
            best = kernel.case()
            with suppress(KeyboardInterrupt):  # The smallest so far is worth having.
                for best in shrink(kernel, fails):
                    if sys.stderr.isatty():
                        print(f"\r{len(best.source):6} characters", end="", file=sys.stderr)
                failure = judge(best) or failure
            print(f"\nSeed {seed} on {target.name}, shrunk: {failure.message}\n{best}", flush=True)

    def _compare_some(self, seeds: Iterator[int]) -> None:
        with ExitStack() as stack:
            oracle = stack.enter_context(self._worker(self._oracle))
            workers = [stack.enter_context(self._worker(target)) for target in self._targets]
            for seed in seeds:
                case = generate(seed).case()
                try:
                    expected = oracle.run(case)
                    failures = [check(case, worker, expected) for worker in workers]
                except TargetError as error:
                    failures = [Failure(self._oracle.name, str(error))]
                for failure in filter(None, failures):
                    self._failures.append((seed, failure))
                    print(f"Seed {seed} on {failure.target}: {failure.message}", flush=True)
        for worker in workers:
            self._declined[worker.target.name] |= worker.declined

    def _worker(self, target: Target) -> Worker:
        return Worker(target, self._options.options, self._options.timeout)

    def _present(self, name: str) -> Target:
        target = Target.named(name, self._options.tree)
        with self._worker(target) as worker:
            try:
                print(f"{target.name} is {worker.start()}", flush=True)
            except TargetError as error:
                raise TargetError(f"{name} is not present: {error}") from error
        return target

    def _find_targets(self) -> Iterator[Target]:
        if self._options.targets:
            yield from map(self._present, self._options.targets.split(","))
            return
        found = []
        for name in INSTRUCTION_SETS + OTHER_DEVICES:
            try:
                found.append(self._present(name))
            except TargetError as error:
                print(f"Skipped: {' '.join(str(error).splitlines())}")
        if not any(target.name in INSTRUCTION_SETS for target in found):
            raise TargetError("the vector executor is not present in any instruction set")
        yield from found


def main() -> int:
    options = parse_options()
    if options.show:
        for seed in options.seeds:
            print(generate(seed).case())
        return 0
    start = time.monotonic()
    try:
        run = Run(options)
    except (TargetError, OSError) as error:
        print(f"generated: {error}", file=sys.stderr)
        return 1
    run.compare()
    if options.shrink:
        run.shrink_all()
    well = run.report()
    print(f"{'Passed' if well else 'FAILED'} in {time.monotonic() - start:.0f} s")
    return 0 if well else 1
