"""Turns what a call gives for each argument into what the extension takes (launches.cpp).

A wrong value raises TypeError or ValueError. The kernel then says whose value it was.
"""

from __future__ import annotations

import math
import operator
import struct
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from . import _dlpack, _native
from ._buffer import Buffer, borrow
from ._dtypes import SCALAR_NAMES, SCALARS, Array, DType, bfloat16, canonical, describe, native
from ._layout import Layout

if TYPE_CHECKING:
    from ._device import Device


_NUMBERS = {int, float} | {dtype.type for dtype in SCALARS.values() if dtype.kind in "iuf"}


@dataclass(frozen=True)
class LocalMemory:
    """The argument for a `local` or `threadgroup` pointer, or for CUDA's `extern __shared__`."""

    nbytes: int
    """For each group."""


@dataclass(frozen=True)
class Sampler:
    """The argument for a sampler."""

    filter: Literal["nearest", "linear"] = "nearest"
    address: Literal["edge", "border", "repeat", "mirror"] = "edge"
    normalised: bool = False
    """Whether coordinates run from 0 to 1."""


class NeedsBuffers(Exception):
    """A buffer is given for a reference that this form of the kernel takes by value."""


class Call:
    """What one call must do besides the launch."""

    waits = False
    default_stream_is_behind = False
    needs_all_streams = False
    copies: tuple[tuple[Array, Array, bool], ...] = ()
    """Each array that is not as a device needs it, its copy, and whether it is written."""
    held: tuple[Buffer, ...] = ()
    pointed_to: tuple[object, ...] = ()
    """The buffers whose addresses are inside values."""


class Argument:
    def __init__(self, device: Device, description: tuple[Any, ...]) -> None:
        self.device = device
        self.name: str = description[0]
        self.aliases: tuple[str, ...] = description[1]
        self.type_name: str = description[2]
        self.layout = Layout(*description[4])
        self.may_write: bool = description[5]
        self.is_const: bool = description[6]
        self.takes_numbers: bool = description[7]
        self.initial: bytes = description[8]

    def convert(self, value: Any, call: Call) -> object:
        raise NotImplementedError

    def _find_array(self, value: Any, call: Call) -> Array | Buffer | None:
        if isinstance(value, Buffer):
            call.needs_all_streams |= value._storage.is_shared
            return value
        shared = _dlpack.share(value)
        if not isinstance(shared, _dlpack.Tensor):
            return shared
        if self.device._dlpack != (_dlpack.CUDA, shared.cuda_number):
            raise ValueError(
                f"it is on CUDA's GPU {shared.cuda_number}, and the kernel on {self.device.name}"
            )
        buffer = borrow(shared)
        call.default_stream_is_behind = True
        call.held += (buffer,)
        return buffer

    def _handle_of(self, buffer: Buffer, call: Call) -> object:
        if buffer.device is not self.device:
            raise ValueError(f"it is on {buffer.device.name}, and the kernel on {self.device.name}")
        call.waits |= buffer._storage.is_shared
        return buffer._handle

    def _pack(self, value: Any, call: Call) -> bytes:
        def address_of(target: Any) -> int:
            if target is None:
                return 0
            buffer = self._find_array(target, call)
            if not isinstance(buffer, Buffer):
                raise TypeError("a pointer inside a value needs an array in the device's memory")
            if buffer._storage.is_read_only:
                raise ValueError("the array is read-only, and the kernel may write to it")
            call.pointed_to += (self._handle_of(buffer, call),)
            return int(_native.address(self.device._queue, buffer._handle))

        return self.layout.pack(value, address_of)

    @property
    def default(self) -> object:
        """The value if the call gives none, which it may do only if there is an `initial`."""
        return self.initial.ljust(self.layout.size, b"\0")


class ValueArgument(Argument):
    def __init__(self, device: Device, description: tuple[Any, ...]) -> None:
        super().__init__(device, description)
        code = self.layout.struct_code
        self._pack_quickly = struct.Struct(code).pack if code else None

    def convert(self, value: Any, call: Call) -> object:
        if self._pack_quickly and type(value) in _NUMBERS:
            try:
                return self._pack_quickly(value)
            except (struct.error, OverflowError):
                pass  # The long way says why.
        if isinstance(value, Buffer) or hasattr(value, "__dlpack__"):
            if self.is_const:
                raise NeedsBuffers
            value = value.read() if isinstance(value, Buffer) else _dlpack.host_array(value)
        return self._pack(value, call)


class LocalArgument(Argument):
    def convert(self, value: Any, call: Call) -> object:
        if not isinstance(value, LocalMemory):
            raise TypeError("it needs a crosswarp.LocalMemory(nbytes)")
        if not 0 < operator.index(value.nbytes) < 1 << 63:
            raise ValueError(f"it cannot have {value.nbytes} bytes")
        return operator.index(value.nbytes)


