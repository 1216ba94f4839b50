"""Types, targets and the enumerations. Their numbers are those of vocabulary.h."""

from __future__ import annotations

import enum
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _native
from .._dtypes import FLOAT, INT, UINT, DType

if TYPE_CHECKING:
    from ._expr import Expr


@dataclass(frozen=True, repr=False)
class Type:
    """The type of a scalar. `Int`, `UInt`, `Float` and `Bool` make one."""

    _pair: tuple[int, int]

    def bits(self) -> int:
        return self._pair[1]

    def bytes(self) -> int:
        return (self.bits() + 7) // 8

    def with_bits(self, bits: int) -> Type:
        return Type((self._pair[0], bits))

    def is_bool(self) -> bool:
        return self._pair == (UINT, 1)

    def is_int(self) -> bool:
        return self._pair[0] == INT

    def is_uint(self) -> bool:
        return self._pair[0] == UINT

    def is_float(self) -> bool:
        return self._pair[0] == FLOAT

    def min(self) -> Expr:
        from ._expr import wrap

        return wrap(_native.type_limits(self._pair)[0])

    def max(self) -> Expr:
        from ._expr import wrap

        return wrap(_native.type_limits(self._pair)[1])

    def __repr__(self) -> str:
        kind = {INT: "int", UINT: "uint", FLOAT: "float"}.get(self._pair[0], "handle")
        return "bool" if self.is_bool() else f"{kind}{self.bits()}"


def Int(bits: int) -> Type:
    return Type((INT, bits))


def UInt(bits: int) -> Type:
    return Type((UINT, bits))


def Float(bits: int) -> Type:
    return Type((FLOAT, bits))


def Bool() -> Type:
    return UInt(1)


def pair_of(type: Type) -> tuple[int, int]:
    if not isinstance(type, Type):
        raise TypeError(f"{type!r} is not a type such as Float(32)")
    return type._pair


def dtype_of(type: Type) -> DType:
    pair_of(type)
    return np.dtype(repr(type))


def type_of(dtype: DType) -> Type:
    makers = {"i": Int, "u": UInt, "f": Float}
    if dtype.kind == "b":
        return Bool()
    if dtype.kind not in makers or dtype.itemsize > 8 or not dtype.isnative:
        raise TypeError(f"a pipeline has no type {dtype}")
    return makers[dtype.kind](8 * dtype.itemsize)


class TailStrategy(enum.IntEnum):
    """What a split does when its factor does not divide the extent."""

    RoundUp = 0
    GuardWithIf = 1
    Predicate = 2
    PredicateLoads = 3
    PredicateStores = 4
    ShiftInwards = 5
    ShiftInwardsAndBlend = 6
    RoundUpAndBlend = 7
    Auto = 8


class MemoryType(enum.IntEnum):
    Auto = 0
    Heap = 1
    Stack = 2
    Register = 3
    GPUShared = 4


class TargetFeature(enum.StrEnum):
    """Each of the four GPU features means the device that CROSSWARP_DEVICE selects."""

    CUDA = "cuda"
    OpenCL = "opencl"
    Metal = "metal"
    Vulkan = "vulkan"
    StrictFloat = "strict_float"
    NoAsserts = "no_asserts"
    NoBoundsQuery = "no_bounds_query"
    NoRuntime = "no_runtime"
    Debug = "debug"


class Target:
    """What a pipeline is compiled for: "host", "host-cuda", "x86-64-linux-avx2"."""

    def __init__(self, text: str = "host") -> None:
        self._text: str = _native.target(text)

    def has_feature(self, feature: TargetFeature) -> bool:
        return feature in self._text.split("-")

    def has_gpu_feature(self) -> bool:
        return bool(_native.has_gpu_feature(self._text))

    def with_feature(self, feature: TargetFeature) -> Target:
        return Target(f"{self._text}-{feature}")

    def without_feature(self, feature: TargetFeature) -> Target:
        return Target("-".join(word for word in self._text.split("-") if word != feature))

    def natural_vector_size(self, type: Type) -> int:
        return int(_native.vector_size(self._text, pair_of(type)))

    def to_string(self) -> str:
        return self._text

    __str__ = to_string

    def __repr__(self) -> str:
        return f"Target({self._text!r})"

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, Target) and self._text == other._text

    def __hash__(self) -> int:
        return hash(self._text)


def get_host_target() -> Target:
    return Target()


def get_target_from_environment() -> Target:
    """From HL_TARGET, or else the host."""
    return Target(_native.default_target(False))


def get_jit_target_from_environment() -> Target:
    """From HL_JIT_TARGET, or else the host."""
    return Target(_native.default_target(True))
