"""Where cases run. Each target has a process of its own, so a crash or a hang is only a result."""

import json
import os
import pickle
import select
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from .case import Case

REFERENCE = "reference"
INSTRUCTION_SETS = ["avx512", "avx2", "sse4", "neon"]
OTHER_DEVICES = ["vulkan", "cuda"]

Outputs = dict[str, bytes]


class TargetError(Exception):
    """An OpenCL error, a crash or a hang."""


@dataclass(frozen=True)
class Target:
    name: str
    library: str
    settings: dict[str, str]
    """Empty for another platform than Crosswarp."""

    @staticmethod
    def named(name: str, tree: Path) -> "Target":
        library = str(tree / "lib/libcrosswarp_opencl.so")
        if name in (REFERENCE, *INSTRUCTION_SETS):
            return Target(name, library, {"CROSSWARP_DEVICE": "cpu", "CROSSWARP_CPU": name})
        if name in OTHER_DEVICES:
            return Target(name, library, {"CROSSWARP_DEVICE": name})
        if not name.endswith(".icd"):
            raise TargetError(f"'{name}' is not a target; see --help")
        return Target(Path(name).stem, Path(name).read_text().strip(), {})


class Worker:
    """Its process starts at the first need, with empty caches, and again after a crash."""

    def __init__(self, target: Target, options: str, patience: float) -> None:
        self.target = target
        self.declined: dict[str, str] = {}
        """The reason for each kernel that the vectoriser declined, as of the last stop()."""
        self._options = options
        self._patience = patience
        self._folder = tempfile.TemporaryDirectory(prefix="crosswarp-generated-")
        self._trace = Path(self._folder.name, "trace.json")
        self._messages = Path(self._folder.name, "messages")
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._folder.cleanup()

    def start(self) -> str:
        """Returns the device's name."""
        home = Path(tempfile.mkdtemp(dir=self._folder.name))
        (home / "only.icd").write_text(f"{self.target.library}\n")
        environment = os.environ | self.target.settings
        environment.pop("OCL_ICD_FILENAMES", None)
        environment["OCL_ICD_VENDORS"] = f"{home}/"
        environment["XDG_CACHE_HOME"] = environment["CROSSWARP_CACHE_DIR"] = str(home)
        environment["CROSSWARP_TRACE"] = str(self._trace)
        environment["PYTHONPATH"] = str(Path(__file__).parent.parent)
        self._messages.write_text("")
        with self._messages.open("ab") as messages:
            self._process = subprocess.Popen(
                [sys.executable, "-m", f"{__package__}.opencl"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=messages,
                env=environment,
            )
        try:
            platform, device = self._answer()
            if self.target.settings and platform != "Crosswarp":
                raise TargetError(f"the platform is {platform}, not Crosswarp")
        except TargetError:
            self.stop()
            raise
        return str(device)

    def run(self, case: Case) -> Outputs:
        """What a device prints is a failure too, so that a checking platform can be a target."""
        if not self._process:
            self.start()
        assert self._process and self._process.stdin
        self._messages.write_text("")
        with suppress(BrokenPipeError):
            pickle.dump((case, self._options), self._process.stdin)
            self._process.stdin.flush()
        outputs: Outputs = self._answer()
        if printed := self._printed():
            raise TargetError(f"the device printed:{printed}")
        return outputs

    def stop(self) -> int:
        """Returns the process's status."""
        process, self._process = self._process, None
        if not process:
            return 0
        try:
            process.communicate(timeout=self._patience)
        except subprocess.TimeoutExpired:
            process.kill()
        status = process.wait()
        if status == 0 and self._trace.exists():
            self._read_trace()
        elif self._trace.exists():
            with suppress(ValueError):  # It may have died while it wrote.
                self._read_trace()
        return status

    def _read_trace(self) -> None:
        for event in json.loads(self._trace.read_text())["traceEvents"]:
            if event.get("cat") == "compile" and (reason := event["args"].get("declined")):
                self.declined[event["args"]["subject"]] = reason

    def _answer(self) -> Any:
        assert self._process and self._process.stdout
        if not select.select([self._process.stdout], [], [], self._patience)[0]:
            self._process.kill()
            self.stop()
            raise TargetError(f"no answer in {self._patience:g} s")
        try:
            answer = pickle.load(self._process.stdout)
        except (EOFError, pickle.UnpicklingError):
            status = self.stop()
            raise TargetError(f"the process ended with status {status}{self._printed()}") from None
        if isinstance(answer, str):
            raise TargetError(answer + self._printed())
        return answer

    def _printed(self) -> str:
        text = self._messages.read_text(errors="replace").strip()
        return f"\n{text[:2000]}" if text else ""
