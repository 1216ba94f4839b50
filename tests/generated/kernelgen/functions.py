"""The bodies of functions, and the helpers that a kernel calls."""

from . import actions
from .datatypes import UINT, ULONG, Array, Number, Struct, Type
from .expressions import part_of, value
from .scope import Exit, Helper, Program, Scope, Term, Tile, Variable
from .statements import declaration, statement
from .tree import Code, Node, code, joined


def any_type(program: Program) -> Type:
    dice = program.dice
    element: Type = program.number()
    if program.structs and dice.chance(0.3):
        element = dice.choice(program.structs)
    if dice.chance(0.3):
        return Array(element, dice.choice([2, 3, 4, 5, 7, 8, 17] if element.size <= 32 else [2, 3]))
    return element


def summed_up(scope: Scope, node: Node, type_: Type) -> Node:
    """Mixes every part of an object into the hash."""
    if isinstance(type_, Number):
        return actions.mixed_in(scope, node, type_)
    if isinstance(type_, Struct):
        fields = enumerate(type_.fields)
        return joined(summed_up(scope, code(f"$.m{n}", node), field) for n, field in fields)
    k = scope.program.name("k")
    each = summed_up(scope, code(f"$[{k}]", node), type_.element)
    return code(f"for (int {k} = 0; {k} < {type_.length}; {k}++) {{\n$}}\n", each).or_else("")


def body(scope: Scope, statements: int, finish: Node, leave: Code) -> Node:
    """`finish` gives the hash to the caller, and `leave` then returns early.

    Barriers stand in the first part, and only in the second may some work-items return.
    """
    program, dice = scope.program, scope.dice
    parts: list[Code] = [f"ulong {scope.hash} = 0;\n"]
    known = len(scope.variables)
    for number in range(dice.randint(2, 3 + statements // 6)):
        uniform = number > 0 and scope.converged and dice.chance(0.3)
        declared, scope = declaration(scope.but(depth=1), any_type(program), uniform)
        parts.append(declared)
    locals_ = scope.variables[known:]
    scope = scope.plus(variables=[Variable(scope.hash, ULONG), *locals_])
    scope = scope.but(depth=dice.choice([1, 2, 2, 3]))

    first = (
        int(statements * dice.choice([0.6, 0.8, 1] if scope.tiles else [0, 0.5]))
        if scope.converged
        else 0
    )
    for converged, count in ((True, first), (False, statements - first)):
        exit_ = Exit("return", code("$$", finish, leave), converged)
        program.statements_left = count
        while program.statements_left > 0:
            parts.append(statement(scope.but(converged=converged, exits=(exit_,))))
    parts += [code("$", summed_up(scope, code(v.text), v.type)).or_else("") for v in locals_]
    return joined([*parts, finish])


def helper(program: Program, inputs: list[Variable], tiles: list[Tile]) -> Node:
    """It takes a uniform and a varying number, a pointer, an input, and perhaps a tile."""
    dice = program.dice
    name, same, mine, pointer, table, item, items, hash_ = map(
        program.name, ["helper", "a", "a", "p", "table", "item", "items", "h"]
    )
    tile = dice.choice(tiles) if tiles and dice.chance(0.6) else None
    by_value = program.struct_or(program.number(), program.number())
    pointee = program.struct_or(program.scalar())
    has_pointer = dice.chance(0.6)
    source = dice.choice(inputs)
    assert isinstance(source.type, Array)

    parameters = [f"uint {same}", f"{by_value} {mine}"]
    parameters.append(f"{source.space} const {source.type.element}* {table}")
    scope = Scope(program, hash_, item, items, converged=tile is not None).plus(
        variables=[
            Variable(same, UINT, uniform=True),
            Variable(table, source.type, uniform=True, space=source.space),
            Variable(mine, by_value, writable=True),
        ],
        terms=[Term(f"({same} % 8)", 7, True), Term("(get_global_id(0) % 2048)", 2047)],
    )
    if has_pointer:
        parameters.append(f"{pointee}* {pointer}")
        scope = scope.plus(variables=[Variable(f"(*{pointer})", pointee, writable=True)])
    if tile:
        own = Tile(program.name("tile"), tile.type, tile.space)
        parameters += [f"{tile.space} {tile.type.element}* {own.name}", f"int {item}, int {items}"]
        scope = scope.plus(tiles=[own], terms=[Term(item, program.group_items - 1)])

    def arguments(caller: Scope) -> list[Code] | None:
        # A helper gives its own parameters other names, so it finds them by their types.
        found = [
            v.text for v in caller.variables if (v.type, v.space) == (source.type, source.space)
        ]
        given: list[Code | None] = [value(caller.uniform(), UINT), copy_of(caller, by_value)]
        given.append(found[0] if found else None)
        if has_pointer:
            given.append(actions.address(caller, pointee, "private"))
        if tile:
            shared = [t.name for t in caller.tiles if (t.type, t.space) == (tile.type, tile.space)]
            given += [shared[0] if shared else None, caller.item, caller.items]
        return None if None in given else [argument for argument in given if argument]

    result = program.number()
    program.most_trips = 1
    summary = code(f"({result})(({result.scalar})({hash_} % 127))")
    if not result.is_float:
        summary = code(f"({result})(({result.scalar})({hash_} ^ {hash_} >> 32))")
    inner = body(scope, dice.randint(2, 8), code("return $;\n", summary), "")
    program.helpers.append(Helper(name, result, arguments, tile is not None, program.most_trips))
    return code(f"\n{result} {name}({', '.join(parameters)}) {{\n$}}\n", inner, defines=name)


def copy_of(scope: Scope, type_: Number | Struct) -> Node | None:
    if isinstance(type_, Number):
        return value(scope, type_)
    holders = actions.holders(scope, type_)
    return part_of(scope, scope.dice.choice(holders), type_)[0] if holders else None
