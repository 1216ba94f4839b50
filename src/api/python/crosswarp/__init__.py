"""Compiles kernels in OpenCL C, CUDA, Metal or GLSL, and runs them on a CPU or a GPU.

>>> import crosswarp, numpy
>>> source = "kernel void twice(global int* a) { a[get_global_id(0)] *= 2; }"
>>> twice = crosswarp.Device().compile(source, "opencl").kernel()
>>> a = numpy.arange(4, dtype=numpy.int32)
>>> twice(a, global_size=4)
>>> a.tolist()
[0, 2, 4, 6]

The pipeline language is in `crosswarp.halide`.
"""

# The tools' launchers and the pytest plug-in live in this package, and must start quickly. So
# neither NumPy nor the compiler is loaded until one of these names is used.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._arguments import LocalMemory, Sampler
    from ._buffer import Buffer, from_dlpack
    from ._device import Device, devices
    from ._dtypes import bfloat16
    from ._errors import CheckError, CompileError, Error, Finding
    from ._kernel import Kernel, Program
    from ._tools import prefix

    __version__: str

__all__ = [
    "Buffer",
    "CheckError",
    "CompileError",
    "Device",
    "Error",
    "Finding",
    "Kernel",
    "LocalMemory",
    "Program",
    "Sampler",
    "bfloat16",
    "devices",
    "from_dlpack",
    "prefix",
]

if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in __all__ and name != "__version__":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from . import _arguments, _buffer, _device, _dtypes, _errors, _kernel, _native, _tools

        for module in _arguments, _buffer, _device, _dtypes, _errors, _kernel, _tools:
            globals().update((key, value) for key, value in vars(module).items() if key in __all__)
        globals()["__version__"] = _native.version
        return globals()[name]

    def __dir__():
        return [*__all__, "__version__"]
