"""Checks the format and style of the given files, or of the whole project. See `./dev lint`."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import clang_tidy

ROOT = Path(__file__).resolve().parent.parent
CPP_SUFFIXES = {".cpp", ".hpp", ".h"}


def project_files() -> list[Path]:
    listing = subprocess.check_output(
        ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=ROOT, text=True
    )
    return [ROOT / name for name in listing.split("\0") if (ROOT / name).is_file()]


def passes(command: Sequence[str], files: Sequence[Path]) -> bool:
    return not files or subprocess.run([*command, *files], cwd=ROOT).returncode == 0


def main(arguments: Sequence[str]) -> int:
    chosen = [Path(name).resolve() for name in arguments]
    for path in chosen:
        if not path.exists():
            print(f"lint: there is no file {path}", file=sys.stderr)
            return 2
    files = [f for f in project_files() if not chosen or any(map(f.is_relative_to, chosen))]

    cpp = [f for f in files if f.suffix in CPP_SUFFIXES]
    python = [f for f in files if f.suffix == ".py"]
    python_source = [f for f in python if not f.is_relative_to(ROOT / "tests")]
    module = [sys.executable, "-m"]
    results = {
        "clang-format": passes(["clang-format-22", "--dry-run", "--Werror"], cpp),
        "ruff format": passes([*module, "ruff", "format", "--quiet", "--diff"], python),
        "ruff check": passes([*module, "ruff", "check", "--quiet"], python),
        "mypy": passes([*module, "mypy", "--no-error-summary"], python_source),
        "clang-tidy": not cpp or clang_tidy.passes(ROOT, cpp),
    }

    failed = [name for name, passed in results.items() if not passed]
    verdict = f"{', '.join(failed)} found problems" if failed else "clean"
    print(f"lint: {len(cpp)} C++ and {len(python)} Python files: {verdict}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
