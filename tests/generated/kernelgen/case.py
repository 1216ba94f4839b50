"""A kernel with all that it takes to run it."""

import random
import struct
from dataclasses import dataclass
from functools import cache
from math import prod

from .datatypes import DOUBLE, FLOAT, Number


@dataclass(frozen=True)
class Launch:
    size: list[int]
    offset: list[int]
    group: list[int] | None
    """None leaves it to the device."""

    def __str__(self) -> str:
        return f"global {self.size}, offset {self.offset}, local {self.group or 'any'}"

    @property
    def items(self) -> int:
        return prod(self.size)


@dataclass(frozen=True)
class Argument:
    name: str
    kind: str
    """"value", "local", "buffer", or "output" for a buffer that is compared."""
    type: Number
    count: int = 1
    number: int = 0
    """Of a value."""

    def __str__(self) -> str:
        if self.kind == "value":
            return f"{self.name} = {self.number}"
        return f"{self.name} = {self.kind} {self.type}[{self.count}]"

    def contents(self) -> bytes:
        if self.kind == "value":
            return self.number.to_bytes(self.type.size, "little")
        size, pattern = self.type.size * self.count, noise(self.type.scalar)
        return (pattern * (size // len(pattern) + 1))[:size]


@dataclass(frozen=True)
class Case:
    name: str
    source: str
    arguments: list[Argument]
    launches: list[Launch]
    """They run in turn, on the same buffers. A later one may need another variant."""

    def __str__(self) -> str:
        notes = [*(f"launch: {launch}" for launch in self.launches), *self.arguments]
        return "".join(f"// {note}\n" for note in notes) + self.source


@cache
def noise(type_: Number) -> bytes:
    """What buffers start with. As doubles, pairs of its floats are ordinary numbers too."""
    dice = random.Random(str(type_))
    if type_ in (FLOAT, DOUBLE):
        numbers = [dice.uniform(-100, 100) for _ in range(4099)]
        return struct.pack(f"<{len(numbers)}{'f' if type_ == FLOAT else 'd'}", *numbers)
    return dice.randbytes(4099 * type_.size)
