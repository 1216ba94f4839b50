#!/usr/bin/env python3
"""Runs piglit's tests of compute shaders on the EGL driver that the environment selects.

    crosswarp exec -- piglit_gl.py --log ours.txt --passed-in llvmpipe.txt

Generated tests share processes, and one that does not pass there is tried alone. Each test that
does not pass is printed, and then the totals. The exit status is 1 if any did not pass.
"""

import argparse
import os
import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path


def find_tests(piglit: Path) -> list[str]:
    search = ["grep", "-rl", "--include=*.shader_test", r"^\[compute shader", "tests/spec"]
    found = subprocess.run(search, cwd=piglit, check=True, stdout=subprocess.PIPE, text=True)
    others = [*piglit.glob("tests/spec/arb_compute_shader/compiler/*.comp")]
    others += piglit.glob("generated_tests/spec/*/execution/built-in-functions/cs-*.shader_test")
    return sorted(found.stdout.split() + [str(file.relative_to(piglit)) for file in others])


def command_for(piglit: Path, test: str) -> list[str]:
    text = (piglit / test).read_text()
    if test.endswith(".shader_test"):
        runner = "shader_runner_gles3" if re.search(r"^GL(SL)? ES", text, re.M) else "shader_runner"
        return [f"bin/{runner}", test, "-auto", "-fbo"]
    config = dict(re.findall(r"^// (\w+): *(.*)$", text, re.M))
    link = ["--check-link"] if config.get("check_link") == "true" else []
    needs = config.get("require_extensions", "").split()
    return [
        "bin/glslparsertest",
        test,
        config["expect_result"],
        config["glsl_version"],
        *link,
        *needs,
    ]


def output_of(piglit: Path, command: list[str]) -> str:
    settings = os.environ | {"PIGLIT_PLATFORM": "surfaceless_egl", "PIGLIT_SOURCE_DIR": str(piglit)}
    try:
        output = subprocess.run(
            command, cwd=piglit, env=settings, capture_output=True, timeout=600
        ).stdout
    except subprocess.TimeoutExpired:
        return ""
    return output.decode(errors="replace")


def run(piglit: Path, tests: list[str]) -> dict[str, str]:
    together = ["bin/shader_runner", *tests, "-auto", "-fbo", "-report-subtests"]
    output = output_of(piglit, together) if len(tests) > 1 else ""
    verdicts = {}
    for test in tests:
        found = ["pass"]
        if f'"{Path(test).stem}" : "pass"' not in output:
            found = re.findall(
                r'PIGLIT: {"result": "(\w+)"', output_of(piglit, command_for(piglit, test))
            )
        verdicts[test] = found[-1] if found else "crash"
    return verdicts


def batches_of(tests: list[str]) -> Iterator[list[str]]:
    for folder, members in groupby(sorted(tests), os.path.dirname):
        rest, size = list(members), 25 if folder.startswith("generated") else 1
        yield from (rest[at : at + size] for at in range(0, len(rest), size))


def read_log(file: Path | None) -> dict[str, str]:
    lines = file.read_text().splitlines() if file and file.exists() else []
    return {test: verdict for verdict, test in map(str.split, lines)}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("pattern", nargs="?", default="", help="only tests that match it")
    parser.add_argument(
        "--piglit", type=Path, default=next(Path("/usr/lib").glob("*/piglit"), None)
    )
    parser.add_argument(
        "--sample", type=int, metavar="N", help="only the first N, in a fixed random order"
    )
    parser.add_argument(
        "--log", type=Path, help="add each verdict here, and skip those that it has"
    )
    parser.add_argument(
        "--passed-in", type=Path, metavar="LOG", help="only tests that passed there"
    )
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()

    tests = [test for test in find_tests(options.piglit) if re.search(options.pattern, test)]
    random.Random(1).shuffle(tests)
    tests = tests[: options.sample]
    if options.passed_in:
        peer = read_log(options.passed_in)
        tests = [test for test in tests if peer.get(test) == "pass"]
    known = read_log(options.log)

    def record(batch: list[str]) -> None:
        for test, verdict in run(options.piglit, batch).items():
            known[test] = verdict
            if options.log:
                with options.log.open("a") as log:
                    print(verdict, test, file=log)
            if verdict != "pass":
                print(verdict, test, flush=True)

    with ThreadPoolExecutor(options.jobs) as pool:
        list(pool.map(record, batches_of([test for test in tests if test not in known])))
    totals = Counter(known[test] for test in tests)
    print(", ".join(f"{count} {verdict}" for verdict, count in totals.most_common()))
    return 0 if set(totals) == {"pass"} else 1


if __name__ == "__main__":
    sys.exit(main())
