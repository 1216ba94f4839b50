"""How a kernel's values lie in memory, and how Python's become those bytes."""

import ctypes
import dataclasses
import operator
import struct
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, SupportsFloat

import numpy as np

from ._dtypes import SCALARS, DType, bfloat16, describe

_CODES = {"bool": "?", "f16": "e", "bf16": "f", "f32": "f", "f64": "d"}
_CODES |= dict(zip(["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64"], "bBhHiIqQ", strict=True))


def _numbers(dtype: DType, offset: int = 0) -> Iterator[tuple[int, DType]]:
    """The place and the type of each number in an element."""
    if dtype.subdtype:
        for index in range(dtype.itemsize // max(dtype.base.itemsize, 1)):
            yield from _numbers(dtype.base, offset + index * dtype.base.itemsize)
    elif dtype.kind == "c":
        yield from _numbers(np.dtype((f"f{dtype.itemsize // 2}", 2)), offset)
    elif dtype.fields and dtype != bfloat16:
        for field in dtype.fields.values():
            yield from _numbers(field[0], offset + field[1])
    else:
        yield offset, dtype


def _flatten(value: Any) -> Iterator[Any]:
    if isinstance(value, np.ndarray):
        yield from _flatten(value.tolist())
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _flatten(each)
    elif isinstance(value, complex | np.complexfloating):
        yield from (value.real, value.imag)
    else:
        yield value


def _pack_number(scalar: str, value: Any) -> bytes:
    """A float may be rounded. Nothing else may change."""
    code = _CODES[scalar]
    is_float = code in "efd"
    if isinstance(value, np.bool_):
        value = bool(value)
    if not (isinstance(value, SupportsFloat) if is_float else hasattr(value, "__index__")):
        raise TypeError(f"{value!r} is not {'a number' if is_float else 'an integer'}")
    try:
        if scalar == "bool" and operator.index(value) not in (0, 1):
            raise OverflowError
        packed = struct.pack("=" + code, value)
    except (struct.error, OverflowError):
        raise ValueError(f"{value!r} does not fit {describe(SCALARS[scalar])}") from None
    if scalar != "bf16":
        return packed
    bits = int.from_bytes(packed, "little")
    to_nearest_even = 0x7FFF + (bits >> 16 & 1) if value == value else 0
    return ((bits + to_nearest_even) >> 16).to_bytes(2, "little")


class Layout:
    """The type of a value, or of what a pointer points to."""

    def __init__(self, scalar: str, count: int, size: int, alignment: int, fields: Any) -> None:
        self.is_pointer = scalar == "pointer"
        # Empty unless it is a scalar, a vector or an array of them.
        self.scalar = "" if self.is_pointer else scalar
        self.count = count
        self.size = size
        self.alignment = alignment
        self.fields = {
            name or f"_{index}": (offset, Layout(*layout))
            for index, (name, offset, layout) in enumerate(fields)
        }

    @property
    def struct_code(self) -> str | None:
        """For `struct`, if it is one number that `struct` checks as we would."""
        is_plain = self.count == 1 and self.scalar not in ("", "bool", "bf16")
        return "=" + _CODES[self.scalar] if is_plain else None

    @cached_property
    def dtype(self) -> DType:
        """That of one element. A vector of three has its fourth lane, if it takes that room."""
        if self.scalar:
            scalar = SCALARS[self.scalar]
            lanes = self.size // scalar.itemsize
            return scalar if lanes == 1 else np.dtype((scalar, (lanes,)))
        if self.is_pointer:
            return SCALARS["u64"]
        if list(self.fields) == ["__x"]:  # CUDA's small floats
            return self.fields["__x"][1].dtype
        if not self.fields:
            return np.dtype(f"V{self.size}" if self.size else "u1")
        sized = {name: field for name, field in self.fields.items() if field[1].size}
        end = max((offset + field.size for offset, field in sized.values()), default=0)
        return np.dtype(
            {
                "names": list(sized),
                "offsets": [offset for offset, _ in sized.values()],
                "formats": [field.dtype for _, field in sized.values()],
                "itemsize": max(self.size, end),
            }
        )

    def _places(self, start: int = 0) -> Iterator[tuple[int, str]]:
        """The place and the kind of each number that must be given."""
        if self.scalar:
            step = SCALARS[self.scalar].itemsize
            yield from ((start + index * step, self.scalar) for index in range(self.count))
        for offset, field in self.fields.values():
            yield from field._places(start + offset)

    @cached_property
    def _kinds(self) -> set[DType]:
        """Those of its numbers, also of an array whose length is left open."""
        own = {SCALARS[self.scalar]} if self.scalar else set()
        return own.union(*(field._kinds for _, field in self.fields.values()))

    def accepts(self, dtype: DType) -> bool:
        """Whether an array of `dtype` may stand for elements of this type."""
        if not self.scalar and (not self.fields or dtype == np.uint8):
            return True
        if self.scalar == "bool" and dtype == np.uint8:
            return True
        given = dict(_numbers(dtype))
        if dtype.fields and dtype != bfloat16 and not self.scalar:
            # The array may name the padding too.
            return self.size in (0, dtype.itemsize) and all(
                offset in given and given[offset] == SCALARS[scalar]
                for offset, scalar in self._places()
            )
        return not self._kinds or set(given.values()) <= self._kinds

    def pack(self, value: Any, address_of: Callable[[Any], int]) -> bytes:
        """Raises TypeError or ValueError. `address_of` is given the value of each pointer."""
        if self.is_pointer:
            return struct.pack("=Q", address_of(value))
        is_raw = isinstance(value, bytes | bytearray | ctypes.Structure | ctypes.Union)
        if is_raw or self._is_stored(value):
            stored = bytes(value if is_raw else value.tobytes())
            if len(stored) != self.size:
                raise ValueError(f"it has {self.size} bytes, not {len(stored)}")
            return stored
        if dataclasses.is_dataclass(value):
            value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        elif isinstance(value, tuple) and hasattr(value, "_asdict") and self.fields:
            value = value._asdict()
        if isinstance(value, Mapping) and self.fields:
            return self._pack_fields(value, address_of)
        if isinstance(value, Sequence) and len(value) == len(self.fields) > 0:
            return self._pack_fields(dict(zip(self.fields, value, strict=True)), address_of)
        return self._pack_numbers(list(_flatten(value)))

    def _is_stored(self, value: Any) -> bool:
        """Whether it is NumPy's, and already has this layout."""
        if not isinstance(value, np.ndarray | np.void) or value.dtype.kind != "V":
            return False
        if value.dtype.fields and not self.accepts(value.dtype):
            raise TypeError(f"its layout is {self.dtype}, not {value.dtype}")
        return bool(value.dtype.fields) or value.dtype.name.startswith("void")

    def _pack_fields(self, values: Mapping[str, Any], address_of: Callable[[Any], int]) -> bytes:
        if unknown := [name for name in values if name not in self.fields]:
            raise TypeError(f"there is no field {unknown[0]!r}, only {', '.join(self.fields)}")
        result = bytearray(self.size)
        for name, (offset, field) in self.fields.items():
            if name not in values:
                raise TypeError(f"the field {name!r} is missing")
            try:
                result[offset : offset + field.size] = field.pack(values[name], address_of)
            except (TypeError, ValueError) as error:
                raise type(error)(f"in {name!r}, {error}") from None
        return bytes(result)

    @cached_property
    def _is_all_numbers(self) -> bool:
        parts = [field._is_all_numbers for _, field in self.fields.values()]
        return bool(self.scalar or parts) and all(parts)

    def _pack_numbers(self, numbers: list[Any]) -> bytes:
        if not self._is_all_numbers:
            raise TypeError(
                f"give its fields {', '.join(self.fields)}"
                if self.fields
                else f"its layout is not known, so give its {self.size} bytes"
            )
        places = list(self._places())
        if len(numbers) != len(places):
            wanted = "one number" if len(places) == 1 else f"{len(places)} numbers"
            raise TypeError(f"it takes {wanted}, not {len(numbers)}")
        result = bytearray(self.size)
        for (offset, scalar), number in zip(places, numbers, strict=True):
            packed = _pack_number(scalar, number)
            result[offset : offset + len(packed)] = packed
        return bytes(result)