class SamplerArgument(Argument):
    default = None

    def convert(self, value: Any, call: Call) -> object:
        if value is None and self.initial:
            return None
        if not isinstance(value, Sampler):
            raise TypeError("it needs a crosswarp.Sampler")
        return f"{value.filter},{value.address}{',normalised' if value.normalised else ''}"


class _MemoryArgument(Argument):
    def _memory_of(self, array: Array | Buffer, call: Call) -> object:
        if isinstance(array, Buffer):
            if array._storage.is_read_only:
                self._refuse_to_write()
            return self._handle_of(array, call)

        flags = array.flags
        is_writable = flags.writeable
        if not is_writable:
            self._refuse_to_write()
        # The compiler cannot always tell that a const pointer is only read.
        if flags.c_contiguous and array.dtype.isnative and (is_writable or not self.may_write):
            return array
        is_written = is_writable and self.may_write
        if is_written and any(
            n > 1 and not s for n, s in zip(array.shape, array.strides, strict=True)
        ):
            raise ValueError("the kernel writes to it, and its elements overlap each other")
        for index, (other, copy, was_written) in enumerate(call.copies):
            if other.__array_interface__ == array.__array_interface__:
                both = (other, copy, was_written or is_written)
                call.copies = (*call.copies[:index], both, *call.copies[index + 1 :])
                return copy
        copy = np.array(native(array), order="C")
        call.copies += ((array, copy, is_written),)
        return copy

    def _refuse_to_write(self) -> None:
        if self.may_write and not self.is_const:
            raise ValueError("the array is read-only, and the kernel may write to it")


class PointerArgument(_MemoryArgument):
    def __init__(self, device: Device, description: tuple[Any, ...]) -> None:
        super().__init__(device, description)
        layout = self.layout
        # An array of these is right whatever its shape.
        self._plain: set[DType] = set()
        if layout.scalar and layout.count == 1 and not self.type_name.endswith("&"):
            self._plain.add(layout.dtype)
        self._accepted: set[DType] = set()

    def convert(self, value: Any, call: Call) -> object:
        # The usual cases come first, since they are much of what a tiny kernel's call costs.
        if type(value) is Buffer:
            storage = value._storage
            if (
                value._dtype in self._plain
                and storage.device is self.device
                and not storage.is_shared
            ):
                return value._handle
        elif type(value) is np.ndarray and value.dtype in self._plain and value.flags.carray:
            return value

        is_one = self.takes_numbers and type(value) is bytes and len(value) == self.layout.size
        array = None if value is None or is_one else self._find_array(value, call)
        if array is None:
            return self._from_numbers(value, call)
        self._check(canonical(array.dtype), array.shape)
        return self._memory_of(array, call)

    def _check(self, dtype: DType, shape: tuple[int, ...]) -> None:
        layout = self.layout
        if dtype not in self._accepted and not layout.accepts(dtype):
            wanted = describe(layout.dtype.base)
            raise TypeError(f"it needs an array of {wanted}, not of {describe(dtype)}")
        self._accepted.add(dtype)
        if layout.count == 3 and layout.dtype.shape == (4,) and len(shape) > 1 and shape[-1] == 3:
            raise ValueError("the array has rows of 3, and such a vector takes the room of 4")
        size = math.prod(shape) * dtype.itemsize
        if layout.size and (size % layout.size or (not size and self.type_name.endswith("&"))):
            raise ValueError(f"the array has {size} bytes, and each element has {layout.size}")

    def _from_numbers(self, value: Any, call: Call) -> object:
        if value is None and not self.type_name.endswith("&"):
            return None
        if self.may_write and not self.is_const:
            raise TypeError(f"the kernel may write to it, so it needs an array, not {value!r}")
        layout = self.layout
        if isinstance(value, list) and layout.size and not self.type_name.endswith("&"):
            each = layout.scalar and layout.count == layout.size // SCALARS[layout.scalar].itemsize
            if each and value and not isinstance(value[0], list | tuple):
                value = [value[at : at + layout.count] for at in range(0, len(value), layout.count)]
            return bytearray().join(self._pack(element, call) for element in value)
        if not self.takes_numbers:
            raise TypeError(f"it needs an array, not {value!r}")
        return bytearray(self._pack(value, call))


class ImageArgument(_MemoryArgument):
    def convert(self, value: Any, call: Call) -> object:
        array = self._find_array(value, call)
        if array is None:
            raise TypeError(f"it needs an array, not {value!r}")
        dtype = canonical(array.dtype)
        if dtype not in SCALAR_NAMES or dtype == bfloat16:
            raise TypeError(f"an image cannot hold {describe(dtype)}")
        return self._memory_of(array, call), SCALAR_NAMES[dtype], array.shape


def make_argument(device: Device, description: tuple[Any, ...]) -> Argument:
    kinds = (ValueArgument, PointerArgument, LocalArgument, ImageArgument, SamplerArgument)
    kind: type[Argument] = kinds[description[3]]
    return kind(device, description)
