"""Taking other libraries' arrays, by DLPack."""

import math
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._dtypes import FROM_DLPACK, Array, DType, native

CPU, CUDA, CUDA_HOST, VULKAN, CUDA_MANAGED = 1, 2, 3, 7, 13
DEFAULT_STREAM = 1


class Tensor(NamedTuple):
    """Another library's array, which stays alive as long as `owner` does."""

    owner: object
    address: int
    cuda_number: int | None
    """None if it is in the host's memory."""
    dtype: DType
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    """In elements. Empty for C order."""
    is_read_only: bool

    @property
    def is_contiguous(self) -> bool:
        return 0 in self.shape or all(
            size == 1 or stride == math.prod(self.shape[axis + 1 :])
            for axis, (size, stride) in enumerate(zip(self.shape, self.strides, strict=False))
        )


def take(value: Any) -> Tensor:
    """On a GPU, its producer has put its unfinished work ahead of CUDA's default stream."""
    kind, _ = value.__dlpack_device__()
    if kind not in (CPU, CUDA_HOST, CUDA, CUDA_MANAGED):
        raise TypeError(f"it is neither in the host's memory nor in CUDA's, but in DLPack's {kind}")
    is_on_gpu = kind in (CUDA, CUDA_MANAGED)
    stream = {"stream": DEFAULT_STREAM} if is_on_gpu else {}
    try:
        capsule = value.__dlpack__(max_version=(1, 0), **stream)
    except TypeError:  # The producer is older than version 1.
        capsule = value.__dlpack__(**stream)
    owner, address, device, code, shape, strides, is_read_only = _native.take_capsule(capsule)
    if code[:2] not in FROM_DLPACK or code[2] != 1:
        raise TypeError(f"no kernel has its type, whose DLPack code, bits and lanes are {code}")
    # JAX's arrays are immutable, though its capsules do not say so.
    is_read_only |= type(value).__module__.partition(".")[0] in ("jax", "jaxlib")
    number = device[1] if is_on_gpu else None
    return Tensor(owner, address, number, FROM_DLPACK[code[:2]], shape, strides, is_read_only)


def view(tensor: Tensor) -> Array:
    """The same memory, which must be the host's, as NumPy's."""
    if 0 in tensor.shape:
        return np.empty(tensor.shape, tensor.dtype)
    size = tensor.dtype.itemsize
    interface = {
        "version": 3,
        "data": (tensor.address, tensor.is_read_only),
        "typestr": f"|V{size}",
        "shape": tensor.shape,
        "strides": tuple(stride * size for stride in tensor.strides) or None,
    }
    base = SimpleNamespace(__array_interface__=interface, owner=tensor.owner)
    return np.asarray(base).view(tensor.dtype)


def share(value: Any) -> Array | Tensor | None:
    """An array's own memory: as NumPy's if it is the host's. None if `value` is no array."""
    if isinstance(value, np.ndarray):
        return np.asarray(value)
    if isinstance(value, np.generic):
        return None
    if hasattr(value, "__dlpack__"):
        tensor = take(value)
        return view(tensor) if tensor.cuda_number is None else tensor
    try:
        return np.asarray(memoryview(value))
    except TypeError:
        return None


def host_array(value: Any) -> Array:
    """For what is only read. It may be anything that NumPy takes."""
    shared = share(value)
    if isinstance(shared, Tensor):
        raise TypeError("the array is on a GPU, and must be in the host's memory")
    return native(np.asarray(value) if shared is None else shared)
