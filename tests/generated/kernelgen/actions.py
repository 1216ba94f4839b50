"""Statements that hold no others."""

from .datatypes import UINT, Array, Number, Struct
from .expressions import bits_of, condition, index, number_in, part_of, tables, value
from .scope import Scope, Variable
from .tree import Node, code


def mixed_in(scope: Scope, node: Node, type_: Number) -> Node:
    """Makes every lane of a number count towards the function's hash."""
    lanes = [code(f"($).s{lane:x}", node) for lane in range(type_.lanes)]
    steps = [
        code(f"{scope.hash} = {scope.hash} * 31 + $;\n", bits_of(lane, type_.scalar)).or_else("")
        for lane in (lanes if type_.lanes > 1 else [node])
    ]
    return Node([*steps])


def observation(scope: Scope) -> Node:
    type_ = scope.program.scalar()
    return mixed_in(scope, value(scope, type_), type_)


def target(scope: Scope) -> tuple[Variable, Scope]:
    """Something to assign, and the scope of what may be assigned to it."""
    variables = scope.writable()
    variable = scope.dice.choice(variables + variables[-2:])
    return variable, scope.uniform(variable.uniform)


def assignment(scope: Scope) -> Node:
    variable, scope = target(scope)
    place, type_ = number_in(scope, variable)
    if type_.lanes > 1 and scope.dice.chance(0.4):
        lanes = scope.dice.sample(range(type_.lanes), scope.dice.choice([1, 1, 2]))
        place = code("$.s" + "".join(f"{lane:x}" for lane in lanes), place)
        type_ = type_.times(len(lanes))
    wraps = type_.is_float or not type_.is_signed
    operator = scope.dice.choice(["=", "+=" if wraps else "^="])
    return code(f"$ {operator} $;\n", place, value(scope, type_))


def struct_copy(scope: Scope) -> Node | None:
    variable, scope = target(scope)
    goal = variable.type.element if isinstance(variable.type, Array) else variable.type
    if not isinstance(goal, Struct):
        return None
    source, found = part_of(scope, scope.dice.choice(holders(scope, goal)), goal)
    return code("$ = $;\n", part_of(scope, variable, goal)[0], source) if found == goal else None


def holders(scope: Scope, goal: Struct) -> list[Variable]:
    return [
        variable
        for variable in scope.readable()
        if goal == (variable.type.element if isinstance(variable.type, Array) else variable.type)
    ]


def vector_store(scope: Scope) -> Node | None:
    lanes = scope.dice.choice(scope.program.widths)
    own = {variable.text for variable in scope.writable() if not variable.uniform}
    fit = [t for t in tables(scope) if t[0] in own and t[1].lanes == 1 < lanes <= t[2]]
    if not fit:
        return None
    name, element, length = scope.dice.choice(fit)
    stored, at = value(scope, element.times(lanes)), index(scope, length - lanes + 1)
    return code(f"vstore{lanes}($, 0, {name} + ($));\n", stored, at)


def address(scope: Scope, goal: Number | Struct, space: str) -> Node | None:
    """Of something that this work-item may assign any value."""
    variables = [v for v in scope.writable() if v.space == space and not v.uniform]
    for variable in scope.dice.sample(variables, len(variables)):
        place, found = part_of(scope, variable, goal)
        if found == goal:
            return code("&$", place)
    return None


def through_pointer(scope: Scope) -> Node | None:
    """Work-items choose between two addresses."""
    variable, _ = target(scope)
    type_ = number_in(scope, variable)[1]
    one, other = (address(scope, type_, variable.space) for _ in range(2))
    if not (one and other):
        return None
    return code("*($ ? $ : $) = $;\n", condition(scope), one, other, value(scope, type_))


def atomic(scope: Scope) -> Node | None:
    if not scope.counters:
        return None
    counters = scope.dice.choice(scope.counters + scope.counters[-1:])
    cell = code(f"&{counters.name}[$]", index(scope, counters.length))
    operand = value(scope, counters.type)
    prefix = "atom" if counters.type.bits == 64 else "atomic"
    if counters.operation != "add" or counters.type != UINT or scope.dice.chance(0.6):
        return code(f"{prefix}_{counters.operation}($, $);\n", cell, operand)
    seen, before = scope.program.name("seen"), scope.program.name("before")
    retried = code(
        f"for (uint {seen} = 0, {before} = 1; {seen} != {before};) {{\n{before} = {seen};\n"
        f"{seen} = atomic_cmpxchg($, {before}, {before} + $);\n}}\n",
        cell,
        operand,
    )
    return scope.dice.choice(
        [retried, code("atomic_inc($);\n", cell), code("atomic_dec($);\n", cell)]
    )


def ticket(scope: Scope) -> Node | None:
    """Who gets which ticket varies, but not the set of them."""
    # A helper may have a tally in work-group memory, but only the kernel sees the tickets.
    if not any(counters.name.startswith("counts") for counters in scope.counters):
        return None
    # Statements may share a counter, so what is done with a ticket depends only on the counter.
    cell = 2 * scope.dice.randrange(4)
    return code(f"atomic_xor(&tickets[{cell + 1}], atomic_inc(&tickets[{cell}]) * {cell + 35});\n")


def jump(scope: Scope) -> Node | None:
    exits = [exit_ for exit_ in scope.exits if scope.converged or not exit_.converged]
    if not exits:
        return None
    exit_ = scope.dice.choice(exits + 2 * exits[1:])
    if exit_.keyword == "return" and scope.dice.chance(0.5):
        return None
    test = condition(scope.uniform(exit_.converged))
    if exit_.keyword == "return":  # Rarely, or little of the kernel would run.
        test = code("$ && $", test, condition(scope.uniform(exit_.converged)))
    return code("if ($) {\n$}\n", test, exit_.text)


def call(scope: Scope) -> Node | None:
    program = scope.program
    helpers = [
        helper
        for helper in program.helpers
        if (scope.converged or not helper.converged) and helper.trips * scope.trips <= 400
    ]
    if not helpers:
        return None
    helper = scope.dice.choice(helpers + 3 * [helper for helper in helpers if helper.converged])
    if (arguments := helper.arguments(scope)) is None:
        return None
    program.most_trips = max(program.most_trips, helper.trips * scope.trips)
    result = program.name("r")
    called = code(f"{helper.name}({', '.join('$' * len(arguments))})", *arguments)
    used = mixed_in(scope, code(result), helper.result)
    return code(f"{{\n{helper.result} {result} = $;\n$}}\n", called, used)


ACTIONS = {
    assignment: 9,
    observation: 3,
    struct_copy: 1,
    vector_store: 0.7,
    through_pointer: 0.6,
    atomic: 1.2,
    ticket: 0.1,
    jump: 3.5,
    call: 3.5,
}
