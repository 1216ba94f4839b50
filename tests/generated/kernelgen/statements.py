"""Blocks, control flow, and the phases in which a group exchanges data. Every loop is bounded."""

from . import actions
from .datatypes import INT, UINT, ULONG, Array, Number, Type, declarator
from .expressions import condition, index, initialiser, number_in, value
from .scope import Counters, Exit, Scope, Term, Tile, Variable
from .tree import Node, code, joined, unwrapped

MOST_NESTING = 5
MOST_TRIPS = 150
ATOMIC_OPERATIONS = ["add", "add", "sub", "min", "max", "and", "or", "xor"]


def statement(scope: Scope) -> Node:
    program, node = scope.program, None
    program.statements_left -= 1
    may_nest = scope.nesting < MOST_NESTING and program.statements_left > 0
    if may_nest and scope.dice.chance(0.6 - 0.05 * scope.nesting):
        node = scope.dice.produce(COMPOUNDS, scope.but(nesting=scope.nesting + 1))
    node = node or scope.dice.produce(actions.ACTIONS, scope) or actions.assignment(scope)
    return Node([node], [""])


def block(scope: Scope) -> Node:
    count = scope.dice.randint(1, 4 if scope.program.statements_left > 0 else 2)
    return joined([statement(scope) for _ in range(count)])


def declaration(scope: Scope, type_: Type, uniform: bool) -> tuple[Node, Scope]:
    name = scope.program.name("u" if uniform else "v")
    source = scope.uniform(uniform)
    node = code(f"{declarator(type_, name)} = $;\n", initialiser(source, type_), defines=name)
    if isinstance(type_, Array) and isinstance(type_.element, Number) and scope.dice.chance(0.6):
        k = scope.program.name("k")
        filler = value(source.plus(terms=[Term(k, type_.length - 1, True)]), type_.element)
        loop = f"for (int {k} = 0; {k} < {type_.length}; {k}++) {name}[{k}] = $;\n"
        node = code(f"{declarator(type_, name)};\n{loop}", filler, defines=name)
    return node, scope.plus(variables=[Variable(name, type_, uniform, writable=True)])


def governed(scope: Scope) -> tuple[Scope, Scope]:
    """The scopes of a construct's controlling expression and of its body."""
    if scope.dice.chance(0.7 if scope.converged and scope.tiles else 0.35):
        return scope.uniform(), scope
    return scope, scope.but(converged=False)


def leaving_by(scope: Scope, **texts: str) -> Scope:
    """In a uniform construct, work-items may still part by leaving it at different times."""
    converged = scope.converged and scope.dice.chance(0.85 if scope.tiles else 0.6)
    exits = [exit_ for exit_ in scope.exits if f"{exit_.keyword}_" not in texts]
    exits += [Exit(keyword.rstrip("_"), text, converged) for keyword, text in texts.items()]
    return scope.but(exits=tuple(exits), converged=converged)


def branch(scope: Scope) -> Node:
    control, inner = governed(scope)
    test, taken = condition(control), block(inner)
    if scope.dice.chance(0.55):
        return code("if ($) {\n$}\n", test, taken).or_else(taken)
    other = block(inner)
    return code("if ($) {\n$} else {\n$}\n", test, taken, other).or_else(taken, other)


def switch(scope: Scope) -> Node:
    dice = scope.dice
    control, inner = governed(scope)
    inner = leaving_by(inner, break_="break;\n")
    labels = [f"case {number}" for number in dice.sample(range(7), dice.randint(1, 4))]
    if dice.chance(0.6):
        labels.insert(dice.randint(0, len(labels)), "default")
    bodies = [statement(inner) for _ in labels]
    cases = [
        code(f"{label}: {{\n$}}{' break;' if dice.chance(0.7) else ''}\n", body).or_else("")
        for label, body in zip(labels, bodies, strict=True)
    ]
    node = code(f"switch ($ % {dice.randint(3, 7)}) {{\n$}}\n", value(control, UINT), joined(cases))
    return node.or_else(*map(unwrapped, bodies))


