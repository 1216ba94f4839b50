"""Times the checker against `oclgrind --data-races`. Usage: checker.py [KERNEL]..."""

import sys
import tempfile
from pathlib import Path

from driver import platforms, report
from driver.command import PROGRAM, default_tree
from driver.measure import Row
from driver.worker import Launcher

OCLGRIND = platforms.Platform("oclgrind", "/usr/lib/oclgrind/liboclgrind-rt-icd.so")


def main(*chosen: str) -> None:
    tree = default_tree()
    with tempfile.TemporaryDirectory() as scratch:
        launcher = Launcher(tree / PROGRAM, Path(scratch))
        with (
            launcher.worker(platforms.crosswarp(tree, "cpu"), CROSSWARP_CHECK="1") as ours,
            launcher.worker(OCLGRIND, OCLGRIND_DATA_RACES="1") as theirs,
        ):
            workers = {platforms.CROSSWARP: ours, OCLGRIND.name: theirs}
            fields = ours.ask("list")
            rows = [
                Row(name, kind)
                for name, kind in zip(fields[::2], fields[1::2], strict=True)
                if kind != report.LIMIT and (not chosen or name in chosen)
            ]
            table = report.Table(list(workers))
            table.heading("kernel")
            for row in rows:
                for name, worker in workers.items():
                    with row.attempt(name):
                        worker.ask(f"prepare {row.name} small")
                        row.add(name, worker.seconds("time 0"))
                table.row(row)
            table.summary(rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
