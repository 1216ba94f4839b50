"""A whole kernel from a seed: its launches, arguments, ids and shared memory."""

from dataclasses import dataclass
from math import prod

from . import functions
from .case import Argument, Case, Launch
from .datatypes import (
    FLOAT,
    INT,
    SCALARS,
    UINT,
    ULONG,
    Array,
    Number,
    Struct,
    Type,
    declarator,
    round_up,
)
from .expressions import initialiser
from .scope import Counters, Dice, Program, Scope, Term, Tile, Variable
from .statements import ATOMIC_OPERATIONS
from .tree import Code, Node, code, joined, render, words

PRELUDE = """\
#pragma clang diagnostic ignored "-Weverything"
#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
"""
GROUPS = {
    1: [[n] for n in (1, 3, 7, 8, 13, 16, 17, 31, 32, 33, 48, 64, 64, 65, 100, 128, 130, 256)],
    2: [[8, 8], [16, 4], [16, 16], [32, 2], [4, 4], [3, 5], [17, 3], [1, 19], [2, 32], [64, 2]],
    3: [[4, 4, 4], [8, 2, 2], [16, 2, 3], [3, 3, 3], [5, 1, 7], [1, 2, 9], [33, 2, 2]],
}
INPUT_LENGTH = 8192
LARGEST_TILE_BYTES = 12 << 10


@dataclass(frozen=True)
class Kernel:
    name: str
    tree: Node
    arguments: list[Argument]
    launches: list[Launch]

    def case(self) -> Case:
        source = render(self.tree)
        used = words(source)
        return Case(self.name, source, [a for a in self.arguments if used[a.name]], self.launches)


def generate(seed: int) -> Kernel:
    return Builder(Dice(seed)).build(f"seed{seed}")


