"""What the scripts that make archives of an installed tree have in common."""

import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def output(*command: str | Path, cwd: Path | None = None) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, cwd=cwd).stdout


def is_linked(file: Path) -> bool:
    """Whether it is a program or a shared library."""
    if file.is_symlink() or not file.is_file():
        return False
    with file.open("rb") as stream:
        header = stream.read(17)
    return header.startswith(b"\x7fELF") and header[16] in (2, 3)


def linked_files(tree: Path) -> list[Path]:
    return [file for file in tree.rglob("*") if is_linked(file)]


def strip(files: list[Path]) -> None:
    """Keeps the two symbols through which gdb finds compiled kernels."""
    kept = ["-K__jit_debug_register_code", "-K__jit_debug_descriptor"]
    output("strip", "--strip-unneeded", *kept, *files)
