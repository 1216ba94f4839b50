"""Indices that are always in range, in the shapes that an analysis of strides must tell apart."""

from collections.abc import Callable

from .scope import Scope
from .tree import Code, Node, code

Bounded = tuple[str, int]
"""An expression, and the most that it can be. It is never negative."""


def index(scope: Scope, length: int, arbitrary: Callable[[], Code]) -> Node:
    """`arbitrary` gives any uint."""
    dice = scope.dice
    if scope.depth > 0 and dice.chance(0.2):
        gathered = dice.choice([f"$ % {length}u", f"min($ & 255u, {length - 1}u)"])
        return code(gathered, arbitrary()).or_else("0")
    if dice.chance(0.3 if length < 16 else 0.03):
        return code(str(dice.randrange(length))).or_else("0")
    type_ = dice.choice(scope.program.index_types)
    text, most = dice.produce(SHAPES, scope, type_) or contiguous(scope, type_)
    return code(text if most < length else fitted(scope, type_, text, length)).or_else("0")


def fitted(scope: Scope, type_: str, text: str, length: int) -> str:
    widest = "ulong" if type_ == "size_t" else type_  # min has no overload for size_t.
    return scope.dice.choice(
        [
            f"({text}) % {length}",
            f"({text}) & {(1 << length.bit_length() - 1) - 1}",
            f"min(({widest})({text}), ({widest}){length - 1})",
            f"({text}) < {length} ? ({text}) : {scope.dice.randrange(length)}",
        ]
    )


def term(scope: Scope, type_: str) -> Bounded:
    chosen = scope.term()
    return f"({type_}){chosen.text}", chosen.most


def contiguous(scope: Scope, type_: str) -> Bounded:
    text, most = term(scope, type_)
    offset = scope.dice.choice([0, 0, 1, 3, 16, 61])
    return (f"{text} + {offset}" if offset else text), most + offset


def strided(scope: Scope, type_: str) -> Bounded:
    text, most = term(scope, type_)
    stride = scope.dice.choice([2, 2, 3, 4, 4, 5, 8])
    offset = scope.dice.randrange(stride + 1)
    return f"{text} * {stride} + {offset}", most * stride + offset


def row_and_column(scope: Scope, type_: str) -> Bounded:
    (row, rows), (column, columns) = term(scope, type_), term(scope, type_)
    pitch, widest = term(scope.uniform(), type_) if scope.dice.chance(0.5) else ("1", 1)
    return f"{row} * {pitch} + {column}", rows * widest + columns


def reversed_(scope: Scope, type_: str) -> Bounded:
    text, most = term(scope, type_)
    return f"{most} - {text}", most


def shuffled(scope: Scope, type_: str) -> Bounded:
    text, most = term(scope, type_)
    small = scope.dice.choice([1, 2, 3, 4, 8, 16])
    operator = scope.dice.choice(["/", "%", "^", "|", "&", "& ~", ">>"])
    return f"{text} {operator} {small}", most + small


def clamped(scope: Scope, _: str) -> Bounded:
    (text, most), (limit, highest) = term(scope, "int"), term(scope.uniform(), "int")
    shift = scope.dice.randint(-5, 5)
    moved = f"{text} + {shift}"
    return scope.dice.choice(
        [
            (f"clamp({moved}, 0, {limit})", highest),
            (f"min(max({moved}, 0), {limit})", highest),
            (f"max({moved}, 0)", most + 5),
            (f"abs({moved})", most + 5),
            (f"min((uint)({moved}), (uint){limit})", highest),
        ]
    )


def periodic(scope: Scope, type_: str) -> Bounded:
    (text, _), (period, longest) = contiguous(scope, type_), term(scope.uniform(), type_)
    return f"({text}) % ({period} + 1)", longest


def overflowing(scope: Scope, type_: str) -> Bounded:
    """Neighbours' indices are contiguous, but for the place where a narrow type wraps."""
    text, most = term(scope, "uint")
    before = scope.dice.randint(1, min(most, 40) + 1)
    prime = scope.dice.choice([251, 1021])
    return scope.dice.choice(
        [
            (f"({type_})(uchar)({text} + {256 - before})", 255),
            (f"({type_})((char)({text} + {128 - before}) + 128)", 255),
            (f"({type_})(ushort)({text} - {before}) % {prime}", prime),
            (f"(ulong)({text} - {before}u) % {prime}", prime),
            (f"(long)(int)({text} - {before}u) + {before}", most),
            (f"((long)(int)({text} + {2**31 - before}u) + {2**31}L) % {prime}", prime),
            (f"(uint)((ulong){text} + {2**32}UL)", most),
        ]
    )


SHAPES: dict[Callable[..., Bounded | None], float] = {
    contiguous: 6,
    strided: 3,
    row_and_column: 3,
    reversed_: 1,
    shuffled: 1.5,
    clamped: 2,
    periodic: 1,
    overflowing: 2,
}
