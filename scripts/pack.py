#!/usr/bin/env python3
"""Packs the built product with its tests and its benchmark, for a machine that has no checkout.

The archive holds one folder, crosswarp/: an installed tree, with `run` at its top.
"""

import argparse
import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from staging import ROOT, linked_files, output, strip

TESTS = "share/crosswarp-tests"
SOURCE_FOLDERS = ["tests", "examples", "docs", "bench/kernels"]
PIGLIT_PARTS = ["bin/cl-*", "tests/cl", "tests/cl.xml.gz", "generated_tests/cl"]
SYSTEM_LIBRARIES = {"libc", "libm", "libdl", "librt", "libpthread", "libgcc_s", "libstdc++", "libz"}
SYSTEM_LIBRARIES |= {"libzstd"}


def copy(source: Path, target: Path) -> None:
    """Adds what `target` lacks."""
    if source.is_dir() and not source.is_symlink():
        for child in source.iterdir():
            if child.name != "__pycache__":
                copy(child, target / child.name)
    elif not (target.exists() or target.is_symlink()):
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, target, follow_symlinks=False)


def add_python_package(build: Path, tree: Path) -> None:
    """In a build it is links, to the checkout and to the rest of the build."""
    for source in (build / "python").rglob("*"):
        target, real = tree / source.relative_to(build), source.resolve()
        if source.is_symlink() and real.is_relative_to(build):
            target.parent.mkdir(parents=True, exist_ok=True)
            target.symlink_to(os.path.relpath(tree / real.relative_to(build), target.parent))
        elif source.is_symlink() or source.suffix == ".so":
            copy(real, target)


def add_libraries(programs: list[Path], tree: Path) -> None:
    """Those that the tests need and that not every distribution has."""
    for program in programs:
        for line in output("ldd", program).splitlines():
            match line.split():
                case [name, "=>", path, _] if path.startswith("/"):
                    ours = Path(path).resolve().is_relative_to(tree)
                    if not ours and name.split(".so")[0] not in SYSTEM_LIBRARIES:
                        copy(Path(path).resolve(), tree / TESTS / "lib" / name)


def list_suites(build: Path) -> list[dict[str, Any]]:
    """What ctest would run, with {tree} for the place where the archive is unpacked."""
    listing = output(
        "ctest", "--test-dir", build, "--show-only=json-v1", "--label-exclude", "local"
    )
    for folder, place in (build, "{tree}"), (ROOT, f"{{tree}}/{TESTS}/source"):
        listing = listing.replace(json.dumps(str(folder), ensure_ascii=False)[1:-1], place)
    suites = []
    for test in json.loads(listing)["tests"]:
        if "command" not in test:
            print(f"Leaving out {test['name']}, which is not built")
            continue
        properties = {entry["name"]: entry["value"] for entry in test["properties"]}
        settings = dict(setting.split("=", 1) for setting in properties.get("ENVIRONMENT", []))
        suites.append({"name": test["name"], "command": test["command"], "settings": settings})
    return suites


def gather(build: Path, tree: Path) -> None:
    output("cmake", "--install", build, "--prefix", tree)
    for folder in "bin", "lib", "share":
        copy(build / folder, tree / folder)
    add_python_package(build, tree)
    for folder in SOURCE_FOLDERS:
        copy(ROOT / folder, tree / TESTS / "source" / folder)
    for piglit in Path("/usr/lib").glob("*/piglit"):
        for part in [path for pattern in PIGLIT_PARTS for path in piglit.glob(pattern)]:
            copy(part, tree / TESTS / "piglit" / part.relative_to(piglit))

    linked = linked_files(tree)
    add_libraries(linked, tree)
    strip(linked)
    (tree / TESTS / "suites.json").write_text(json.dumps(list_suites(build), indent=1))
    copy(ROOT / "scripts/run_packed.py", tree / "run")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path, help="the .tar.xz file to write")
    archive = parser.parse_args().archive.resolve()
    archive.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="crosswarp-pack-") as scratch:
        tree = Path(scratch).resolve() / "crosswarp"
        gather(ROOT / "build", tree)
        output("tar", "-I", "xz -0 -T0", "-cf", archive, "-C", scratch, tree.name)
    print(f"{archive}: {archive.stat().st_size / 2**20:.0f} MiB")


if __name__ == "__main__":
    main()
