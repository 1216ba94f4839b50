#!/usr/bin/env python3
"""Runs the tests and the benchmark of a tree that `./dev pack` made. It needs Python 3.11.

run                          every suite, and then the benchmark on the best device
run test [NAME]...           the suites, or those named; --help gives the options
run generated [ARGS]         generated kernels, as tests/generated/run
run piglit [ARGS]            piglit's OpenCL tests, as tests/opencl/piglit_cl.py
run bench [ARGS]             the benchmark, as ./dev bench
run exec PROGRAM [ARGS]      a program, with the libraries that the tests need
"""

import argparse
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

TREE = Path(__file__).resolve().parent
TESTS = TREE / "share/crosswarp-tests"
CROSSWARP = TREE / "bin/crosswarp"
PIGLIT = TESTS / "source/tests/opencl/piglit_cl.py"
COMMANDS: dict[str, list[str | Path]] = {
    "generated": [sys.executable, TESTS / "generated/run"],
    "piglit": [CROSSWARP, "exec", "--", sys.executable, PIGLIT],
    "bench": [sys.executable, TREE / "share/crosswarp-bench/run"],
    "exec": [],
}
SHOWN_LINES = 30


def settle_in() -> None:
    """An .icd file holds an absolute path, which was that of the packing."""
    (TREE / "etc/OpenCL/vendors/crosswarp.icd").write_text(f"{TREE}/lib/libcrosswarp_opencl.so\n")
    folders = [str(TESTS / "lib"), os.environ.get("LD_LIBRARY_PATH", "")]
    os.environ["LD_LIBRARY_PATH"] = ":".join(filter(None, folders))
    os.environ["PIGLIT_SOURCE_DIR"] = str(TESTS / "piglit")


def localise(word: str) -> str:
    is_python = re.fullmatch(r"/.*/python3[.\d]*", word)
    return sys.executable if is_python else word.replace("{tree}", str(TREE))


def run_suite(suite: dict[str, Any], logs: Path, timeout: float) -> bool:
    settings = {name: localise(value) for name, value in suite["settings"].items()}
    log = logs / f"{suite['name']}.log"
    start = time.monotonic()
    with log.open("w") as sink, tempfile.TemporaryDirectory() as folder:
        try:
            process = subprocess.Popen(
                [localise(word) for word in suite["command"]],
                cwd=folder,
                env=os.environ | settings,
                stdin=subprocess.DEVNULL,
                stdout=sink,
                stderr=sink,
                start_new_session=True,
            )
            status = process.wait(timeout)
            verdict = f"FAILED with status {status}" if status else "passed"
        except OSError as error:
            verdict = f"FAILED to start ({error})"
        except subprocess.TimeoutExpired:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            verdict = "FAILED to finish"
    lines = log.read_text(errors="replace").splitlines()
    shown = lines[-1:] if verdict == "passed" else lines[-SHOWN_LINES:]
    heading = f"{suite['name']}: {verdict} in {time.monotonic() - start:.0f} s"
    print("\n  ".join([heading, *shown]), flush=True)
    return verdict == "passed"


def test(arguments: list[str]) -> int:
    suites = {suite["name"]: suite for suite in json.loads((TESTS / "suites.json").read_text())}
    parser = argparse.ArgumentParser(prog="run test")
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=f"default: {' '.join(suites)}")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="default: %(default)s")
    add("--timeout", type=float, default=600, metavar="SECONDS", help="for each; default: 600")
    add("--logs", type=Path, default=TREE / "logs", metavar="DIR", help="default: %(default)s")
    options = parser.parse_args(arguments)
    if unknown := [name for name in options.names if name not in suites]:
        parser.error(f"there is no suite {unknown[0]}; there are: {' '.join(suites)}")
    options.logs.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(options.jobs) as pool:
        runs = [
            pool.submit(run_suite, suites[name], options.logs, options.timeout)
            for name in options.names or suites
        ]
    passed = sum(run.result() for run in runs)
    print(f"{passed} of {len(runs)} suites passed; their output is in {options.logs}", flush=True)
    return 0 if passed == len(runs) else 1


def everything() -> int:
    devices = subprocess.run([CROSSWARP, "devices"], stdout=subprocess.PIPE, text=True).stdout
    print(devices, flush=True)
    best = re.search(r"^(cpu|cuda|vulkan)", devices, re.MULTILINE)
    if not best:
        return 1
    return test([]) | subprocess.call([*COMMANDS["bench"], "--device", best[0]])


def main() -> int:
    settle_in()
    match sys.argv[1:]:
        case []:
            return everything()
        case ["test", *arguments]:
            return test(arguments)
        case [name, *arguments] if name in COMMANDS and (COMMANDS[name] or arguments):
            return subprocess.call([*COMMANDS[name], *arguments])
    print(__doc__, file=sys.stderr)
    return 0 if sys.argv[1] in ("-h", "--help") else 2


if __name__ == "__main__":
    sys.exit(main())
