"""Functions of expressions. They mean what they do in C++."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import overload

from .. import _native
from ._expr import Expr, Handle, RDom, Value, combine, lower, lower_alike, lower_optional, wrap
from ._types import Float, Int, Type, UInt, pair_of


def cast(type: Type, value: Value) -> Expr:
    return wrap(_native.cast(pair_of(type), lower(value, is_precise=True)))


def saturating_cast(type: Type, value: Value) -> Expr:
    return wrap(_native.saturating_cast(pair_of(type), lower(value, is_precise=True)))


def reinterpret(type: Type, value: Value) -> Expr:
    return wrap(_native.reinterpret(pair_of(type), lower(value)))


def undef(type: Type) -> Expr:
    """A definition whose value depends on this leaves the memory as it is."""
    return wrap(_native.undef(pair_of(type)))


def min(a: Value, b: Value, *more: Value) -> Expr:
    return functools.reduce(functools.partial(combine, "min"), more, combine("min", a, b))


def max(a: Value, b: Value, *more: Value) -> Expr:
    return functools.reduce(functools.partial(combine, "max"), more, combine("max", a, b))


def clamp(value: Value, least: Value, most: Value) -> Expr:
    return wrap(_native.clamp(*lower_alike((value, least, most))))


def lerp(zero: Value, one: Value, weight: Value) -> Expr:
    return wrap(_native.lerp(*lower_alike((zero, one, weight))))


def logical_not(value: Value) -> Expr:
    return wrap(_native.logical_not(lower(value)))


@overload
def select(condition: Value, value: Value, *more: Value) -> Expr: ...
@overload
def select(
    condition: Value, value: tuple[Value, ...], *more: Value | tuple[Value, ...]
) -> tuple[Expr, ...]: ...
def select(
    condition: Value, value: Value | tuple[Value, ...], *more: Value | tuple[Value, ...]
) -> Expr | tuple[Expr, ...]:
    """`select(c1, a, c2, b, otherwise)`. The values may be tuples of one length."""
    if len(more) % 2 == 0:
        raise TypeError("select takes pairs of a condition and a value, and then a last value")
    other = more[0] if len(more) == 1 else select(*more)  # type: ignore[arg-type]
    if isinstance(value, tuple) and isinstance(other, tuple):
        return tuple(select(condition, a, b) for a, b in zip(value, other, strict=True))
    if isinstance(value, tuple) or isinstance(other, tuple):
        raise TypeError("either all of select's values are tuples, or none is")
    return wrap(_native.select(lower(condition), *lower_alike((value, other))))


def mux(index: Value, values: Sequence[Value]) -> Expr:
    """`values[index]`. An index that is out of range gives the last."""
    return wrap(_native.mux(lower(index), lower_alike(values)))


def random_float(seed: Value | None = None) -> Expr:
    return wrap(_native.random_float(lower_optional(seed)))


def random_int(seed: Value | None = None) -> Expr:
    return wrap(_native.random_int(lower_optional(seed)))


def random_uint(seed: Value | None = None) -> Expr:
    return wrap(_native.random_uint(lower_optional(seed)))


def _printable(value: Value, more: Sequence[Value | str]) -> list[Handle]:
    rest = (_native.text(each) if isinstance(each, str) else lower(each) for each in more)
    return [lower(value), *rest]


def print_when(condition: Value, value: Value, *more: Value | str) -> Expr:
    """Gives `value`. Where it is computed and the condition holds, it is printed with the rest."""
    return wrap(_native.report(_printable(value, more), lower(condition), False))


def print(value: Value, *more: Value | str) -> Expr:
    return print_when(True, value, *more)


def require(condition: Value, value: Value, *more: Value | str) -> Expr:
    """Gives `value`. If the condition is false, the pipeline fails and says the rest."""
    return wrap(_native.report(_printable(value, more), lower(condition), True))


def _reduce(kind: str, first: Value, second: Value | str | None) -> tuple[Expr, ...]:
    """Takes the expression, or an RDom and then the expression; or a name after the expression."""
    if second is None or isinstance(second, str):
        parts = getattr(_native, kind)(None, lower(first), second or kind)
    elif isinstance(first, RDom):
        parts = getattr(_native, kind)(first._domain, lower(second), kind)
    else:
        raise TypeError(f"{kind} takes an expression, which an RDom may come before")
    return tuple(map(wrap, parts))


def sum(first: Value, second: Value | str | None = None, /) -> Expr:
    """`sum(e)` over the RDom that `e` uses, or `sum(r, e)`."""
    return _reduce("sum", first, second)[0]


def product(first: Value, second: Value | str | None = None, /) -> Expr:
    return _reduce("product", first, second)[0]


def minimum(first: Value, second: Value | str | None = None, /) -> Expr:
    return _reduce("minimum", first, second)[0]


def maximum(first: Value, second: Value | str | None = None, /) -> Expr:
    return _reduce("maximum", first, second)[0]


def argmin(first: Value, second: Value | str | None = None, /) -> tuple[Expr, ...]:
    """The coordinates of the least value, and then that value."""
    return _reduce("argmin", first, second)


def argmax(first: Value, second: Value | str | None = None, /) -> tuple[Expr, ...]:
    return _reduce("argmax", first, second)


def _unary(name: str) -> Callable[[Value], Expr]:
    def function(value: Value) -> Expr:
        return wrap(getattr(_native, name)(lower(value)))

    function.__name__ = function.__qualname__ = name
    return function


def _binary(name: str) -> Callable[[Value, Value], Expr]:
    def function(a: Value, b: Value) -> Expr:
        return wrap(getattr(_native, name)(*lower_alike((a, b))))

    function.__name__ = function.__qualname__ = name
    return function


def _casts(type: Type) -> tuple[Callable[[Value], Expr], Callable[[Value], Expr]]:
    return functools.partial(cast, type), functools.partial(saturating_cast, type)


sin = _unary("sin")
cos = _unary("cos")
tan = _unary("tan")
asin = _unary("asin")
acos = _unary("acos")
atan = _unary("atan")
sinh = _unary("sinh")
cosh = _unary("cosh")
tanh = _unary("tanh")
asinh = _unary("asinh")
acosh = _unary("acosh")
atanh = _unary("atanh")
exp = _unary("exp")
log = _unary("log")
erf = _unary("erf")
sqrt = _unary("sqrt")
floor = _unary("floor")
ceil = _unary("ceil")
trunc = _unary("trunc")
round = _unary("round")
fract = _unary("fract")
abs = _unary("abs")
fast_exp = _unary("fast_exp")
fast_log = _unary("fast_log")
fast_sin = _unary("fast_sin")
fast_cos = _unary("fast_cos")
fast_inverse = _unary("fast_inverse")
fast_inverse_sqrt = _unary("fast_inverse_sqrt")
is_nan = _unary("is_nan")
is_inf = _unary("is_inf")
is_finite = _unary("is_finite")
popcount = _unary("popcount")
count_leading_zeros = _unary("count_leading_zeros")
count_trailing_zeros = _unary("count_trailing_zeros")
likely = _unary("likely")
strict_float = _unary("strict_float")

absd = _binary("absd")
atan2 = _binary("atan2")
hypot = _binary("hypot")
pow = _binary("pow")
fast_pow = _binary("fast_pow")
div_round_to_zero = _binary("div_round_to_zero")
mod_round_to_zero = _binary("mod_round_to_zero")
saturating_add = _binary("saturating_add")
saturating_sub = _binary("saturating_sub")

i8, i8_sat = _casts(Int(8))
i16, i16_sat = _casts(Int(16))
i32, i32_sat = _casts(Int(32))
i64, i64_sat = _casts(Int(64))
u8, u8_sat = _casts(UInt(8))
u16, u16_sat = _casts(UInt(16))
u32, u32_sat = _casts(UInt(32))
u64, u64_sat = _casts(UInt(64))
f16 = _casts(Float(16))[0]
f32 = _casts(Float(32))[0]
f64 = _casts(Float(64))[0]
