"""Arrays in a device's memory."""

from __future__ import annotations

import contextlib
import math
import operator
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np

from . import _dlpack, _native
from ._dlpack import Tensor
from ._dtypes import TO_DLPACK, Array, DType, bfloat16, canonical, describe
from ._errors import Error

if TYPE_CHECKING:
    from ._device import Device


class Storage:
    """What a buffer has in common with its slices."""

    def __init__(self, device: Device, owner: object = None, *, is_read_only: bool = False) -> None:
        self.device = device
        self.owner = owner  # Another library's, whose memory this is.
        self.is_read_only = is_read_only
        # Another library may use it at any time, and knows nothing of our queue. So each of our
        # commands starts after that library's work, and has ended when its call returns.
        self.is_shared = owner is not None

    def await_others(self) -> None:
        if self.is_shared:
            self.device._await_neighbours(all_streams=True)

    def __del__(self) -> None:
        # Our memory is reused at once, and a consumer's kernels may outlive its tensor.
        if self.owner is None:
            with contextlib.suppress(Error):
                self.await_others()


class Buffer:
    """An array in C order in one device's memory.

    `Device.array`, `Device.zeros`, `Device.empty` and `from_dlpack` make one. A launch that is
    given only buffers does not wait for the device; reading one does.
    """

    __module__ = "crosswarp"
    __slots__ = ("_dtype", "_handle", "_shape", "_storage")

    def __init__(self, storage: Storage, handle: object, shape: tuple[int, ...], dtype: DType):
        self._storage = storage
        self._handle = handle
        self._shape = shape
        self._dtype = dtype

    @property
    def device(self) -> Device:
        return self._storage.device

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self._shape)

    @property
    def nbytes(self) -> int:
        return self.size * self._dtype.itemsize

    def __repr__(self) -> str:
        return f"<crosswarp.Buffer {describe(self.dtype)}{list(self.shape)} on {self.device.name}>"

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError("a buffer with no dimensions has no length")
        return self._shape[0]

    def __getitem__(self, rows: SupportsIndex | slice) -> Buffer:
        """A row, or a run of rows, which shares this buffer's memory."""
        if isinstance(rows, slice):
            chosen = range(len(self))[rows]
            if chosen.step != 1:
                raise ValueError("a slice of a buffer cannot have a step")
            first, shape = chosen.start, (len(chosen), *self._shape[1:])
        else:
            first, shape = range(len(self))[operator.index(rows)], self._shape[1:]
        size = self._dtype.itemsize
        offset = first * math.prod(self._shape[1:]) * size
        handle = _native.slice(self._handle, offset, math.prod(shape) * size)
        return Buffer(self._storage, handle, shape, self._dtype)

    def read(self) -> Array:
        """Waits for the device, and gives a copy of the contents."""
        result = np.empty(self._shape, self._dtype)
        self._storage.await_others()
        _native.read(self.device._queue, self._handle, result)
        return result

    def write(self, values: Any) -> None:
        """Replaces the contents, as NumPy's `array[...] = values` would, but for unsafe casts.

        A buffer of the same device, type and shape is copied on the device.
        """
        storage, queue = self._storage, self.device._queue
        if storage.is_read_only:
            raise ValueError("the buffer is read-only")
        storage.await_others()
        waits = storage.is_shared
        if not isinstance(values, Buffer):
            self._upload(_dlpack.host_array(values))
        elif (values.device, values.dtype, values.shape) != (self.device, self.dtype, self.shape):
            self._upload(values.read())
        else:
            values._storage.await_others()
            waits |= values._storage.is_shared
            _native.copy(queue, values._handle, self._handle)
        if waits:
            self.device.synchronize()

    def _upload(self, values: Array) -> None:
        if values.dtype != self._dtype:
            if bfloat16 in (values.dtype, self._dtype):
                raise TypeError("NumPy cannot convert to or from bfloat16")
            are_integers = values.dtype.kind in "iu" and self._dtype.kind in "iu"
            converted = values.astype(
                self._dtype, casting="unsafe" if are_integers else "same_kind"
            )
            if are_integers and (converted != values).any():
                raise ValueError(f"the values do not fit {self._dtype}")
            values = converted
        whole = np.broadcast_to(values, self._shape)
        if values.size == 1 and values.itemsize in (1, 2, 4, 8) and self._storage.owner is None:
            _native.fill(self.device._queue, self._handle, values.tobytes())
        else:
            _native.write(self.device._queue, np.ascontiguousarray(whole), self._handle)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("this would be a copy; numpy.from_dlpack shares a cpu buffer's memory")
        return np.asarray(self.read(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.device._dlpack

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """Shares the memory. It waits for the device first, so any `stream` may use the result."""
        if self._dtype not in TO_DLPACK:
            raise BufferError(f"DLPack has no type {self._dtype}")
        own, host = self.device._dlpack, (_dlpack.CPU, 0)
        place = own if dl_device is None else (int(dl_device[0]), dl_device[1])
        if (
            place[0] == _dlpack.VULKAN
            or place not in (own, host)
            or (place != own and copy is False)
        ):
            raise BufferError(f"a buffer on {self.device.name} cannot be shared there; read() it")
        is_versioned = max_version is not None and max_version[0] >= 1
        is_copy = bool(copy) or place != own
        is_read_only = self._storage.is_read_only and not is_copy
        if is_read_only and not is_versioned:
            raise BufferError("the buffer is read-only, which only DLPack 1 can say")

        owner: object
        if place != own:
            owner = contents = self.read()
            address = contents.ctypes.data
        else:
            owner = shared = self.device.array(self) if copy else self
            shared._storage.is_shared = True
            self.device.synchronize()
            address = _native.address(self.device._queue, shared._handle)
        code = TO_DLPACK[self._dtype]
        return _native.make_capsule(
            owner, address, place, code, self._shape, is_versioned, is_read_only, is_copy
        )


def borrow(shared: Array | Tensor) -> Buffer:
    """On a GPU, the producer's work may still be under way on the default stream."""
    from ._device import Device

    if isinstance(shared, Tensor):
        device = Device._numbered_in_cuda(shared.cuda_number)
        address, is_read_only = shared.address, shared.is_read_only
        is_contiguous = shared.is_contiguous
    else:
        device = Device("cpu")
        address, is_read_only = shared.ctypes.data, not shared.flags.writeable
        is_contiguous = shared.flags.c_contiguous
    if not is_contiguous or not shared.dtype.isnative:
        raise ValueError("it must be contiguous, in C order and the machine's byte order")
    size = math.prod(shared.shape) * shared.dtype.itemsize
    handle = _native.borrow(device._queue, address, size)
    storage = Storage(device, shared, is_read_only=is_read_only)
    return Buffer(storage, handle, shared.shape, canonical(shared.dtype))


def from_dlpack(array: Any, /) -> Buffer:
    """A buffer that shares the memory of a contiguous array of NumPy, PyTorch, CuPy or JAX.

    Its device is `cpu` or the GPU that holds the array. A kernel also takes such an array as it is.
    """
    if isinstance(array, Buffer):
        return array
    shared = _dlpack.share(array)
    if shared is None:
        raise TypeError(f"a {type(array).__name__} is not an array")
    try:
        return borrow(shared)
    except ValueError as error:
        raise BufferError(f"cannot share the array: {error}") from None
