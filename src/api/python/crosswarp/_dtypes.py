"""The scalar types, as kernels, NumPy and DLPack name them."""

from typing import Any, TypeAlias

import numpy as np

DType: TypeAlias = np.dtype[Any]
Array: TypeAlias = np.ndarray[Any, DType]

bfloat16: DType = np.dtype([("bfloat16", np.uint16)])
"""Stands for the type that NumPy lacks, and holds its bits. That of ml_dtypes is accepted too."""

INT, UINT, FLOAT, BFLOAT, COMPLEX, BOOL = 0, 1, 2, 4, 5, 6  # DLPack's codes

SCALARS: dict[str, DType] = {
    "bool": np.dtype(np.bool_),
    "bf16": bfloat16,
    **{f"{k}{8 * size}": np.dtype(f"{k}{size}") for k in "iu" for size in (1, 2, 4, 8)},
    **{f"f{8 * size}": np.dtype(f"f{size}") for size in (2, 4, 8)},
}
SCALAR_NAMES = {dtype: name for name, dtype in SCALARS.items()}

_CODES = {"i": INT, "u": UINT, "f": FLOAT, "V": BFLOAT, "c": COMPLEX, "b": BOOL}
TO_DLPACK = {
    dtype: (_CODES[dtype.kind], 8 * dtype.itemsize)
    for dtype in [*SCALARS.values(), np.dtype("c8"), np.dtype("c16")]
}
FROM_DLPACK = {code: dtype for dtype, code in TO_DLPACK.items()}


def canonical(dtype: DType) -> DType:
    """The same numbers as a device holds them."""
    if dtype.hasobject:
        raise TypeError("a device cannot hold Python objects")
    if dtype.kind == "V" and dtype.name == "bfloat16":
        return bfloat16
    return dtype if dtype.isnative else dtype.newbyteorder("=")


def native(array: Array) -> Array:
    """`array` with its canonical type. It is a copy only if its bytes must be swapped."""
    dtype = canonical(array.dtype)
    return array.view(dtype) if array.dtype.isnative else array.astype(dtype)


def describe(dtype: DType) -> str:
    return "bfloat16" if dtype == bfloat16 else str(dtype)