def loop(scope: Scope) -> Node | None:
    dice, program = scope.dice, scope.program
    most = dice.choice([2, 3, 4, 5, 8, 19])
    if scope.trips * most > MOST_TRIPS:
        return None
    program.most_trips = max(program.most_trips, scope.trips * most)
    control, inner = governed(scope)
    i, again = program.name("i"), program.name("again")
    type_ = dice.choice([*program.index_types, "int", "uchar"])
    # The bound is evaluated anew for each trip, and the body may change it.
    bound = dice.choice([code(str(most)), code(f"($ % {most + 1})", value(control, UINT))])
    start = code("$", index(control, most)) if dice.chance(0.3) else code("0")
    forms = [
        f"for (; {i} < $B; {i} += {dice.choice([1, 1, 1, 2])}) {{\n$S}}\n",
        f"for (; {i} < $B; {i}++) {{\n$S}}\n",
        f"while ({i} < $B) {{\n{i}++;\n$S}}\n",
        f"do {{\n$S}} while (++{i} < $B);\n",
        f"for (;;) {{\nif ({i} >= $B) break;\n{i}++;\n$S}}\n",
        f"{again}: {{\n$S}}\nif (++{i} < $B) goto {again};\n",
    ]
    form = dice.choice(forms)
    if again not in form:
        inner = leaving_by(inner, break_="break;\n", continue_="continue;\n")
    # Work-items that are in the same trip agree on the counter, but only converged code can tell.
    counter = Term(i, most + 1, uniform=inner.converged)
    body = block(inner.plus(terms=[counter]).but(trips=scope.trips * most))
    holes = (bound, body) if form.index("$B") < form.index("$S") else (body, bound)
    looping = code(form.replace("$B", "$").replace("$S", "$"), *holes).or_else(unwrapped(body))
    after = statement(scope.plus(terms=[counter])) if dice.chance(0.4) else ""
    return code(f"{{\n{type_} {i} = $;\n$$}}\n", start, looping, after)


def skippable(scope: Scope) -> Node:
    label = scope.program.name("out")
    inner = leaving_by(scope, **{label: f"goto {label};\n"})
    return code("{\n$}\n$", block(inner), code(f"{label}:;\n", defines=label))


def nested_variable(scope: Scope) -> Node:
    """A temporary, or an index that is computed once and kept across what follows."""
    if scope.dice.chance(0.5):
        uniform = scope.converged and scope.dice.chance(0.3)
        declared, inner = declaration(scope, scope.program.number(), uniform)
    else:
        name, length = scope.program.name("j"), scope.dice.choice([4, 32, 256, 2048])
        type_ = scope.dice.choice(scope.program.index_types)
        declared = code(f"{type_} {name} = $;\n", index(scope, length), defines=name)
        inner = scope.plus(terms=[Term(name, length - 1)])
    return code("{\n$$}\n", declared, block(inner))


def walking_pointer(scope: Scope) -> Node | None:
    inputs = [v for v in scope.variables if v.text.startswith("in_")]
    if not inputs or scope.trips * 4 > MOST_TRIPS:
        return None
    table = scope.dice.choice(inputs)
    assert isinstance(table.type, Array)
    p, end, step = scope.program.name("p"), scope.program.name("end"), scope.dice.choice([1, 2, 33])
    inner = leaving_by(scope.but(converged=False), break_="break;\n", continue_="continue;\n")
    inner = inner.plus(variables=[Variable(f"(*{p})", table.type.element)] * 8)
    return code(
        f"for (global const {table.type.element} *{p} = {table.text} + ($), "
        f"*{end} = {p} + ($) * {step}; {p} < {end}; {p} += {step}) {{\n$}}\n",
        index(scope, table.type.length - 4 * step),
        index(scope, 5),
        block(inner.but(trips=scope.trips * 4)),
    )


