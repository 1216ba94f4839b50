"""Devices, and what is made on them."""

from __future__ import annotations

import atexit
import math
import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, Literal, SupportsIndex, TypeAlias

import numpy as np

from . import _dlpack, _native
from ._buffer import Buffer, Storage, borrow
from ._dtypes import canonical
from ._errors import Error
from ._kernel import Program

Language: TypeAlias = Literal["opencl", "cuda", "metal", "glsl", "spirv"]
Shape: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
StrPath: TypeAlias = str | os.PathLike[str]

_EXTENSIONS = {"opencl": ".cl", "cuda": ".cu", "metal": ".metal", "glsl": ".comp", "spirv": ".spv"}


def _options(
    defines: Mapping[str, object] | None, include_dirs: Iterable[StrPath], options: Iterable[str]
) -> list[str]:
    if isinstance(include_dirs, str | os.PathLike) or isinstance(options, str):
        raise TypeError("include_dirs and options are lists, with a folder or a word in each place")
    words = list(options)
    for name, value in (defines or {}).items():
        words += ["-D", f"{name}={int(value) if isinstance(value, bool) else value}"]
    for folder in include_dirs:
        words += ["-I", os.fspath(folder)]
    return words


class Device:
    """A CPU or a GPU. It runs its launches and copies in order, whichever thread gives them.

    `name` is "cpu", "vulkan" or "cuda", with an optional ":N". Without one it is the best device
    that CROSSWARP_DEVICE allows. The same device is always the same object.
    """

    __module__ = "crosswarp"
    _known: ClassVar[dict[str, Device]] = {}

    _queue: object
    _name: str
    _model: str
    _dlpack: tuple[int, int]

    def __new__(cls, name: str | None = None) -> Device:
        if not isinstance(name, str | None):
            raise TypeError(f'a device is named by a string such as "cuda:0", not by {name!r}')
        return cls._of(*_native.find_device(name or ""))

    @classmethod
    def _of(cls, queue: object, name: str, model: str, cuda_number: int) -> Device:
        device = super().__new__(cls)
        device._queue, device._name, device._model = queue, name, model
        kinds = {"cpu": _dlpack.CPU, "cuda": _dlpack.CUDA, "vulkan": _dlpack.VULKAN}
        kind, _, number = name.partition(":")
        device._dlpack = kinds[kind], cuda_number if kind == "cuda" else int(number or 0)
        return cls._known.setdefault(name, device)

    @classmethod
    def _numbered_in_cuda(cls, number: int | None) -> Device:
        """Ours leave out the GPUs that are too old, so its number here is no higher."""
        place = (_dlpack.CUDA, number)
        for device in list(cls._known.values()):
            if device._dlpack == place:
                return device
        for index in range((number or 0) + 1):
            if (device := cls(f"cuda:{index}"))._dlpack == place:
                return device
        raise Error(f"CUDA's GPU {number} is too old for Crosswarp")

    def _await_neighbours(self, *, all_streams: bool) -> None:
        """Waits for other libraries' work on CUDA's default stream, or on all."""
        if self._dlpack[0] == _dlpack.CUDA:
            _native.await_neighbours(self._queue, int(all_streams))

    def __reduce__(self) -> tuple[type[Device], tuple[str]]:
        return Device, (self._name,)

    def __repr__(self) -> str:
        return f"<crosswarp.Device {self._name} ({self._model})>"

    @property
    def name(self) -> str:
        """As `Device` takes it: "cpu", "cuda:0"."""
        return self._name

    @property
    def model(self) -> str:
        """As its maker names it: "NVIDIA H100 80GB HBM3"."""
        return self._model

    def compile(
        self,
        source: str | bytes,
        language: Language,
        *,
        name: str = "<source>",
        defines: Mapping[str, object] | None = None,
        include_dirs: Iterable[StrPath] = (),
        options: Iterable[str] = (),
    ) -> Program:
        """Compiles `source`, through the disk cache. Raises CompileError.

        `name` stands for its file in messages. `options` are further words for the language's
        compiler, such as "-cl-fast-relaxed-math".
        """
        if language not in _EXTENSIONS:
            raise ValueError(f"the language is one of {', '.join(_EXTENSIONS)}, not {language!r}")
        if not isinstance(source, str | bytes):
            raise TypeError(f"the source is text or bytes, not {source!r}; load() takes a file")
        words = _options(defines, include_dirs, options)
        extension = _EXTENSIONS[language]
        return Program(self, *_native.compile(self._queue, source, extension, name, words))

    def load(
        self,
        file: StrPath,
        *,
        defines: Mapping[str, object] | None = None,
        include_dirs: Iterable[StrPath] = (),
        options: Iterable[str] = (),
    ) -> Program:
        """Compiles a file: .cl, .cu, .metal, .metallib, .comp, .glsl or .spv."""
        os.stat(file)  # noqa: PTH116, for Python's own FileNotFoundError
        words = _options(defines, include_dirs, options)
        return Program(self, *_native.load(self._queue, os.fsencode(file), words))

    def empty(self, shape: Shape, dtype: Any) -> Buffer:
        """A buffer whose contents are undefined. The checker reports a read of them."""
        given = shape if isinstance(shape, Sequence) else (shape,)
        element = np.dtype(dtype)
        sizes = (*map(operator.index, given), *element.shape)
        if min(sizes, default=0) < 0:
            raise ValueError(f"a buffer cannot have the shape {sizes}")
        size = math.prod(sizes) * element.base.itemsize
        if size >> 63:
            raise MemoryError(f"cannot allocate {size} bytes")
        element = canonical(element.base)
        return Buffer(Storage(self), _native.allocate(self._queue, size), sizes, element)

    def zeros(self, shape: Shape, dtype: Any) -> Buffer:
        """A buffer whose bytes are all zero."""
        buffer = self.empty(shape, dtype)
        _native.fill(self._queue, buffer._handle, b"\0")
        return buffer

    def array(self, values: Any, dtype: Any = None) -> Buffer:
        """A buffer with a copy of `values`: a list, or an array of any library on any device."""
        dtype = None if dtype is None else np.dtype(dtype).base
        if not isinstance(values, Buffer):
            shared = _dlpack.share(values)
            if isinstance(shared, _dlpack.Tensor):
                values = borrow(shared)
            else:
                values = np.asarray(values, dtype) if shared is None else shared
        buffer = self.empty(values.shape, values.dtype if dtype is None else dtype)
        buffer.write(values)
        return buffer

    def synchronize(self) -> None:
        """Waits for all that the device has been given. Raises Error if any of it failed."""
        _native.finish(self._queue)


def devices() -> list[Device]:
    """The devices that CROSSWARP_DEVICE allows, best first."""
    return [Device._of(*found) for found in _native.list_devices()]


@atexit.register
def _finish_all() -> None:
    """A last launch may still have something to print, or a failure to report."""
    for device in list(Device._known.values()):
        device.synchronize()
