"""The programs that pip puts on the path. Each becomes the real one, which stays in its tree."""

import os
import signal
import sys
from pathlib import Path


def prefix() -> Path:
    """The folder that holds Crosswarp's `bin`, `include` and `lib`, as an install prefix does."""
    return Path(__file__).absolute().parent


def _become(name: str) -> None:
    # Python ignores these, and a program would inherit that.
    for ignored in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored, signal.SIG_DFL)
    program = prefix() / "bin" / name
    os.execv(program, [str(program), *sys.argv[1:]])


def command_line() -> None:
    _become("crosswarp")


def nvcc() -> None:
    _become("crosswarp-nvcc")
