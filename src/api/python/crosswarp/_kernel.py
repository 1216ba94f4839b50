"""Programs, and calling their kernels."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias

import numpy as np

from . import _native
from ._arguments import Argument, Call, NeedsBuffers, SamplerArgument, make_argument
from ._dtypes import DType

if TYPE_CHECKING:
    from ._device import Device

Size: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Constants: TypeAlias = tuple[tuple[str, str], ...]

_MISSING = object()


def _constant_text(value: Any) -> str:
    numbers = np.asarray(value).ravel().tolist()
    return ",".join(str(int(each) if isinstance(each, bool) else each) for each in numbers)


def constant_texts(constants: Mapping[Any, Any] | None) -> list[tuple[str, str]]:
    return sorted((str(key), _constant_text(each)) for key, each in (constants or {}).items())


class Program:
    """A compiled source. `Device.compile` and `Device.load` make one."""

    __module__ = "crosswarp"

    def __init__(self, device: Device, handle: object, names: tuple[str, ...], log: str) -> None:
        self._device = device
        self._handle = handle
        self._names = names
        self._log = log
        self._kernels: dict[tuple[str, Constants], Kernel] = {}

    @property
    def names(self) -> tuple[str, ...]:
        """Those of its kernels, in the source's order."""
        return self._names

    @property
    def log(self) -> str:
        """The compiler's warnings."""
        return self._log

    def kernel(self, name: str = "", constants: Mapping[Any, Any] | None = None) -> Kernel:
        """The kernel of that name, or the only one. It may be a template's instance: "f<float,4>".

        `constants` are Metal's function constants or a shader's specialisation constants, by name
        or by number.
        """
        texts = constant_texts(constants)
        key = (name, tuple(texts))
        if key not in self._kernels:
            self._kernels[key] = Kernel(self._device, self._handle, *key)
        return self._kernels[key]

    def __repr__(self) -> str:
        return f"<crosswarp.Program of {len(self._names)} kernels on {self._device.name}>"


