"""The directives that shape the loops of one stage. Each gives the stage back."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from .. import _native
from ._expr import Handle, RDom, RVar, Value, Var, lower, lower_all
from ._types import TailStrategy

if TYPE_CHECKING:
    from ._func import Func

Loop: TypeAlias = Var | RVar | RDom

_SERIAL, _PARALLEL, _VECTORIZED, _UNROLLED, _GPU_BLOCK, _GPU_THREAD = range(6)  # StageHandle::Mark
_AUTO = TailStrategy.Auto


def name_of(loop: Loop) -> str:
    if not isinstance(loop, Loop):
        raise TypeError(f"{loop!r} is not a Var or an RVar, so it names no loop")
    return (loop._only() if isinstance(loop, RDom) else loop).name()


def names_of(loops: Sequence[Any]) -> list[str]:
    """They may be given one by one, or in lists."""
    groups = (each if isinstance(each, Sequence) else (each,) for each in loops)
    return [name_of(loop) for group in groups for loop in group]


class LoopLevel:
    """A loop of a function or of a stage."""

    _level: Handle

    def __init__(self, owner: Func | Stage, loop: Loop) -> None:
        if isinstance(owner, Stage):
            self._level = _native.stage_level(owner._stage, name_of(loop))
        else:
            self._level = _native.func_level(owner._func, name_of(loop))

    @classmethod
    def root(cls) -> Self:
        level = object.__new__(cls)
        level._level = _native.root_level()
        return level

    @classmethod
    def inlined(cls) -> Self:
        level = object.__new__(cls)
        level._level = _native.inlined_level()
        return level


class Directives:
    _stage: Handle

    def split(
        self, old: Loop, outer: Loop, inner: Loop, factor: Value, tail: TailStrategy = _AUTO
    ) -> Self:
        _native.split(
            self._stage, *names_of((old, outer, inner)), lower(factor), TailStrategy(tail)
        )
        return self

    def fuse(self, inner: Loop, outer: Loop, fused: Loop) -> Self:
        _native.fuse(self._stage, *names_of((inner, outer, fused)))
        return self

    def rename(self, old: Loop, new: Loop) -> Self:
        _native.rename(self._stage, name_of(old), name_of(new))
        return self

    def reorder(self, *loops: Loop | Sequence[Loop]) -> Self:
        """The innermost comes first."""
        _native.reorder(self._stage, names_of(loops))
        return self

    def _mark(self, kind: int, loop: Loop, factor: Value | None, tail: TailStrategy) -> Self:
        if factor is None:
            _native.mark(self._stage, [name_of(loop)], kind)
        else:
            _native.mark_part(self._stage, name_of(loop), lower(factor), TailStrategy(tail), kind)
        return self

    def serial(self, var: Loop) -> Self:
        return self._mark(_SERIAL, var, None, _AUTO)

    def parallel(
        self, var: Loop, task_size: Value | None = None, tail: TailStrategy = _AUTO
    ) -> Self:
        return self._mark(_PARALLEL, var, task_size, tail)

    def vectorize(self, var: Loop, factor: Value | None = None, tail: TailStrategy = _AUTO) -> Self:
        return self._mark(_VECTORIZED, var, factor, tail)

    def unroll(self, var: Loop, factor: Value | None = None, tail: TailStrategy = _AUTO) -> Self:
        return self._mark(_UNROLLED, var, factor, tail)

    def _tile(self, given: Sequence[Any], tail: TailStrategy) -> tuple[list[str], list[str]]:
        """Gives the outer loops and the inner ones."""
        if given and isinstance(given[-1], TailStrategy):
            *given, tail = given
        flat = [x for each in given for x in (each if isinstance(each, Sequence) else (each,))]
        sizes = [each for each in flat if not isinstance(each, Loop)]
        count = len(sizes)
        loops = names_of(flat[: len(flat) - count])
        if not count or len(loops) not in (2 * count, 3 * count):
            raise TypeError("give the loops, perhaps the outer ones, the inner ones, and the sizes")
        outer, inner = loops[-2 * count : -count], loops[-count:]
        _native.tile(self._stage, loops[:count], outer, inner, lower_all(sizes), TailStrategy(tail))
        return outer, inner

    def tile(self, *loops_and_sizes: Any, tail: TailStrategy = _AUTO) -> Self:
        """`tile(x, y, xo, yo, xi, yi, width, height)`, with or without the outer loops."""
        self._tile(loops_and_sizes, tail)
        return self

    def gpu_tile(self, *loops_and_sizes: Any, tail: TailStrategy = _AUTO) -> Self:
        """As `tile`, in one to three dimensions, with a group for each tile."""
        blocks, threads = self._tile(loops_and_sizes, tail)
        _native.mark(self._stage, blocks, _GPU_BLOCK)
        _native.mark(self._stage, threads, _GPU_THREAD)
        return self

    def gpu_blocks(self, *loops: Loop) -> Self:
        _native.mark(self._stage, names_of(loops), _GPU_BLOCK)
        return self

    def gpu_threads(self, *loops: Loop) -> Self:
        _native.mark(self._stage, names_of(loops), _GPU_THREAD)
        return self

    def gpu_single_thread(self) -> Self:
        _native.single_thread(self._stage)
        return self

    def atomic(self, override_associativity_test: bool = False) -> Self:
        _native.atomic(self._stage, bool(override_associativity_test))
        return self

    def allow_race_conditions(self) -> Self:
        _native.allow_races(self._stage)
        return self

    def compute_with(self, other: Func | Stage, loop: Loop) -> Self:
        """Fuses the two stages' loops, from the outermost to this one."""
        _native.compute_with(self._stage, _native.stage_level(other._stage, name_of(loop)))
        return self

    def specialize(self, condition: Value) -> Stage:
        """A copy of the schedule, which is used when the condition on parameters holds."""
        return Stage(_native.specialize(self._stage, lower(condition)))


class Stage(Directives):
    """An update definition, or a specialisation. `Func.update` and `specialize` give one."""

    def __init__(self, stage: Handle) -> None:
        self._stage = stage

    def rfactor(self, kept: Loop | Sequence[tuple[Loop, Var]], var: Var | None = None) -> Func:
        """`rfactor(r, v)` or `rfactor([(r, v), ...])`: a function of partial results along each."""
        from ._func import wrap_func

        pairs: Any = kept if var is None else [(kept, var)]
        return wrap_func(_native.rfactor(self._stage, [tuple(names_of(pair)) for pair in pairs]))
