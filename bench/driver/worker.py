"""A running bin/crosswarp-bench that sees one platform."""

import os
import re
import select
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from .platforms import Platform

PATIENCE_SECONDS = 120
CACHE_VARIABLES = [
    "CROSSWARP_CACHE_DIR",
    "POCL_CACHE_DIR",
    "CUDA_CACHE_PATH",
    "MESA_SHADER_CACHE_DIR",
    "__GL_SHADER_DISK_CACHE_PATH",
    "XDG_CACHE_HOME",
]


class WorkerError(Exception):
    """A wrong result, an OpenCL error, a crash or a hang."""


class Worker:
    """Its process starts at the first question, and again after a crash."""

    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        self._command = command
        self._environment = environment
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def ask(self, command: str) -> list[str]:
        if not self._process:
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(
                self._command, stdin=pipe, stdout=pipe, bufsize=0, env=self._environment
            )
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        with suppress(BrokenPipeError):
            requests.write(f"{command}\n".encode())
        while select.select([replies], [], [], PATIENCE_SECONDS)[0]:
            line = replies.readline().decode(errors="replace")
            if not line:
                raise WorkerError(f"the process ended with status {self.stop()}")
            verdict, *fields = line.rstrip("\n").split("\t")
            if verdict == "ok":
                return fields
            if verdict == "failed":
                raise WorkerError(" ".join(fields))
        self._process.kill()
        self.stop()
        raise WorkerError(f"no answer in {PATIENCE_SECONDS} s")

    def seconds(self, command: str) -> float:
        return float(self.ask(command)[0])

    def peak_bytes(self) -> int:
        """The sum of the peaks of its process and of any that compile for it."""
        mark = f"OCL_ICD_VENDORS={self._environment['OCL_ICD_VENDORS']}\0".encode()
        kilobytes = 0
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if mark in (process / "environ").read_bytes():
                    status = (process / "status").read_text()
                    kilobytes += sum(map(int, re.findall(r"VmHWM:\s*(\d+)", status)))
        return kilobytes << 10

    def stop(self) -> int:
        """Lets the process finish, and write its caches and its trace. Returns its status."""
        process, self._process = self._process, None
        if not process:
            return 0
        try:
            process.communicate(timeout=PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
        return process.wait()


@dataclass(frozen=True)
class Launcher:
    program: Path
    scratch: Path

    def worker(self, platform: Platform, *, core: int | None = None, **settings: str) -> Worker:
        """Every worker has caches of its own, which start empty."""
        home = Path(tempfile.mkdtemp(dir=self.scratch))
        (home / "only.icd").write_text(f"{platform.library}\n")
        environment = os.environ | dict.fromkeys(CACHE_VARIABLES, str(home))
        environment.pop("OCL_ICD_FILENAMES", None)
        environment["OCL_ICD_VENDORS"] = f"{home}/"
        pin = [] if core is None else ["taskset", "-c", str(core)]
        return Worker([*pin, str(self.program)], environment | platform.settings | settings)
