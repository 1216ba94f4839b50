"""Source text as a tree, in which each node lists what may validly take its place."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field


@dataclass(eq=False)
class Node:
    """A node may stand in several places, which then change together."""

    parts: list["Node | str"]
    simpler: list["Node | str"] = field(default_factory=list)
    defines: str = ""
    """A name. The node is dropped once nothing else mentions it."""
    frees_jumps: bool = False
    """It may replace a loop or a switch only while it holds no `break` or `continue`."""

    def __str__(self) -> str:
        return "".join(map(str, self.parts))

    def or_else(self, *simpler: "Node | str") -> "Node":
        self.simpler += simpler
        return self

    def children(self) -> list["Node"]:
        return [part for part in self.parts if isinstance(part, Node)]

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children():
            yield from child.walk()


Code = Node | str


def code(template: str, *holes: Code, defines: str = "") -> Node:
    """Each `$` of the template stands for the next of `holes`."""
    first, *rest = template.split("$")
    pairs = zip(holes, rest, strict=True)
    return Node([first, *(part for pair in pairs for part in pair)], defines=defines)


def joined(items: Iterable[Code], separator: str = "") -> Node:
    return Node([part for item in items for part in (separator, item)][1:])


def unwrapped(body: Code) -> Node:
    return Node([body], frees_jumps=True)


def words(text: Code) -> Counter[str]:
    return Counter(re.findall(r"\w+", str(text)))


def unused_definitions(root: Node) -> list[Node]:
    """Names are unique in a program, so a count of words finds them."""
    everywhere = words(root)
    return [
        node
        for node in root.walk()
        if node.defines and node.parts and everywhere[node.defines] == words(node)[node.defines]
    ]


def render(root: Node) -> str:
    """The indented text, without unused definitions. The tree is left as it was."""
    dropped = []
    while unused := unused_definitions(root):
        for node in unused:
            dropped.append((node, node.parts))
            node.parts = []
    text = str(root)
    for node, parts in reversed(dropped):
        node.parts = parts

    lines, depth = [], 0
    for line in text.splitlines():
        lines.append(("  " * (depth - line.startswith("}")) + line).rstrip())
        depth += line.count("{") - line.count("}")
    return "\n".join(lines) + "\n"
