"""A process that runs cases on the first OpenCL device. Requests and answers are pickles."""

import ctypes
import os
import pickle
import sys
from contextlib import ExitStack
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p, create_string_buffer
from typing import Any

from .case import Case

DEVICE_TYPE_ALL = 0xFFFFFFFF
PLATFORM_NAME, DEVICE_NAME, PROGRAM_BUILD_LOG = 0x0902, 0x102B, 0x1183
MEM_COPY_HOST_PTR = 1 << 5


class OpenClError(Exception):
    pass


def sizes(values: list[int] | None) -> Any:
    return (c_size_t * len(values))(*values) if values else None


class Device:
    def __init__(self) -> None:
        self._library = ctypes.CDLL("libOpenCL.so.1")
        self._platform, self._device = c_void_p(), c_void_p()
        self._call("GetPlatformIDs", 1, byref(self._platform), None)
        every = c_uint64(DEVICE_TYPE_ALL)
        self._call("GetDeviceIDs", self._platform, every, 1, byref(self._device), None)
        self._context = self._create("Context", None, 1, byref(self._device), None, None)
        self._queue = self._create("CommandQueue", self._context, self._device, c_uint64(0))

    def names(self) -> tuple[str, str]:
        platform = self._text("GetPlatformInfo", self._platform, PLATFORM_NAME)
        return platform, self._text("GetDeviceInfo", self._device, DEVICE_NAME)

    def run(self, case: Case, options: str) -> dict[str, bytes]:
        """The contents of the outputs."""
        with ExitStack() as stack:
            source = c_char_p(case.source.encode())
            program = self._create("ProgramWithSource", self._context, 1, byref(source), None)
            stack.callback(self._call, "ReleaseProgram", program)
            if self._library.clBuildProgram(program, 0, None, options.encode(), None, None):
                log = self._text("GetProgramBuildInfo", program, self._device, PROGRAM_BUILD_LOG)
                raise OpenClError(f"the build failed:\n{log}")
            kernel = self._create("Kernel", program, case.name.encode())
            stack.callback(self._call, "ReleaseKernel", kernel)

            outputs = {}
            for number, argument in enumerate(case.arguments):
                contents = argument.contents()
                size = c_size_t(len(contents))
                if argument.kind in ("value", "local"):
                    given = contents if argument.kind == "value" else None
                    self._call("SetKernelArg", kernel, number, size, given)
                    continue
                flags = c_uint64(MEM_COPY_HOST_PTR)
                buffer = self._create("Buffer", self._context, flags, size, contents)
                stack.callback(self._call, "ReleaseMemObject", buffer)
                self._call("SetKernelArg", kernel, number, c_size_t(8), byref(buffer))
                if argument.kind == "output":
                    outputs[argument.name] = buffer, len(contents)

            for launch in case.launches:
                shape = len(launch.size), *map(sizes, (launch.offset, launch.size, launch.group))
                self._call("EnqueueNDRangeKernel", self._queue, kernel, *shape, 0, None, None)
            return {name: self._read(*output) for name, output in outputs.items()}

    def _read(self, buffer: c_void_p, size: int) -> bytes:
        contents = create_string_buffer(size)
        span = c_size_t(0), c_size_t(size)
        self._call("EnqueueReadBuffer", self._queue, buffer, 1, *span, contents, 0, None, None)
        return contents.raw

    def _call(self, name: str, *arguments: Any) -> None:
        if status := self._library[f"cl{name}"](*arguments):
            raise OpenClError(f"cl{name} gave error {status}")

    def _create(self, name: str, *arguments: Any) -> c_void_p:
        function, status = self._library[f"clCreate{name}"], c_int()
        function.restype = c_void_p
        handle = function(*arguments, byref(status))
        if status.value:
            raise OpenClError(f"clCreate{name} gave error {status.value}")
        return c_void_p(handle)

    def _text(self, query: str, *arguments: Any) -> str:
        size = c_size_t()
        self._call(query, *arguments, c_size_t(0), None, byref(size))
        text = create_string_buffer(size.value)
        self._call(query, *arguments, size, text, None)
        return text.value.decode(errors="replace")


def main() -> None:
    """Answers first with the device's names, and then once for each case. An error is a string."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A driver may print.

    def answer(message: object) -> None:
        pickle.dump(message, answers)
        answers.flush()

    try:
        device = Device()
    except OpenClError as error:
        answer(str(error))
        return
    answer(device.names())
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        try:
            answer(device.run(*pickle.load(sys.stdin.buffer)))
        except OpenClError as error:
            answer(str(error))


if __name__ == "__main__":
    main()
