"""What a pipeline is given when it runs."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

from .. import _native
from ._buffer import as_buffer
from ._expr import (
    Expr,
    Handle,
    Value,
    coordinates,
    lower,
    lower_optional,
    wrap,
)
from ._types import Type, pair_of

if TYPE_CHECKING:
    from ._func import Func


class Param(Expr):
    """A scalar that may change between runs, with no new compilation."""

    def __init__(self, type: Type, name: str = "", value: float | None = None) -> None:
        self._param, label, self._handle, self._argument = _native.param(pair_of(type), name)
        self._name: str = label
        if value is not None:
            self.set(value)

    def name(self) -> str:
        return self._name

    def set(self, value: float) -> None:
        if self.type().is_float():
            _native.set_float(self._param, value)
        else:
            number = operator.index(value)  # type: ignore[arg-type]
            (_native.set_integer if number < 1 << 63 else _native.set_unsigned)(self._param, number)

    def set_range(self, least: Value, most: Value) -> None:
        _native.set_range(self._param, lower(least), lower(most))

    def set_estimate(self, value: float) -> None:
        _native.set_param_estimate(self._param, value)


class Dimension:
    """One dimension of a buffer that is not yet known, and the constraints on it."""

    def __init__(self, image: Handle, index: int) -> None:
        self._image = image
        self._dimension, self._min, self._extent, self._stride = _native.dimension(image, index)

    def min(self) -> Expr:
        return wrap(self._min)

    def max(self) -> Expr:
        return self.min() + self.extent() - 1

    def extent(self) -> Expr:
        return wrap(self._extent)

    def stride(self) -> Expr:
        return wrap(self._stride)

    def dim(self, index: int) -> Dimension:
        return Dimension(self._image, index)

    def set_min(self, min: Value | None) -> Self:
        _native.set_min(self._dimension, lower_optional(min))
        return self

    def set_extent(self, extent: Value | None) -> Self:
        _native.set_extent(self._dimension, lower_optional(extent))
        return self

    def set_stride(self, stride: Value | None) -> Self:
        """None lifts the constraint. That of dimension 0 is 1 until it is set."""
        _native.set_stride(self._dimension, lower_optional(stride))
        return self

    def set_bounds(self, min: Value, extent: Value) -> Self:
        return self.set_min(min).set_extent(extent)

    def set_estimate(self, min: Value, extent: Value) -> Self:
        _native.set_dimension_estimate(self._dimension, lower(min), lower(extent))
        return self


class OutputImageParam:
    """The shape of a buffer that a pipeline is given. `Func.output_buffer` gives one."""

    def __init__(self, image: Handle) -> None:
        self._image = image

    def name(self) -> str:
        return str(_native.describe_image(self._image)[0])

    def type(self) -> Type:
        return Type(_native.describe_image(self._image)[1])

    def dimensions(self) -> int:
        return int(_native.describe_image(self._image)[2])

    def dim(self, index: int, /) -> Dimension:
        return Dimension(self._image, index)

    def width(self) -> Expr:
        return self.dim(0).extent()

    def height(self) -> Expr:
        return self.dim(1).extent()

    def channels(self) -> Expr:
        return self.dim(2).extent()

    def set_estimates(self, region: Sequence[Sequence[Value]]) -> Self:
        for index, (least, extent) in enumerate(region):
            self.dim(index).set_estimate(least, extent)
        return self


class ImageParam(OutputImageParam):
    """An input buffer that may change between runs, with no new compilation."""

    __iter__ = None

    def __init__(self, type: Type, dimensions: int, name: str = "") -> None:
        made = _native.image_param(pair_of(type), dimensions, name)
        self._input, self._image, self._func, self._argument = made

    def set(self, buffer: Any) -> None:
        """Takes a Buffer, or an array for one to share."""
        _native.set_image(self._input, as_buffer(buffer)._handle)

    def reset(self) -> None:
        _native.set_image(self._input, None)

    def in_(self, callers: Func | Sequence[Func] = ()) -> Func:
        """As `Func.in_`. Its variables are `_0`, `_1` and so on."""
        from ._func import wrap_func

        return wrap_func(self._func).in_(callers)

    def __getitem__(self, at: Value | Sequence[Value]) -> Expr:
        return wrap(_native.call(self._func, coordinates(at), -1))
