"""Running a pipeline, and writing it out."""

from __future__ import annotations

import operator
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

from .. import _native
from ._buffer import Buffer, adopt, as_buffer
from ._expr import Handle
from ._param import ImageParam, Param
from ._types import Target, get_jit_target_from_environment, get_target_from_environment

if TYPE_CHECKING:
    from ._func import Func

Arguments: TypeAlias = Sequence[Param | ImageParam]
StrPath: TypeAlias = str | os.PathLike[str]

_HEADER, _OBJECT, _STATIC_LIBRARY, _STMT = 2, 5, 6, 7  # Halide::OutputFileType
_gpu_turn = threading.Lock()


@dataclass(frozen=True)
class AutoschedulerParams:
    """Each of the names of Halide's autoschedulers selects Crosswarp's."""

    name: str = ""


@dataclass(frozen=True)
class AutoSchedulerResults:
    schedule_source: str
    """The schedule, as C++."""


class Compilable:
    """What a Func and a Pipeline can both do."""

    _target: Target | None = None

    def _lower_pipeline(self) -> Handle:
        raise NotImplementedError

    def compile_jit(self, target: Target | None = None) -> None:
        """Compiles now. A later `realize` with no target uses this one."""
        self._target = target or get_jit_target_from_environment()
        _native.compile_jit(self._lower_pipeline(), str(self._target))

    @contextmanager
    def _running(self, target: Target | None) -> Iterator[str]:
        self._target = target or self._target or get_jit_target_from_environment()
        sys.stdout.flush()
        if not self._target.has_gpu_feature():
            yield str(self._target)
            return
        with _gpu_turn:  # They would take turns on their one queue anyway.
            _native.distrust_copies()
            yield str(self._target)

    def realize(self, output: Any = (), target: Target | None = None) -> Any:
        """Compiles, through the disk cache, and runs.

        Given sizes, it returns a new Buffer, or a tuple if there are several outputs. Given a
        Buffer or an array, or a list of them, it fills those.
        """
        given = output if isinstance(output, list | tuple) else [output]
        pipeline = self._lower_pipeline()
        if all(hasattr(each, "__index__") and not hasattr(each, "__dlpack__") for each in given):
            with self._running(target) as text:
                made = _native.realize(pipeline, [operator.index(size) for size in given], text)
            buffers = tuple(adopt(*each) for each in made)
            return buffers[0] if len(buffers) == 1 else buffers
        outputs: list[Buffer] = [as_buffer(each) for each in given]
        if not all(each._array.flags.writeable for each in outputs):
            raise ValueError("an output of the pipeline is read-only")
        with self._running(target) as text:
            _native.realize_into(pipeline, [each._handle for each in outputs], text)
        return None

    def print_loop_nest(self) -> None:
        sys.stdout.flush()
        _native.print_loop_nest(self._lower_pipeline())

    def _compile_to(
        self, files: dict[int, str], arguments: Arguments, name: str, target: Target | None
    ) -> None:
        handles = [each._argument for each in arguments]
        text = str(target or get_target_from_environment())
        _native.compile_to(self._lower_pipeline(), list(files.items()), handles, name, text)

    def compile_to_static_library(
        self, stem: StrPath, arguments: Arguments, fn_name: str = "", target: Target | None = None
    ) -> None:
        """Writes STEM.a and STEM.h."""
        stem = os.fspath(stem)
        files = {_STATIC_LIBRARY: stem + ".a", _HEADER: stem + ".h"}
        self._compile_to(files, arguments, fn_name, target)

    def compile_to_file(
        self, stem: StrPath, arguments: Arguments, fn_name: str = "", target: Target | None = None
    ) -> None:
        """Writes STEM.o and STEM.h."""
        stem = os.fspath(stem)
        self._compile_to({_OBJECT: stem + ".o", _HEADER: stem + ".h"}, arguments, fn_name, target)

    def compile_to_lowered_stmt(
        self, filename: StrPath, arguments: Arguments, *, target: Target | None = None
    ) -> None:
        """Writes the final code, as text."""
        self._compile_to({_STMT: os.fspath(filename)}, arguments, "", target)


class Pipeline(Compilable):
    """One or more functions that are computed together."""

    def __init__(self, outputs: Func | Sequence[Func]) -> None:
        self._outputs = list(outputs) if isinstance(outputs, Sequence) else [outputs]
        self._pipeline = _native.pipeline([each._func for each in self._outputs])

    def _lower_pipeline(self) -> Handle:
        return self._pipeline

    def outputs(self) -> list[Func]:
        return list(self._outputs)

    def apply_autoscheduler(
        self, target: Target, autoscheduler_params: AutoschedulerParams | None = None
    ) -> AutoSchedulerResults:
        """Replaces every function's schedule. Sizes come from estimates, or else are large."""
        name = autoscheduler_params.name if autoscheduler_params else ""
        return AutoSchedulerResults(_native.autoschedule(self._pipeline, str(target), name))
