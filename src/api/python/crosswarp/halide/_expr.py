"""Expressions and their variables."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, NoReturn, Protocol, TypeAlias

import numpy as np

from .. import _native
from ._types import Bool, Float, Type, dtype_of, type_of

Value: TypeAlias = "Expr | int | float | np.number[Any] | np.bool_"
Handle: TypeAlias = object
"""One of the extension's objects."""


def wrap(handle: Handle) -> Expr:
    expr = object.__new__(Expr)
    expr._handle = handle
    return expr


def lower(value: Value, *, is_precise: bool = False) -> Handle:
    """A Python float is a float32, unless it `is_precise`. NumPy's numbers keep their types."""
    if isinstance(value, Expr):
        return value._lower()
    if isinstance(value, np.generic):
        number: Any = value.item()
        return _native.cast(type_of(value.dtype)._pair, lower(number, is_precise=True))
    if isinstance(value, bool):
        return _native.cast(Bool()._pair, _native.int32(int(value)))
    if isinstance(value, float):
        return (_native.float64 if is_precise else _native.float32)(value)
    if not isinstance(value, int):
        raise TypeError(f"{value!r} is not an expression or a number")
    if -(1 << 31) <= value < 1 << 31:
        return _native.int32(value)
    return (_native.int64 if value < 1 << 63 else _native.uint64)(value)


def lower_optional(value: Value | None) -> Handle:
    is_undefined = type(value) is Expr and value._handle is None
    return None if value is None or is_undefined else lower(value)


def lower_all(values: Iterable[Value]) -> list[Handle]:
    return [lower(value) for value in values]


def lower_alike(values: Sequence[Value]) -> list[Handle]:
    """Beside a float64, a Python float loses no digits."""
    is_precise = any(isinstance(each, Expr) and each.type() == Float(64) for each in values)
    return [lower(value, is_precise=is_precise) for value in values]


def _beside(value: Value, other: Value) -> Handle:
    """A Python integer takes the type of the expression beside it, and must fit it."""
    if not isinstance(other, Expr) or type(value) not in (int, float):
        return lower(value)
    if isinstance(value, int) and abs(value) < 1 << 31:
        return _native.literal(other._lower(), value)
    kind = other.type()
    if isinstance(value, float):
        return lower(value, is_precise=kind == Float(64))
    if not kind.is_float():
        limits = np.iinfo(dtype_of(kind))
        if not limits.min <= value <= limits.max:
            raise ValueError(f"the constant {value} does not fit the {kind} beside it, {other}")
    return _native.cast(kind._pair, lower(value))


def combine(name: str, a: Value, b: Value) -> Expr:
    return wrap(getattr(_native, name)(_beside(a, b), _beside(b, a)))


def _operator(name: str, *, is_reflected: bool = False) -> Callable[[Expr, Value], Expr]:
    def method(self: Expr, other: Value) -> Any:
        if not isinstance(other, Expr | int | float | np.number | np.bool_):
            return NotImplemented
        return combine(name, other, self) if is_reflected else combine(name, self, other)

    return method


class Expr:
    """A value at each point of a function.

    `/` and `%` on integers round towards minus infinity, for a positive divisor. `&`, `|` and `~`
    serve as `and`, `or` and `not`, which Python does not let a class define.
    """

    _handle: Handle
    __array_ufunc__ = None  # NumPy's numbers then leave the operation to us.

    def __init__(self, value: Value | None = None) -> None:
        """With no value it is undefined, and means what None does."""
        self._handle = lower_optional(value)

    def _lower(self) -> Handle:
        if self._handle is None:
            raise TypeError("an undefined Expr is used")
        return self._handle

    def type(self) -> Type:
        return Type(_native.type_of(self._lower()))

    def __repr__(self) -> str:
        return str(_native.show(self._lower()))

    def __bool__(self) -> NoReturn:
        raise TypeError("an expression has no value yet; use select(), &, | and ~, or hl.min")

    __add__, __radd__ = _operator("add"), _operator("add", is_reflected=True)
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract", is_reflected=True)
    __mul__, __rmul__ = _operator("multiply"), _operator("multiply", is_reflected=True)
    __truediv__, __rtruediv__ = _operator("divide"), _operator("divide", is_reflected=True)
    __mod__, __rmod__ = _operator("modulo"), _operator("modulo", is_reflected=True)
    __and__, __rand__ = _operator("bit_and"), _operator("bit_and", is_reflected=True)
    __or__, __ror__ = _operator("bit_or"), _operator("bit_or", is_reflected=True)
    __xor__, __rxor__ = _operator("bit_xor"), _operator("bit_xor", is_reflected=True)
    __lt__, __le__ = _operator("less"), _operator("less_equal")
    __gt__, __ge__ = _operator("greater"), _operator("greater_equal")
    __eq__ = _operator("equal")  # type: ignore[assignment]
    __ne__ = _operator("not_equal")  # type: ignore[assignment]
    __hash__ = object.__hash__

    def __floordiv__(self, other: Value) -> Expr:
        return _floor(self / other)

    def __rfloordiv__(self, other: Value) -> Expr:
        return _floor(combine("divide", other, self))

    def __pow__(self, other: Value) -> Expr:
        return wrap(_native.pow(*lower_alike((self, other))))

    def __rpow__(self, other: Value) -> Expr:
        return wrap(_native.pow(*lower_alike((other, self))))

    def __lshift__(self, other: Value) -> Expr:
        return wrap(_native.shift_left(self._lower(), lower(other)))

    def __rlshift__(self, other: Value) -> Expr:
        return Expr(other) << self

    def __rshift__(self, other: Value) -> Expr:
        return wrap(_native.shift_right(self._lower(), lower(other)))

    def __rrshift__(self, other: Value) -> Expr:
        return Expr(other) >> self

    def __neg__(self) -> Expr:
        return wrap(_native.negate(self._lower()))

    def __invert__(self) -> Expr:
        invert = _native.logical_not if self.type().is_bool() else _native.bit_not
        return wrap(invert(self._lower()))

    def __abs__(self) -> Expr:
        return wrap(_native.abs(self._lower()))


