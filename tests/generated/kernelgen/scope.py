"""What the generator knows at one point of a kernel. Its rules keep every kernel valid.

*Uniform* means equal in all work-items of a group, and *converged* that all of them get here
together. Only converged code has barriers, assigns uniform variables, or leaves converged code.
"""

import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from .datatypes import Array, Number, Struct, Type
from .tree import Code, Node

T = TypeVar("T")


class Dice(random.Random):
    """Each seed has its own taste: it leaves out some productions, and favours others."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self._taste: dict[object, int] = {}

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def produce(self, weights: Mapping[Callable[..., T | None], float], *context: Any) -> T | None:
        """The result of one production. Those that do not apply here return None."""
        for production in weights:
            if production not in self._taste:
                self._taste[production] = self.choice([0, 1, 1, 1, 1, 3])
        left = {p: weight * self._taste[p] for p, weight in weights.items() if self._taste[p]}
        while left:
            (production,) = self.choices(list(left), list(left.values()))
            if (result := production(*context)) is not None:
                return result
            del left[production]
        return None


@dataclass(frozen=True)
class Variable:
    """Anything that can be read. If it is writable, no other work-item touches it."""

    text: str
    type: Type
    uniform: bool = False
    writable: bool = False
    space: str = "private"


@dataclass(frozen=True)
class Term:
    """An integer in [0, most], from which indices are made."""

    text: str
    most: int
    uniform: bool = False


@dataclass(frozen=True)
class Tile:
    """An array that a group shares. Outside sharing.py's phases, nobody writes it."""

    name: str
    type: Array
    space: str

    @property
    def barrier(self) -> str:
        return f"barrier(CLK_{self.space.upper()}_MEM_FENCE);\n"

    @property
    def variable(self) -> Variable:
        return Variable(self.name, self.type, uniform=True, space=self.space)


@dataclass(frozen=True)
class Counters:
    """An array that takes only one operation, which commutes."""

    name: str
    type: Number
    length: int
    operation: str


@dataclass(frozen=True)
class Exit:
    keyword: str
    text: Code
    converged: bool
    """Whether the code that it leaves is converged."""


@dataclass(frozen=True)
class Helper:
    name: str
    result: Number
    arguments: Callable[["Scope"], list[Code] | None]
    converged: bool
    trips: int


@dataclass
class Program:
    """What all of a program's functions share."""

    dice: Dice
    scalars: list[Number]
    widths: list[int]
    index_types: list[str]
    group_items: int
    """The most in any launch, or 0 if the kernel is not to observe its groups."""
    structs: list[Struct] = field(default_factory=list)
    helpers: list[Helper] = field(default_factory=list)
    definitions: dict[str, Node] = field(default_factory=dict)
    statements_left: int = 0
    most_trips: int = 1
    names: int = 0

    def name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def scalar(self) -> Number:
        return self.dice.choice(self.scalars)

    def number(self) -> Number:
        return self.scalar().times(self.dice.choice(self.widths))

    def struct_or(self, *numbers: Number) -> Number | Struct:
        choices: list[Number | Struct] = [*numbers, *self.structs]
        return self.dice.choice(choices)


@dataclass(frozen=True)
class Scope:
    program: Program
    hash: str = ""
    """The variable that sums up all that this function has done."""
    item: str = ""
    """The work-item's number in its group."""
    items: str = ""
    variables: tuple[Variable, ...] = ()
    terms: tuple[Term, ...] = ()
    tiles: tuple[Tile, ...] = ()
    counters: tuple[Counters, ...] = ()
    exits: tuple[Exit, ...] = ()
    converged: bool = True
    uniform_only: bool = False
    """Expressions must be uniform."""
    depth: int = 0
    """How much deeper an expression may nest."""
    nesting: int = 0
    trips: int = 1
    """The most times that this point is reached."""

    @property
    def dice(self) -> Dice:
        return self.program.dice

    def but(self, **changes: Any) -> "Scope":
        return replace(self, **changes)

    def plus(self, **more: Any) -> "Scope":
        return self.but(**{key: (*getattr(self, key), *new) for key, new in more.items()})

    def uniform(self, required: bool = True) -> "Scope":
        return self.but(uniform_only=self.uniform_only or required)

    def deeper(self) -> "Scope":
        return self.but(depth=self.depth - 1)

    def readable(self) -> list[Variable]:
        variables = [*self.variables, *(tile.variable for tile in self.tiles)]
        return [v for v in variables if v.uniform or not self.uniform_only]

    def writable(self) -> list[Variable]:
        return [v for v in self.variables if v.writable and (self.converged or not v.uniform)]

    def term(self) -> Term:
        """Recent ones, such as the counter of the nearest loop, are likelier."""
        terms = [term for term in self.terms if term.uniform or not self.uniform_only]
        return self.dice.choice(terms + terms[-2:])