def barrier(scope: Scope) -> Node | None:
    if not (scope.converged and scope.tiles):
        return None
    return code(scope.dice.choice(scope.tiles).barrier)


def phase(scope: Scope) -> tuple[Tile, Scope] | None:
    """A tile, and the scope between two barriers, in which others do not read it."""
    if not (scope.converged and scope.tiles):
        return None
    tile = scope.dice.choice(scope.tiles)
    return tile, scope.but(tiles=tuple(t for t in scope.tiles if t != tile), exits=())


def exchange(scope: Scope) -> Node | None:
    """Each work-item owns one element for a while. It may store what it read just before."""
    if not (begun := phase(scope)):
        return None
    tile, inner = begun
    dice, item, items = scope.dice, scope.item, scope.items
    places = [item, item, f"{items} - 1 - {item}", f"({item} + {dice.randint(1, 9)}) % {items}"]
    places += [f"{item} ^ {dice.randint(1, 7)}", f"2 * {item} + {dice.randint(0, 1)}"]
    own = Variable(
        f"{tile.name}[{dice.choice(places)}]", tile.type.element, False, True, tile.space
    )
    place, type_ = number_in(inner, own)
    carried, read = scope.program.name("c"), number_in(scope, tile.variable)
    inner = inner.plus(variables=[*[Variable(carried, read[1])] * 8, own, own])
    store = code("$ = $;\n", place, value(inner, type_)).or_else("")
    kept = code(f"{read[1]} {carried} = $;\n", read[0], defines=carried)
    more = block(inner) if dice.chance(0.5) else ""
    after = actions.mixed_in(scope, *number_in(scope.but(depth=0), tile.variable))
    return code(f"{{\n${tile.barrier}$${tile.barrier}$}}\n", kept, store, more, after)


def broadcast(scope: Scope) -> Node | None:
    """One work-item owns the whole tile."""
    if not (begun := phase(scope)):
        return None
    tile, inner = begun
    owner = code(f"$ % {scope.items}", value(inner.uniform(), UINT)).or_else("0")
    whole = Variable(tile.name, tile.type, writable=True, space=tile.space)
    inner = inner.plus(variables=[whole] * 4).but(converged=False)
    text = f"{tile.barrier}if ({scope.item} == $) {{\n$}}\n{tile.barrier}"
    return code(text, owner, block(inner))


def tally(scope: Scope) -> Node | None:
    begun = phase(scope)
    if not begun or (element := begun[0].type.element) not in (INT, UINT, ULONG):
        return None
    tile, inner = begun
    assert isinstance(element, Number)
    operation = scope.dice.choice(ATOMIC_OPERATIONS)
    inner = inner.plus(counters=[Counters(tile.name, element, tile.type.length, operation)])
    first = code("$", actions.atomic(inner) or "").or_else("")
    return code(f"{tile.barrier}$${tile.barrier}", first, block(inner))


def reduction(scope: Scope) -> Node | None:
    begun = phase(scope)
    if not begun or not isinstance(element := begun[0].type.element, Number) or scope.trips > 20:
        return None
    tile, item, s = begun[0], scope.item, scope.program.name("s")
    operator = "^=" if element.is_signed and not element.is_float else "+="
    half = 1 << tile.type.length.bit_length() - 2
    return code(
        f"{tile.barrier}for (int {s} = {half}; {s} > 0; {s} >>= 1) {{\n"
        f"if ({item} < {s}) {tile.name}[{item}] {operator} {tile.name}[{item} + {s}];\n"
        f"{tile.barrier}}}\n$",
        actions.mixed_in(scope, code(f"{tile.name}[0]"), element),
    )


COMPOUNDS = {
    branch: 7,
    loop: 6,
    switch: 1.5,
    skippable: 1.2,
    nested_variable: 1.5,
    walking_pointer: 0.4,
    barrier: 2,
    exchange: 5,
    broadcast: 1,
    tally: 2,
    reduction: 0.7,
}
