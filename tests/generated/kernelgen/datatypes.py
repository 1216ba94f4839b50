"""OpenCL C's types."""

from dataclasses import dataclass, replace

INTEGER_NAMES = {8: "char", 16: "short", 32: "int", 64: "long"}


@dataclass(frozen=True)
class Number:
    """A scalar or a vector."""

    bits: int
    is_float: bool = False
    is_signed: bool = True
    lanes: int = 1

    def __str__(self) -> str:
        if self.is_float:
            name = "float" if self.bits == 32 else "double"
        else:
            name = ("" if self.is_signed else "u") + INTEGER_NAMES[self.bits]
        return name + (str(self.lanes) if self.lanes > 1 else "")

    def times(self, lanes: int) -> "Number":
        return replace(self, lanes=lanes)

    @property
    def scalar(self) -> "Number":
        return self.times(1)

    @property
    def unsigned(self) -> "Number":
        return replace(self, is_float=False, is_signed=False)

    @property
    def size(self) -> int:
        return self.bits // 8 * (4 if self.lanes == 3 else self.lanes)

    @property
    def alignment(self) -> int:
        return self.size


@dataclass(frozen=True)
class Array:
    element: "Type"
    length: int

    @property
    def size(self) -> int:
        return self.element.size * self.length

    @property
    def alignment(self) -> int:
        return self.element.alignment


@dataclass(frozen=True)
class Struct:
    """Its fields are named m0, m1 and so on."""

    name: str
    fields: tuple["Type", ...]

    def __str__(self) -> str:
        return self.name

    @property
    def size(self) -> int:
        end = 0
        for field in self.fields:
            end = round_up(end, field.alignment) + field.size
        return round_up(end, self.alignment)

    @property
    def alignment(self) -> int:
        return max(field.alignment for field in self.fields)


Type = Number | Array | Struct

INTEGERS = [Number(bits, is_signed=signed) for bits in INTEGER_NAMES for signed in (True, False)]
CHAR, UCHAR, SHORT, USHORT, INT, UINT, LONG, ULONG = INTEGERS
FLOAT, DOUBLE = Number(32, is_float=True), Number(64, is_float=True)
SCALARS = [*INTEGERS, FLOAT, DOUBLE]


def round_up(value: int, step: int) -> int:
    return -(-value // step) * step


def declarator(type_: Type, name: str) -> str:
    if isinstance(type_, Array):
        return declarator(type_.element, f"{name}[{type_.length}]")
    return f"{type_} {name}"
