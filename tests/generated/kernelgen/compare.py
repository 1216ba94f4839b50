"""Judges one case on one target."""

from dataclasses import dataclass
from math import isnan

from .case import Argument, Case
from .targets import Outputs, TargetError, Worker

WRONG_RESULT = "wrong result"


@dataclass(frozen=True)
class Failure:
    target: str
    message: str

    @property
    def kind(self) -> str:
        """What a smaller kernel must still do to count as the same failure."""
        return self.message.partition("\n")[0].partition(":")[0]


def elements(argument: Argument, contents: bytes) -> list[str]:
    """As text, in which all NaNs are alike and the zeros are not."""
    view = memoryview(contents)
    if argument.type.is_float:
        floats = view.cast("f") if argument.type.bits == 32 else view.cast("d")
        return ["nan" if isnan(number) else repr(number) for number in floats]
    size = argument.type.size
    starts = range(0, len(contents), size)
    return [hex(int.from_bytes(view[start : start + size], "little")) for start in starts]


def differences(case: Case, actual: Outputs, expected: Outputs) -> list[str]:
    lines = []
    for argument in case.arguments:
        name = argument.name
        if name in expected and actual[name] != expected[name]:
            got, want = elements(argument, actual[name]), elements(argument, expected[name])
            if wrong := [at for at in range(len(want)) if got[at] != want[at]]:
                at = wrong[0]
                lines.append(
                    f"{name}[{at}] is {got[at]}, not {want[at]}; "
                    f"{len(wrong)} of {len(want)} differ: {' '.join(map(str, wrong[:12]))}"
                )
    return lines


def check(case: Case, worker: Worker, expected: Outputs) -> Failure | None:
    try:
        lines = differences(case, worker.run(case), expected)
    except TargetError as error:
        return Failure(worker.target.name, str(error))
    return Failure(worker.target.name, f"{WRONG_RESULT}: " + "\n".join(lines)) if lines else None
