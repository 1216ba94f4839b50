"""Functions: their definitions, and where they are computed and stored."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

from .. import _native
from .._kernel import constant_texts
from ._buffer import Buffer
from ._expr import (
    Expr,
    Handle,
    Value,
    Var,
    _,
    combine,
    coordinates,
    lower,
    lower_all,
)
from ._param import ImageParam, OutputImageParam
from ._pipeline import Compilable, Pipeline, StrPath
from ._schedule import Directives, Loop, LoopLevel, Stage, name_of, names_of
from ._types import Float, MemoryType, Type, pair_of


class FuncRef(Expr):
    """`f[x, y]`. If the function's value is a tuple, this can be indexed or unpacked."""

    def __init__(self, func: Func, at: list[Handle], element: int = -1) -> None:
        self._callee, self._at, self._element = func, at, element

    def _lower(self) -> Handle:
        return _native.call(self._callee._func, self._at, self._element)

    def __len__(self) -> int:
        return 1 if self._element >= 0 else max(self._callee.outputs(), 1)

    def __getitem__(self, element: int) -> FuncRef:
        return FuncRef(self._callee, self._at, max(self._element, range(len(self))[element]))

    def __iter__(self) -> Iterator[FuncRef]:
        return map(self.__getitem__, range(len(self)))

    def __iadd__(self, value: Any) -> Expr:  # type: ignore[misc]
        return _Update(self, "add", value)

    def __isub__(self, value: Any) -> Expr:  # type: ignore[misc]
        return _Update(self, "subtract", value)

    def __imul__(self, value: Any) -> Expr:  # type: ignore[misc]
        return _Update(self, "multiply", value)

    def __itruediv__(self, value: Any) -> Expr:  # type: ignore[misc]
        return _Update(self, "divide", value)


class _Update(Expr):
    """The value of `f[x] += e`, which is put off: `f` may have no definition yet to start from."""

    def __init__(self, old: FuncRef, how: str, value: Any) -> None:
        self.old, self.how, self.value = old, how, value

    def updates(self, func: Func, place: list[Handle]) -> bool:
        same = list(map(_native.show, self.old._at)) == list(map(_native.show, place))
        return same and self.old._callee is func and self.old._element < 0

    def _lower(self) -> Handle:
        return combine(self.how, self.old, self.value)._lower()


def wrap_func(handle: Handle) -> Func:
    func = object.__new__(Func)
    func._adopt(handle)
    return func


def _handles(funcs: Func | Sequence[Func]) -> list[Handle]:
    return [each._func for each in (funcs if isinstance(funcs, Sequence) else [funcs])]


def _level(where: Func | LoopLevel, loop: Loop | None) -> Handle:
    if isinstance(where, LoopLevel):
        return where._level
    if not isinstance(where, Func) or loop is None:
        raise TypeError("give a Func and one of its loops, or a LoopLevel")
    return LoopLevel(where, loop)._level


def _kernel_argument(value: Any) -> Handle:
    if isinstance(value, ImageParam):
        return _native.image_argument(value._input)
    if isinstance(value, Buffer):
        return _native.buffer_argument(value._handle)
    if isinstance(value, tuple):
        return _native.func_argument(value[0]._func, lower_all(value[1]))
    if isinstance(value, Func):
        raise TypeError(f"a kernel reads a fixed region, so give ({value.name()}, [width, height])")
    return _native.scalar_argument(lower(value))