def choose_launch(dice: Dice, dimensions: int, sees_groups: bool, far: bool) -> Launch:
    group = dice.choice(GROUPS[dimensions])
    size = list(group)
    for axis in dice.sample(range(dimensions), dimensions):
        size[axis] *= dice.randint(1, max(1, min(4, 800 // prod(size))))
    offsets = dice.choice([[0], [0], [0, 1, 5, 16, 37]])
    offset = [dice.choice(offsets) for _ in size]
    if far:
        offset[0] = dice.choice([2**31, 2**32, 2**40]) - dice.randint(0, size[0])
    return Launch(size, offset, group if sees_groups or dice.chance(0.5) else None)


class Builder:
    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        self.dimensions = dice.choice([1, 1, 2, 2, 3])
        sees_groups, self.far = dice.chance(0.7), dice.chance(0.06)
        self.launches = [
            choose_launch(dice, self.dimensions, sees_groups, self.far)
            for _ in range(dice.choice([1, 1, 2]))
        ]
        self.items = max(launch.items for launch in self.launches)
        self.groups = [launch.group for launch in self.launches if launch.group and sees_groups]
        self.program = Program(
            dice,
            scalars=[INT, UINT, *dice.sample(SCALARS, dice.randint(1, 5))],
            widths=dice.choice([[1], [1, 1, 1, 4], [1, 1, 1, 2, 3, 4], [1] * 9 + [2, 3, 8, 16]]),
            index_types=dice.choice([["int"], ["uint"], ["size_t"], ["int", "uint", "size_t"]]),
            group_items=max(map(prod, self.groups), default=0),
        )
        self.scope = Scope(self.program, "hash", "item", "items")
        self.arguments = [Argument("result", "output", ULONG, self.items)]
        self.parameters: list[Code] = ["global ulong* result"]
        self.opening: list[Code] = []

    def build(self, name: str) -> Kernel:
        dice, program = self.dice, self.program
        structs = [self.struct() for _ in range(dice.choice([0, 0, 1, 2]))]
        self.ids()
        inputs = self.inputs()
        if self.groups:
            self.group_ids()
            for _ in range(dice.choice([0, 1, 1, 2, 2])):
                self.tile()
        for _ in range(dice.randint(1, 3)):
            self.output()
        self.counters()
        tiles = list(self.scope.tiles)
        helpers = [functions.helper(program, inputs, tiles) for _ in range(dice.choice([0, 1, 3]))]
        finish = code("result[id] = result[id] * 3 + hash;\n")
        body = functions.body(self.scope, dice.randint(6, 36), finish, "return;\n")

        attribute = ""
        if len(self.groups) == 1 and dice.chance(0.15):
            attribute = f"__attribute__((reqd_work_group_size{(*self.groups[0], 1, 1)[:3]}))\n"
        head = joined([PRELUDE, *structs, *program.definitions.values(), *helpers])
        text = f"$\n{attribute}kernel void {name}($) {{\n$$}}\n"
        tree = code(text, head, joined(self.parameters), joined(self.opening), body)
        return Kernel(name, tree, self.arguments, self.launches)

    def struct(self) -> Node:
        program = self.program
        fields = [functions.any_type(program) for _ in range(self.dice.randint(2, 4))]
        small = tuple(field if field.size <= 64 else program.scalar() for field in fields)
        name = program.name("S")
        program.structs.append(Struct(name, small))
        members = " ".join(f"{declarator(field, f'm{n}')};" for n, field in enumerate(small))
        return code(f"typedef struct {{ {members} }} {name};\n", defines=name)

    def parameter(self, declared: str, argument: Argument) -> None:
        self.arguments.append(argument)
        self.parameters.append(code(f",\n    {declared} {argument.name}", defines=argument.name))

    def buffer(self, qualifiers: str, name: str, kind: str, element: Type, count: int) -> None:
        restrict = " restrict" if self.dice.chance(0.3) else ""
        scalar = element.scalar if isinstance(element, Number) else FLOAT
        argument = Argument(name, kind, scalar, -(-element.size * count // scalar.size))
        self.parameter(f"{qualifiers} {element}*{restrict}", argument)

    def term(self, name: str, text: str, most: int, uniform: bool = False) -> None:
        type_ = self.dice.choice(self.program.index_types)
        self.opening.append(code(f"const {type_} {name} = {text};\n", defines=name))
        self.scope = self.scope.plus(terms=[Term(name, most, uniform)])

    def linear(self, position: str, extent: str) -> str:
        """The two name an axis as `#`."""
        text = position.replace("#", str(self.dimensions - 1))
        for axis in reversed(range(self.dimensions - 1)):
            text = f"({text}) * {extent} + {position}".replace("#", str(axis))
        return text

    def ids(self) -> None:
        for name in ("n", "m"):
            type_, number = self.dice.choice([INT, UINT, ULONG]), self.dice.randint(0, 70)
            self.parameter(str(type_), Argument(name, "value", type_, number=number))
            self.scope = self.scope.plus(terms=[Term(name, number, uniform=True)])
        for axis, name in enumerate("xyz"[: self.dimensions]):
            size = max(launch.size[axis] for launch in self.launches)
            self.term(f"size{name}", f"get_global_size({axis})", size, uniform=True)
            if self.far:
                self.term(name, f"get_global_id({axis}) - get_global_offset({axis})", size - 1)
            else:
                last = max(launch.offset[axis] + launch.size[axis] for launch in self.launches) - 1
                self.term(name, f"get_global_id({axis})", last)
        position = "(get_global_id(#) - get_global_offset(#))"
        if not any(any(launch.offset) for launch in self.launches):
            position = "get_global_id(#)"
        self.term("id", self.linear(position, "get_global_size(#)"), self.items - 1)
        raw = [Variable("get_global_id(0)", ULONG), Variable("((uint)n)", UINT, uniform=True)]
        self.scope = self.scope.plus(variables=raw)

    def group_ids(self) -> None:
        most, count = self.program.group_items, self.group_count()
        group = self.linear("get_group_id(#)", "get_num_groups(#)")
        if self.dice.chance(0.15):  # It is uniform, though no analysis is likely to see that.
            place = "((get_global_id(#) - get_global_offset(#)) / get_local_size(#))"
            group = self.linear(place, "get_num_groups(#)")
        self.term("group", group, count - 1, uniform=True)
        sizes = " * ".join(f"get_local_size({axis})" for axis in range(self.dimensions))
        self.term("items", sizes, most, uniform=True)
        for axis, name in enumerate("xyz"[: self.dimensions]):
            last = max(group[axis] for group in self.groups) - 1
            self.term(f"local{name}", f"get_local_id({axis})", last)
        self.term("item", self.linear("get_local_id(#)", "get_local_size(#)"), most - 1)

    def group_count(self) -> int:
        return max(launch.items // prod(launch.group or []) for launch in self.launches)

    def inputs(self) -> list[Variable]:
        program, dice = self.program, self.dice
        elements: list[Type] = [UINT, program.scalar(), program.number(), *program.structs[:1]]
        inputs = []
        for element in dict.fromkeys(elements):
            space, length = "global", INPUT_LENGTH if element.size <= 16 else 1024
            if element.size <= 16 and dice.chance(0.1):
                space, length = "constant", 300
            name = f"{'in' if space == 'global' else 'table'}_{element}"
            self.buffer(f"{space} const", name, "buffer", element, length)
            inputs.append(Variable(name, Array(element, length), uniform=True, space=space))
        self.scope = self.scope.plus(variables=inputs)
        return inputs

    def tile(self) -> None:
        program, dice = self.program, self.dice
        length = round_up(2 * program.group_items, 8) + dice.choice([0, 1])
        element = program.struct_or(UINT, INT, program.scalar(), program.number())
        if element.size * length > LARGEST_TILE_BYTES:
            element = program.scalar()
        name, k, first = program.name("tile"), program.name("k"), program.name("first")
        tile = Tile(name, Array(element, length), "global" if dice.chance(0.2) else "local")
        if tile.space == "global":
            self.buffer("global", f"all_{name}", "buffer", element, length * self.group_count())
            declared = f"global {element}* {name} = all_{name} + group * {length};\n"
        elif dice.chance(0.3):
            self.buffer("local", f"given_{name}", "local", element, length)
            declared = f"local {element}* {name} = given_{name};\n"
        else:
            declared = f"local {declarator(tile.type, name)};\n"
        filler = initialiser(self.scope.plus(terms=[Term(k, length - 1)]), element)
        filled = (
            f"for (int {k} = item; {k} < {length}; {k} += items) {{\n"
            f"{element} {first} = $;\n{name}[{k}] = {first};\n}}\n"
        )
        self.opening.append(code(declared + filled + tile.barrier, filler, defines=name))
        self.scope = self.scope.plus(tiles=[tile])

    def output(self) -> None:
        """A buffer in which each work-item has elements of its own."""
        program, dice, count = self.program, self.dice, self.items
        name, element = program.name("output"), program.number()
        if element.lanes == 3:  # A store may change the padding.
            element = element.scalar
        id_ = f"({dice.choice(program.index_types)})id"
        shift, stride = dice.randint(1, 20), dice.randint(2, 5)
        place, length = dice.choice(
            [
                (id_, count),
                (f"{id_} + {shift}", count + shift),
                (f"{id_} * {stride} + 1", count * stride),
                (f"{count - 1} - {id_}", count),
                (f"({id_} + {shift}) % {count}", count),
                (f"{id_} ^ {shift}", count + 32),
                (f"{id_} * 389 % 1021", 1021),
                (f"{id_} / 256 * 256 + (uchar)({id_} + {256 - shift})", count + 256),
            ]
        )
        own = Variable(f"{name}[{place}]", element, writable=True, space="global")
        if dice.chance(0.3):
            row, length = Array(element, stride + 1), count * (stride + 1)
            own = Variable(f"({name} + {id_} * {row.length})", row, writable=True, space="global")
        self.buffer("global", name, "output", element, length + 16)
        self.scope = self.scope.plus(variables=[own])

    def counters(self) -> None:
        self.parameter("global uint*", Argument("tickets", "output", UINT, 8))
        for _ in range(self.dice.randint(1, 2)):
            name, type_ = self.program.name("counts"), self.dice.choice([UINT, UINT, INT, ULONG])
            length, operation = (
                self.dice.choice([1, 5, 64, 900]),
                self.dice.choice(ATOMIC_OPERATIONS),
            )
            self.parameter(f"global {type_}*", Argument(name, "output", type_, length))
            self.scope = self.scope.plus(counters=[Counters(name, type_, length, operation)])