class Kernel:
    """A kernel, which is launched by calling it. `Program.kernel` gives one."""

    __module__ = "crosswarp"

    def __init__(
        self, device: Device, program: object, name: str, constants: Constants, form: int = 0
    ) -> None:
        self._device = device
        self._origin = (program, name, constants)
        self._with_buffers: Kernel | None = None
        self._handle, kernel_name, signature, described = _native.kernel(*self._origin, form)
        self._name: str = kernel_name
        self._signature: str = signature
        self._arguments = [make_argument(device, each) for each in described]
        # A shader's `sampler2D` is an image and then a sampler, which has a default.
        self._positions = [
            index
            for index, each in enumerate(self._arguments)
            if not (isinstance(each, SamplerArgument) and each.initial)
        ]
        self._takes_all = len(self._positions) == len(self._arguments)
        self._keywords = _keywords(self._arguments)

    @property
    def name(self) -> str:
        return self._name

    @property
    def signature(self) -> str:
        """Its arguments, as the source has them."""
        return self._signature

    def dtype(self, argument: str) -> DType:
        """The NumPy type of an argument, or of what it points to, with a struct's exact layout."""
        index, field = self._find(argument)
        layout = self._arguments[index].layout
        return (layout.fields[field][1] if field else layout).dtype

    def __repr__(self) -> str:
        return f"<crosswarp.Kernel {self._signature} on {self._device.name}>"

    def __call__(
        self, /, *arguments: Any, global_size: Size, local_size: Size | None = None, **named: Any
    ) -> None:
        """Launches `global_size` work-items in groups of `local_size`, both with x first.

        `global_size` counts work-items in every language, so for CUDA it is the grid times the
        block. Without `local_size`, the source's is used, or else one is chosen.

        Arguments go by position or by their names in the source. The call waits for the kernel,
        unless all of its arrays are buffers that no other library shares.
        """
        values: Sequence[Any] = arguments
        if named or len(arguments) != len(self._arguments) or not self._takes_all:
            values = self._arrange(arguments, named)
        call = Call()
        converted: list[object] = []
        try:
            for argument, value in zip(self._arguments, values):  # noqa: B905, which is slower
                converted.append(argument.convert(value, call))
        except NeedsBuffers:
            self._with_buffers = self._with_buffers or Kernel(self._device, *self._origin, form=1)
            return self._with_buffers(
                *arguments, global_size=global_size, local_size=local_size, **named
            )
        except (TypeError, ValueError) as error:
            raise self._wrong(len(converted), error) from None

        device = self._device
        if call.copies:
            self._check_copies(call, converted)
        if call.needs_all_streams or call.default_stream_is_behind:
            device._await_neighbours(all_streams=call.needs_all_streams)
        _native.launch(
            device._queue,
            self._handle,
            global_size,
            local_size,
            converted,
            call.pointed_to,
            call.waits,
        )
        for array, copy, is_written in call.copies:
            if is_written:
                array[...] = copy.view(array.dtype) if array.dtype.isnative else copy
        return None

    def _wrong(self, index: int, error: Exception) -> Exception:
        argument = self._arguments[index]
        kind = TypeError if isinstance(error, TypeError) else ValueError
        return kind(
            f"argument '{argument.name}' of kernel '{self._name}' is {argument.type_name}: {error}"
            f"\n  {self._signature}"
        )

    def _misuse(self, problem: str) -> TypeError:
        return TypeError(f"kernel '{self._name}' {problem}\n  {self._signature}")

    def _find(self, keyword: str) -> tuple[int, str]:
        if keyword not in self._keywords:
            raise self._misuse(f"has no argument '{keyword}'")
        return self._keywords[keyword]

    def _arrange(self, arguments: Sequence[Any], named: Mapping[str, Any]) -> list[Any]:
        """A value for each of the kernel's arguments."""
        if len(arguments) > len(self._positions):
            count = len(self._positions)
            raise self._misuse(f"takes {count} argument{'s' * (count != 1)}, not {len(arguments)}")
        values: list[Any] = [_MISSING] * len(self._arguments)
        for index, value in zip(self._positions, arguments, strict=False):
            values[index] = value
        in_parts: dict[int, dict[str, Any]] = {}
        for keyword, value in named.items():
            index, field = self._find(keyword)
            if field and values[index] is _MISSING:
                values[index] = in_parts[index] = {}
            if field and index in in_parts:
                in_parts[index][field] = value
            elif values[index] is _MISSING:
                values[index] = value
            else:
                raise self._misuse(f"is given '{self._arguments[index].name}' twice")
        if len(arguments) + len(named) < len(values) or in_parts:
            for index, argument in enumerate(self._arguments):
                if values[index] is _MISSING and not argument.initial:
                    raise self._misuse(f"is not given its argument '{argument.name}'")
                if values[index] is _MISSING:
                    values[index] = argument.default
        return values

    def _check_copies(self, call: Call, converted: list[object]) -> None:
        """A copy hides from the kernel that an array overlaps another."""
        used = []
        for index, value in enumerate(converted):
            memory = value[0] if isinstance(value, tuple) else value
            if isinstance(memory, np.ndarray):
                source = next((a for a, copy, _ in call.copies if copy is memory), memory)
                argument = self._arguments[index]
                used.append((index, memory, source, argument.may_write and not argument.is_const))
        for index, memory, source, writes in used:
            for other, its_memory, its_source, it_writes in used:
                is_hidden = memory is not source and its_memory is not memory
                if is_hidden and (writes or it_writes) and np.shares_memory(source, its_source):
                    problem = f"it is not contiguous, and overlaps '{self._arguments[other].name}'"
                    raise self._wrong(index, ValueError(problem))


def _keywords(arguments: Sequence[Argument]) -> dict[str, tuple[int, str]]:
    """The argument, and perhaps the field, that each keyword means.

    As in a shader's source, a block's members go by their own names. `a.b` and `a[1]` are also
    `a_b` and `a_1`. Such a name is left out if it could mean two things.
    """
    meanings: dict[str, set[tuple[int, str]]] = {}
    for index, argument in enumerate(arguments):
        for name in argument.name, *argument.aliases:
            for spelling in name, re.sub(r"\W+", "_", name.rstrip("]")):
                meanings.setdefault(spelling, set()).add((index, ""))
        if argument.aliases and argument.takes_numbers:
            for field in argument.layout.fields:
                meanings.setdefault(field, set()).add((index, field))
    keywords = {name: next(iter(all_)) for name, all_ in meanings.items() if len(all_) == 1}
    return keywords | {argument.name: (index, "") for index, argument in enumerate(arguments)}