def _floor(quotient: Expr) -> Expr:
    return wrap(_native.floor(quotient._lower())) if quotient.type().is_float() else quotient


class Var(Expr):
    """A coordinate of a function, and the loop over it. Two of the same name are the same."""

    def __init__(self, name: str = "") -> None:
        self._name: str = name or _native.new_var()
        self._handle = _native.var(self._name)

    def name(self) -> str:
        return self._name

    @staticmethod
    def outermost() -> Var:
        """A loop of one iteration around all the others."""
        return Var("__outermost")


def vars(names: str) -> tuple[Var, ...]:
    """`x, y = vars("x y")`"""
    return tuple(map(Var, names.split()))


_ = Var("_")
"""Stands for as many of `_0`, `_1`... as a call needs."""
_0, _1, _2, _3 = vars("_0 _1 _2 _3")


class RVar(Expr):
    """A variable of an RDom, or a name for a loop that is split from one."""

    def __init__(self, name: str = "") -> None:
        self._name: str = name or _native.new_rvar()
        self._parts: Sequence[Handle] = ()

    def _part(self, index: int) -> Handle:
        if not self._parts:
            raise TypeError(f"'{self._name}' is no variable of an RDom, but only a loop's name")
        return self._parts[index]

    def _lower(self) -> Handle:
        return self._part(0)

    def name(self) -> str:
        return self._name

    def min(self) -> Expr:
        return wrap(self._part(1))

    def extent(self) -> Expr:
        return wrap(self._part(2))

    def __repr__(self) -> str:
        return self._name


class Range(NamedTuple):
    """Any pair will do. Where a dimension may be left alone, it is `(None, None)`."""

    min: Value | None
    extent: Value | None


Region: TypeAlias = "Sequence[Sequence[Value | None]]"


class Shaped(Protocol):
    """A Buffer or an ImageParam."""

    def dimensions(self) -> int: ...
    def dim(self, index: int, /) -> Any: ...


def lower_region(region: Region | Shaped) -> list[tuple[Handle, ...]]:
    if not isinstance(region, Sequence):
        dimensions = map(region.dim, range(region.dimensions()))
        region = [(each.min(), each.extent()) for each in dimensions]
    if not all(isinstance(pair, Sequence) and len(pair) == 2 for pair in region):
        raise TypeError("a region is a list with (min, extent) for each dimension")
    return [tuple(map(lower_optional, pair)) for pair in region]


class RDom(Expr):
    """What an update loops over: `[(min, extent), ...]`, or all of a Buffer or an ImageParam.

    With one dimension, it stands for its variable.
    """

    def __init__(self, region: Region | Shaped, name: str = "") -> None:
        self._domain, described = _native.rdom(lower_region(region), name)
        self._variables: list[RVar] = []
        for label, *parts in described:
            self._variables.append(RVar(label))
            self._variables[-1]._parts = parts

    def _only(self) -> RVar:
        if len(self._variables) != 1:
            raise TypeError(f"this RDom has {len(self._variables)} variables; use .x or .y")
        return self._variables[0]

    def _lower(self) -> Handle:
        return self._only()._lower()

    def dimensions(self) -> int:
        return len(self._variables)

    def where(self, predicate: Value) -> None:
        """Leaves out the points at which `predicate` is false."""
        _native.where(self._domain, lower(predicate))

    def __getitem__(self, index: int) -> RVar:
        return self._variables[index]

    @property
    def x(self) -> RVar:
        return self[0]

    @property
    def y(self) -> RVar:
        return self[1]

    @property
    def z(self) -> RVar:
        return self[2]

    @property
    def w(self) -> RVar:
        return self[3]

    def __repr__(self) -> str:
        return f"RDom({self._variables})"


def coordinates(at: Value | Sequence[Value]) -> list[Handle]:
    """What stands between the brackets of `f[x, y]`."""
    return lower_all(at if isinstance(at, Sequence) else (at,))
