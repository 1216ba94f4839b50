"""Runs clang-tidy, skipping each translation unit that has passed before with the same inputs.

A pass is an empty file in the user's cache folder. Its name is a digest of clang-tidy's version,
its settings, the compile command and every file that the unit reads. The checkout's own path is
left out, so a fresh clone starts warm.
"""

import functools
import hashlib
import json
import os
import shlex
import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

CLANG_TIDY = "clang-tidy-22"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "crosswarp-lint"


@dataclass(frozen=True)
class Unit:
    source: Path
    command: str
    inputs: frozenset[Path]


def write_database(root: Path) -> Path:
    """Copies the compile commands without precompiled headers, which hide missing includes."""
    database = json.loads((root / "build/compile_commands.json").read_text())
    for entry in database:
        words = shlex.split(entry["command"])
        if "-include-pch" in words:
            start = words.index("-include-pch")
            entry["command"] = shlex.join(words[:start] + words[start + 2 :])
    copy = root / "build/lint/compile_commands.json"
    copy.parent.mkdir(exist_ok=True)
    copy.write_text(json.dumps(database))
    return copy


def scan_units(root: Path, files: Sequence[Path]) -> list[Unit]:
    """The units that could bear on `files`: any of them may include a header."""
    database = json.loads(write_database(root).read_text())
    has_headers = any(file.suffix != ".cpp" for file in files)
    entries = {
        source: entry
        for entry in database
        if (source := Path(entry["file"])) in files
        or (has_headers and source.suffix == ".cpp" and not source.is_relative_to(root / "build"))
    }
    with tempfile.NamedTemporaryFile("w", suffix=".json") as subset:
        json.dump(list(entries.values()), subset)
        subset.flush()
        scan = subprocess.check_output(
            [
                "clang-scan-deps-22",
                "-format=experimental-full",
                "-compilation-database",
                subset.name,
            ]
        )
    resolve = functools.cache(lambda name: Path(name).resolve())
    units = []
    for scanned in json.loads(scan)["translation-units"]:
        job = scanned["commands"][0]
        source = Path(job["input-file"])
        inputs = frozenset(map(resolve, job["file-deps"]))
        units.append(Unit(source, entries[source]["command"], inputs))
    return units


def covering(units: Sequence[Unit], files: Sequence[Path]) -> list[Unit]:
    """The units among `files`, and for each header that those leave out, its cheapest user."""
    chosen = [unit for unit in units if unit.source in files]
    for file in files:
        users = [unit for unit in units if file in unit.inputs]
        if users and not any(file in unit.inputs for unit in chosen):
            chosen.append(min(users, key=lambda unit: len(unit.inputs)))
    return chosen


@functools.cache
def file_digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def pass_marker(root: Path, version: str, unit: Unit) -> Path:
    settings = filter(Path.exists, (folder / ".clang-tidy" for folder in unit.source.parents))
    contents = (f"{path} {file_digest(path)}" for path in (*unit.inputs, *settings))

    def portable(text: str) -> str:
        return text.replace(str(root), "")

    key = [version, *map(portable, shlex.split(unit.command)), *sorted(map(portable, contents))]
    return CACHE / hashlib.sha256("\0".join(key).encode()).hexdigest()


def passes(root: Path, files: Sequence[Path]) -> bool:
    try:
        units = covering(scan_units(root, files), files)
    except subprocess.CalledProcessError:
        return False  # The scanner has said which #include it could not follow.
    version = subprocess.check_output([CLANG_TIDY, "--version"], text=True).splitlines()[0]
    markers = {unit: pass_marker(root, version, unit) for unit in units}
    pending = [unit for unit in units if not markers[unit].exists()]
    print(f"clang-tidy: {len(pending)} of {len(units)} translation units to check", flush=True)
    CACHE.mkdir(parents=True, exist_ok=True)

    def check(unit: Unit) -> bool:
        result = subprocess.run(
            [CLANG_TIDY, "--quiet", "-p", root / "build/lint", unit.source],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        if result.returncode == 0:
            markers[unit].touch()
        else:
            print(result.stdout, end="", flush=True)
        return result.returncode == 0

    # The largest go first, so that none is left running alone at the end.
    pending.sort(key=lambda unit: len(unit.inputs), reverse=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return all(list(pool.map(check, pending)))
