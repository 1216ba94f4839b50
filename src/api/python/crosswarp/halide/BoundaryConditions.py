"""Functions that give a value everywhere, from a source that has values only inside a region.

A Buffer or an ImageParam brings its own `bounds`. `(None, None)` leaves a dimension alone.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from .. import _native
from ._buffer import Buffer
from ._expr import Handle, Region, Value, lower_all, lower_region
from ._func import Func, as_func, wrap_func
from ._param import ImageParam

__all__ = ["constant_exterior", "mirror_image", "mirror_interior", "repeat_edge", "repeat_image"]

Source: TypeAlias = Func | Buffer | ImageParam


def _region(source: Source, bounds: Region | None) -> list[tuple[Handle, ...]]:
    if bounds is not None:
        return lower_region(bounds)
    if not isinstance(source, Buffer | ImageParam):
        raise TypeError("without bounds, the source must be a Buffer or an ImageParam")
    return lower_region(source)


def constant_exterior(
    f: Source, exterior: Value | Sequence[Value], bounds: Region | None = None
) -> Func:
    region, values = _region(f, bounds), exterior if isinstance(exterior, Sequence) else [exterior]
    return wrap_func(_native.constant_exterior(as_func(f), lower_all(values), region))


def repeat_edge(f: Source, bounds: Region | None = None) -> Func:
    """a a | a b c | c c"""
    region = _region(f, bounds)
    return wrap_func(_native.repeat_edge(as_func(f), region))


def repeat_image(f: Source, bounds: Region | None = None) -> Func:
    """b c | a b c | a b"""
    region = _region(f, bounds)
    return wrap_func(_native.repeat_image(as_func(f), region))


def mirror_image(f: Source, bounds: Region | None = None) -> Func:
    """b a | a b c | c b"""
    region = _region(f, bounds)
    return wrap_func(_native.mirror_image(as_func(f), region))


def mirror_interior(f: Source, bounds: Region | None = None) -> Func:
    """c b | a b c | b a"""
    region = _region(f, bounds)
    return wrap_func(_native.mirror_interior(as_func(f), region))
