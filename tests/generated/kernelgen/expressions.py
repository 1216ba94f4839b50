"""Expressions without side effects, whose every bit the specification fixes.

Signed arithmetic is done unsigned, divisions are guarded, and floats meet only operations that are
exact or correctly rounded. Nothing can observe which NaN a NaN is.
"""

from . import indices
from .datatypes import CHAR, INT, SHORT, UINT, ULONG, Array, Number, Struct, Type
from .scope import Scope, Variable
from .tree import Code, Node, code, joined

COMPARISONS = ["<", "<=", ">", ">=", "==", "!="]


def value(scope: Scope, type_: Number) -> Node:
    node = None
    if scope.depth > 0 and scope.dice.chance(0.8):
        table = FLOAT_OPERATIONS if type_.is_float else INTEGER_OPERATIONS
        node = scope.dice.produce(table | OPERATIONS, scope.deeper(), type_)
    if not node and scope.dice.chance(0.3):
        node = scope.dice.produce(LEAVES, scope, type_)
    return Node([node or read(scope, type_)], [f"(({type_})0)", f"(({type_})1)"])


def condition(scope: Scope) -> Node:
    dice, roll = scope.dice, scope.dice.random()
    if roll < 0.15 and scope.depth > 0:
        left, right = condition(scope.deeper()), condition(scope.deeper())
        node = code(f"($ {dice.choice(['&&', '||', '!='])} $)", left, right).or_else(left, right)
    elif roll < 0.4:
        term = scope.term()
        operator = dice.choice([*COMPARISONS, "<", "<", ">="])
        node = code(f"({term.text} {operator} {dice.randint(0, term.most * 2 // 3 + 1)})")
    elif roll < 0.65:
        node = code(f"(($ & {dice.choice([1, 2, 3, 4, 12])}) != 0)", value(scope, UINT))
    else:
        type_ = scope.program.number()
        test = dice.choice(["", "!"]) + (dice.choice(["any", "all"]) if type_.lanes > 1 else "")
        node = code(f"({test}($ {dice.choice(COMPARISONS)} $))", *operands(scope, type_, 2))
    return Node([node], ["0", "1"])


def operands(scope: Scope, type_: Number, count: int) -> list[Node]:
    return [value(scope, type_) for _ in range(count)]


def apply(scope: Scope, type_: Number, template: str) -> Node:
    """Every hole of `template` has the type of the result."""
    holes = operands(scope, type_, template.count("$"))
    return code(f"(({type_})({template}))", *holes).or_else(*holes)


def swizzle(scope: Scope, source: Number, lanes: int) -> str:
    return ".s" + "".join(f"{scope.dice.randrange(source.lanes):x}" for _ in range(lanes))


def convert(scope: Scope, node: Code, source: Number, target: Number) -> Node:
    dice = scope.dice
    if source.lanes == 1 and target.lanes > 1:
        return code(f"(({target})($))", convert(scope, node, source, target.scalar))
    if source.lanes != target.lanes:
        node = code(f"(${swizzle(scope, source, target.lanes)})", node)
        source = source.times(target.lanes)
    if source == target:
        return Node([node])
    if source.is_float and not target.is_float:
        if target.lanes == 1 and dice.chance(0.5):
            return code(f"(({target})(int)fmin(fmax($, ({source})-1e6f), ({source})1e6f))", node)
        return code(f"convert_{target}_sat{dice.choice(['', '_rte', '_rtn'])}($)", node)
    if target.is_float and not source.is_float and source.bits > 16 and dice.chance(0.8):
        narrow = dice.choice([CHAR, SHORT]).times(target.lanes)  # Or most products overflow.
        node = convert(scope, node, source, narrow)
    if not target.is_float and dice.chance(0.1):
        return code(f"convert_{target}_sat($)", node)
    return code(f"(({target})$)" if target.lanes == 1 else f"convert_{target}($)", node)


def bits_of(node: Code, type_: Number) -> Node:
    """A scalar as a ulong."""
    if type_.is_float:
        return code(f"(isnan($) ? 1UL : as_{type_.unsigned}($))", node, node)
    return code("(ulong)$", node)


def index(scope: Scope, length: int) -> Node:
    return indices.index(scope, length, lambda: value(scope.deeper(), UINT))


