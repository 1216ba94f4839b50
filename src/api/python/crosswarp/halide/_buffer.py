"""Buffers, which are NumPy's arrays with their axes reversed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, overload

import numpy as np

from .. import _dlpack, _native
from .._dtypes import Array
from ._expr import Expr, Handle, Value, coordinates, wrap
from ._types import Type, dtype_of, type_of


@dataclass(frozen=True)
class BufferDimension:
    _min: int
    _extent: int
    _stride: int

    def min(self) -> int:
        return self._min

    def max(self) -> int:
        return self._min + self._extent - 1

    def extent(self) -> int:
        return self._extent

    def stride(self) -> int:
        return self._stride


class Buffer:
    """`Buffer(array)` shares an array's memory, and `Buffer(type, sizes)` has new, zeroed memory.

    `buffer[x, y]` is `array[y, x]`, unless `reverse_axes` is false. With expressions in place of
    the numbers, it reads the buffer in a pipeline. `numpy.asarray(buffer)` gives the array.
    """

    @overload
    def __init__(self, array: Any, /, name: str = "", *, reverse_axes: bool = True) -> None: ...
    @overload
    def __init__(self, type: Type, sizes: Sequence[int], /, name: str = "") -> None: ...
    def __init__(self, source: Any, /, *more: Any, name: str = "", reverse_axes: bool = True):
        if isinstance(source, Type):
            source, more = np.zeros(list(more[0])[::-1], dtype_of(source)), more[1:]
        array = source._array if isinstance(source, Buffer) else _dlpack.share(source)
        if not isinstance(array, np.ndarray):
            raise TypeError("a Buffer needs an array in the host's memory")
        self._type = type_of(array.dtype)
        if not array.flags.aligned:
            raise ValueError("the array's elements are not aligned")
        self._array: Array = array if reverse_axes else array.T
        self._mins = [0] * array.ndim
        shape = [(each.extent(), each.stride()) for each in map(self.dim, range(array.ndim))]
        self._handle, label = _native.lend(
            array, self._type._pair, array.ctypes.data, shape, more[0] if more else name
        )
        self._name: str = label

    def name(self) -> str:
        return self._name

    def type(self) -> Type:
        return self._type

    def dimensions(self) -> int:
        return int(self._array.ndim)

    def dim(self, index: int, /) -> BufferDimension:
        array = self._array.T
        # NumPy gives a dimension of one element any stride.
        stride = array.strides[index] // array.itemsize if index or array.shape[0] > 1 else 1
        return BufferDimension(self._mins[index], array.shape[index], stride)

    def width(self) -> int:
        return self.dim(0).extent() if self.dimensions() > 0 else 1

    def height(self) -> int:
        return self.dim(1).extent() if self.dimensions() > 1 else 1

    def channels(self) -> int:
        return self.dim(2).extent() if self.dimensions() > 2 else 1

    def set_min(self, mins: Sequence[int]) -> None:
        """Sets the coordinates of the first element."""
        if len(mins) > self.dimensions():
            raise ValueError(f"the buffer has only {self.dimensions()} dimensions")
        _native.set_mins(self._handle, mins)
        self._mins[: len(mins)] = mins

    def fill(self, value: float) -> None:
        self._array[...] = value

    def copy_to_host(self) -> None:
        """Has nothing to do: a pipeline leaves its results on the host."""

    def set_host_dirty(self) -> None:
        """Has nothing to do: a pipeline reads its inputs from the host each time."""

    def _place(self, at: Sequence[Any]) -> tuple[int, ...]:
        place = [index - first for index, first in zip(at, self._mins, strict=False)][::-1]
        if len(at) != len(self._mins) or min(place, default=0) < 0:
            raise IndexError(f"{list(at)} is not a point of {self!r}")
        return tuple(place)

    def __getitem__(self, at: Value | Sequence[Value]) -> Any:
        given = at if isinstance(at, Sequence) else (at,)
        if any(isinstance(each, Expr) for each in given):
            return wrap(_native.read_buffer(self._handle, coordinates(given)))
        return self._array[self._place(given)].item()

    def __setitem__(self, at: int | Sequence[int], value: float) -> None:
        self._array[self._place(at if isinstance(at, Sequence) else (at,))] = value

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self._array, dtype) if copy else np.asarray(self._array, dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _dlpack.CPU, 0

    def __dlpack__(self, **options: Any) -> Any:
        return self._array.__dlpack__(**options)

    def __repr__(self) -> str:
        sizes = list(self._array.shape[::-1])
        return f"<Buffer '{self._name}' of {self._type}{sizes} from {self._mins}>"


def as_buffer(value: Any) -> Buffer:
    return value if isinstance(value, Buffer) else Buffer(value)


def adopt(
    owner: Handle, pair: tuple[int, int], address: int, sizes: Sequence[int], steps: Sequence[int]
) -> Buffer:
    """A buffer that a pipeline has allocated."""
    dtype = dtype_of(Type(pair))
    interface = {
        "version": 3,
        "data": (address, False),
        "typestr": dtype.str,
        "shape": tuple(sizes[::-1]),
        "strides": tuple(step * dtype.itemsize for step in steps[::-1]),
    }
    return Buffer(np.asarray(SimpleNamespace(__array_interface__=interface, owner=owner)))
