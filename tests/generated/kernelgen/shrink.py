"""Makes a failing kernel smaller. Every step keeps it valid, so it needs no other judge."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace

from .case import Case, Launch
from .kernel import Kernel
from .tree import Node, words


def smaller_launches(launches: list[Launch]) -> Iterator[list[Launch]]:
    """Ids only fall, and groups keep their size, so indices stay in range."""
    if len(launches) > 1:
        yield from ([launch] for launch in launches)
        return
    (launch,) = launches
    if any(launch.offset):
        yield [replace(launch, offset=[0] * len(launch.offset))]
    for axis, least in enumerate(launch.group or [(size + 1) // 2 for size in launch.size]):
        if least < launch.size[axis]:
            yield [replace(launch, size=[*launch.size[:axis], least, *launch.size[axis + 1 :]])]


def shrink(kernel: Kernel, fails: Callable[[Case], bool]) -> Iterator[Case]:
    """Yields ever smaller cases that fail. Changes the kernel's tree."""
    best, before = kernel.case(), None
    while best != before:
        before = best
        for launches in smaller_launches(kernel.launches):
            if fails(case := replace(best, launches=launches)):
                kernel, best = replace(kernel, launches=launches), case
                yield best
                break
        # Statements go first: each takes many expressions with it.
        for statements_only in (True, False):
            queue = deque([kernel.tree])
            while queue:
                node = queue.popleft()
                if statements_only and "\n" not in str(node):
                    continue
                if smaller := simplify(kernel, node, best, fails):
                    best = smaller
                    yield best
                queue += node.children()


def simplify(kernel: Kernel, node: Node, best: Case, fails: Callable[[Case], bool]) -> Case | None:
    parts = node.parts
    for simpler in node.simpler:
        if isinstance(simpler, Node) and simpler.frees_jumps:
            used = words(simpler)
            if used["break"] or used["continue"]:
                continue
        node.parts = [simpler]
        case = kernel.case()
        if len(case.source) < len(best.source) and fails(case):
            node.simpler = []
            return case
    node.parts = parts
    return None