def part_of(scope: Scope, variable: Variable, goal: Type | None = None) -> tuple[Node, Type]:
    """Picks elements and fields until it reaches a number, or `goal`."""
    node, type_ = code(variable.text), variable.type
    while type_ != goal and not isinstance(type_, Number):
        if isinstance(type_, Array):
            node, type_ = code("$[$]", node, index(scope, type_.length)), type_.element
        else:
            number = scope.dice.randrange(len(type_.fields))
            node, type_ = code(f"$.m{number}", node), type_.fields[number]
    return node, type_


def number_in(scope: Scope, variable: Variable) -> tuple[Node, Number]:
    node, type_ = part_of(scope, variable)
    assert isinstance(type_, Number)
    return node, type_


def initialiser(scope: Scope, type_: Type) -> Node:
    if isinstance(type_, Number):
        return value(scope, type_)
    parts = type_.fields if isinstance(type_, Struct) else [type_.element] * min(type_.length, 3)
    inner = scope.but(depth=0)
    return code("{$}", joined([initialiser(inner, part) for part in parts], ", ")).or_else("{0}")


def literal(scope: Scope, type_: Number) -> Node:
    dice = scope.dice
    if type_.is_float:
        text = f"{dice.randint(-64, 64) / dice.choice([1, 8, 10])}f"
    else:
        top = 1 << type_.bits
        edge = dice.choice([top - 1, top // 2, top // 2 - 1, 1 << dice.randrange(type_.bits)])
        number = dice.choice([dice.randrange(10), dice.randrange(128), dice.randrange(top), edge])
        text = str(number) if number < 128 else f"({type_.scalar}){number:#x}"
    return code(f"(({type_})({text}))")


def read(scope: Scope, type_: Number) -> Node:
    variables = scope.readable()
    alike = [variable for variable in variables if variable.type == type_]
    node, found = number_in(scope, scope.dice.choice(variables + 3 * alike))
    return convert(scope, node, found, type_)


def coordinate(scope: Scope, type_: Number) -> Node:
    return convert(scope, f"((int){scope.term().text})", INT, type_)


def tables(scope: Scope) -> list[tuple[str, Number, int]]:
    return [
        (variable.text, variable.type.element, variable.type.length)
        for variable in scope.readable()
        if isinstance(variable.type, Array) and isinstance(variable.type.element, Number)
    ]


def vector_load(scope: Scope, type_: Number) -> Node | None:
    lanes = scope.dice.choice(scope.program.widths)
    fit = [table for table in tables(scope) if table[1].lanes == 1 < lanes <= table[2]]
    if not fit:
        return None
    name, element, length = scope.dice.choice(fit)
    if scope.dice.chance(0.5):
        node = code(f"vload{lanes}($, {name})", index(scope, length // lanes))
    else:
        node = code(f"vload{lanes}(0, {name} + ($))", index(scope, length - lanes + 1))
    return convert(scope, node, element.times(lanes), type_)


def guarded_load(scope: Scope, type_: Number) -> Node | None:
    """The work-items that do not load hold addresses far outside the array."""
    if not (fit := tables(scope)):
        return None
    name, element, length = scope.dice.choice(fit)
    term, shift = scope.term().text, scope.dice.randint(1, 9)
    wild = f"({term} % 3 == 1 ? {1 << 44}UL : (ulong){term})"
    at = scope.dice.choice([f"((uint){term} - {shift}u)", f"((size_t){term} - {shift})", wild])
    load = convert(scope, f"{name}[{at}]", element, type_)
    return code(f"(({type_})({at} < {length} ? $ : $))", load, value(scope, type_))


def conversion(scope: Scope, type_: Number) -> Node:
    source = scope.program.number()
    return convert(scope, value(scope, source), source, type_)


def choice(scope: Scope, type_: Number) -> Node:
    arms = operands(scope, type_, 2)
    return code(f"(({type_})($ ? $ : $))", condition(scope), *arms).or_else(*arms)


def lanewise_choice(scope: Scope, type_: Number) -> Node | None:
    form = f"select($, $, $ {scope.dice.choice(COMPARISONS)} $)"
    return apply(scope, type_, form) if type_.lanes > 1 else None


def assembled(scope: Scope, type_: Number) -> Node | None:
    if type_.lanes == 1:
        return None
    pieces = [type_.scalar] * type_.lanes
    if type_.lanes > 3:
        pieces = [type_.times(type_.lanes // 2)] * 2
    return code(f"(({type_})($))", joined([value(scope, piece) for piece in pieces], ", "))


def permuted(scope: Scope, type_: Number) -> Node | None:
    if type_.lanes in (1, 3):
        return None
    return code("shuffle($, $)", value(scope, type_), value(scope, type_.unsigned))


def wrapping(scope: Scope, type_: Number) -> Node:
    operator = scope.dice.choice(["+", "+", "-", "*", "<<"])
    holes = operands(scope, type_, 2)
    if type_.lanes > 1:
        cast = f"as_{type_.unsigned}($)"
        return code(f"as_{type_}({cast} {operator} {cast})", *holes).or_else(*holes)
    wide = ULONG if type_.bits == 64 else UINT
    return code(f"(({type_})(({wide})$ {operator} ({wide})$))", *holes).or_else(*holes)


def bitwise(scope: Scope, type_: Number) -> Node:
    return apply(scope, type_, scope.dice.choice(["$ ^ $", "$ ^ $", "$ & $", "$ | ~$", "$ >> $"]))


def division(scope: Scope, type_: Number) -> Node:
    operator, name = scope.dice.choice([("/", "quotient"), ("%", "remainder")])
    if type_.lanes > 1 or scope.dice.chance(0.4):
        return apply(scope, type_, f"$ {operator} ({type_})({scope.dice.randint(2, 100)})")
    name += f"_{type_}"
    unsafe = "b == 0 || b == -1" if type_.is_signed else "b == 0"
    text = f"{type_} {name}({type_} a, {type_} b) {{ return {unsafe} ? a : a {operator} b; }}\n"
    scope.program.definitions.setdefault(name, code(text, defines=name))
    return apply(scope, type_, f"{name}($, $)")


def integer_function(scope: Scope, type_: Number) -> Node:
    binary = ["min", "max", "min", "max", "add_sat", "sub_sat", "hadd", "mul_hi", "rotate"]
    forms = [f"{name}($, $)" for name in binary]
    forms += ["popcount($)", "clz($)", "bitselect($, $, $)", f"as_{type_}(abs_diff($, $))"]
    return apply(scope, type_, scope.dice.choice(forms))


def truth(scope: Scope, type_: Number) -> Node:
    return convert(scope, condition(scope), INT, type_)


def reinterpreted(scope: Scope, type_: Number) -> Node | None:
    lanes = type_.size * 8 // (bits := scope.dice.choice([8, 16, 32, 64]))
    if type_.lanes == 3 or lanes not in scope.program.widths:
        return None
    return code(f"as_{type_}($)", value(scope, Number(bits, lanes=lanes)))


def arithmetic(scope: Scope, type_: Number) -> Node:
    return apply(scope, type_, scope.dice.choice(["$ + $", "$ - $", "$ * $", "$ * $ + $", "-$"]))


def float_function(scope: Scope, type_: Number) -> Node:
    forms = [f"{name}($)" for name in ("fabs", "floor", "ceil", "trunc", "rint")]
    # Either zero is the lesser of the two, and the sum makes it positive.
    forms += ["fmin($, $) + 0.0f", "fmax($, $) + 0.0f", "fma($, $, $)"]
    if type_.bits == 64:  # In single precision these need not be correctly rounded.
        forms += ["$ / $", "$ / $", "sqrt(fabs($))", "sqrt($)"]
    return apply(scope, type_, scope.dice.choice(forms))


LEAVES = {literal: 1.5, coordinate: 1.5, vector_load: 0.5}
OPERATIONS = {
    conversion: 1.5,
    choice: 1.5,
    lanewise_choice: 1,
    assembled: 3,
    permuted: 0.3,
    guarded_load: 0.5,
}
INTEGER_OPERATIONS = {
    wrapping: 6,
    bitwise: 3,
    division: 1.5,
    integer_function: 2,
    truth: 0.4,
    reinterpreted: 0.5,
}
FLOAT_OPERATIONS = {arithmetic: 7, float_function: 3}