class Func(Directives, Compilable):
    """A function over integer coordinates. `f[x, y] = e` defines it, and then updates it."""

    __iter__ = None
    _func: Handle
    _pipeline: Handle = None

    def __init__(self, name: str = "") -> None:
        self._adopt(_native.func(name))

    def _adopt(self, handle: Handle) -> None:
        self._func, self._stage = handle, _native.stage(handle)

    def _lower_pipeline(self) -> Handle:
        self._pipeline = self._pipeline or _native.pipeline([self._func])
        return self._pipeline

    def __getitem__(self, at: Value | Sequence[Value]) -> FuncRef:
        return FuncRef(self, coordinates(at))

    def __setitem__(self, at: Value | Sequence[Value], value: Value | Sequence[Value]) -> None:
        place, how = coordinates(at), ""
        if isinstance(value, _Update) and value.updates(self, place):
            how, value = value.how, value.value
        parts: Sequence[Value]
        if isinstance(value, FuncRef) and len(value) > 1:
            parts = list(value)
        else:
            parts = value if isinstance(value, Sequence) else [value]
        if not parts:
            raise ValueError("a definition needs a value")
        types = [*self.types(), *[None] * len(parts)]
        lowered = [
            lower(each, is_precise=kind == Float(64))
            for each, kind in zip(parts, types, strict=False)
        ]
        _native.define(self._func, place, how, lowered)

    def __repr__(self) -> str:
        return f"<Func '{self.name()}'>"

    def name(self) -> str:
        return str(_native.describe_func(self._func)[0])

    def defined(self) -> bool:
        return bool(_native.describe_func(self._func)[1])

    def types(self) -> list[Type]:
        return [Type(pair) for pair in _native.describe_func(self._func)[2]]

    def type(self) -> Type:
        if self.outputs() != 1:
            raise ValueError(f"'{self.name()}' has {self.outputs()} values, so it has no one type")
        return self.types()[0]

    def outputs(self) -> int:
        return len(self.types())

    def args(self) -> list[Var]:
        return [Var(name) for name in _native.describe_func(self._func)[3]]

    def dimensions(self) -> int:
        return len(self.args())

    def num_update_definitions(self) -> int:
        return int(_native.describe_func(self._func)[4])

    def update(self, index: int = 0) -> Stage:
        return Stage(_native.update(self._func, index))

    def pipeline(self) -> Pipeline:
        return Pipeline(self)

    def output_buffer(self) -> OutputImageParam:
        return OutputImageParam(_native.output_buffers(self._func)[0])

    def define_kernel(
        self,
        file: StrPath,
        name: str,
        arguments: Sequence[Any],
        type: Type,
        extents: Sequence[Value],
        *,
        source: str = "",
        global_size: Sequence[Value] = (),
        local_size: Sequence[Value] = (),
        constants: Mapping[Any, Any] | None = None,
    ) -> None:
        """Takes its values from a kernel, which gets its buffer after `arguments`.

        The extension of `file` gives the language, and the file is read unless there is `source`.
        A Func among the arguments comes with the extents that are read: `(f, [width, height])`.
        """
        shape = lower_all(global_size), lower_all(local_size)
        given = [_kernel_argument(each) for each in arguments]
        kernel = os.fspath(file), name, source, *shape, constant_texts(constants)
        _native.define_kernel(self._func, *kernel, given, pair_of(type), lower_all(extents))

    def in_(self, callers: Func | Sequence[Func] = ()) -> Func:
        """A copying function, which `callers`, or else all, read in place of this one."""
        return wrap_func(_native.wrapper(self._func, _handles(callers)))

    def clone_in(self, callers: Func | Sequence[Func]) -> Func:
        return wrap_func(_native.clone(self._func, _handles(callers)))

    def compute_at(self, where: Func | LoopLevel, loop: Loop | None = None) -> Self:
        _native.compute_at(self._func, _level(where, loop))
        return self

    def compute_root(self) -> Self:
        return self.compute_at(LoopLevel.root())

    def compute_inline(self) -> Self:
        return self.compute_at(LoopLevel.inlined())

    def store_at(self, where: Func | LoopLevel, loop: Loop | None = None) -> Self:
        _native.store_at(self._func, _level(where, loop))
        return self

    def store_root(self) -> Self:
        return self.store_at(LoopLevel.root())

    def hoist_storage(self, where: Func | LoopLevel, loop: Loop | None = None) -> Self:
        _native.hoist_storage(self._func, _level(where, loop))
        return self

    def store_in(self, memory_type: MemoryType) -> Self:
        _native.store_in(self._func, MemoryType(memory_type))
        return self

    def bound(self, var: Var, min: Value, extent: Value) -> Self:
        _native.bound(self._func, name_of(var), lower(min), lower(extent))
        return self

    def bound_extent(self, var: Var, extent: Value) -> Self:
        _native.bound_extent(self._func, name_of(var), lower(extent))
        return self

    def align_bounds(self, var: Var, modulus: Value, remainder: Value = 0) -> Self:
        _native.align_bounds(self._func, name_of(var), lower(modulus), lower(remainder))
        return self

    def align_storage(self, dim: Var, alignment: Value) -> Self:
        _native.align_storage(self._func, name_of(dim), lower(alignment))
        return self

    def fold_storage(self, dim: Var, extent: Value) -> Self:
        _native.fold_storage(self._func, name_of(dim), lower(extent))
        return self

    def reorder_storage(self, *dims: Var | Sequence[Var]) -> Self:
        _native.reorder_storage(self._func, names_of(dims))
        return self

    def set_estimate(self, var: Var, min: Value, extent: Value) -> Self:
        _native.set_estimate(self._func, name_of(var), lower(min), lower(extent))
        return self

    def set_estimates(self, estimates: Sequence[Sequence[Value]]) -> Self:
        for var, (least, extent) in zip(self.args(), estimates, strict=True):
            self.set_estimate(var, least, extent)
        return self

    def trace_loads(self) -> Self:
        _native.trace_loads(self._func)
        return self

    def trace_stores(self) -> Self:
        _native.trace_stores(self._func)
        return self

    def trace_realizations(self) -> Self:
        _native.trace_realizations(self._func)
        return self

    def debug_to_file(self, filename: StrPath) -> None:
        _native.debug_to_file(self._func, os.fspath(filename))


def as_func(source: Func | Buffer | ImageParam) -> Handle:
    if not isinstance(source, Buffer):
        return source._func
    reader = Func()
    reader[_] = source[_]
    return reader._func


def funcs(names: str) -> tuple[Func, ...]:
    """`f, g = funcs("f g")`"""
    return tuple(map(Func, names.split()))


def lambda_func(*variables_and_value: Value) -> Func:
    """`lambda_func(x, y, e)` is a function of those variables."""
    *variables, value = variables_and_value
    func = Func("lambda")
    func[variables or _] = value
    return func


def evaluate(value: Value) -> Any:
    """The number that an expression with no variables stands for."""
    return lambda_func(value).realize()[()]
