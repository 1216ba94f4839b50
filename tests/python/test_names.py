"""What users may depend on is what names.txt lists. Run this file to rewrite the list."""

import inspect
from pathlib import Path

import conftest  # noqa: F401, which finds the package
import crosswarp
import crosswarp.halide

LIST = Path(__file__).with_name("names.txt")


def describe(name, value):
    is_ours = getattr(value, "__module__", "").startswith("crosswarp")
    if not (is_ours and inspect.isfunction(value)):
        return name
    return f"{name}({' '.join(p for p in inspect.signature(value).parameters if p != 'self')})"


def surface():
    for module in crosswarp, crosswarp.halide, crosswarp.halide.BoundaryConditions:
        for name in module.__all__:
            value = getattr(module, name)
            yield describe(f"{module.__name__}.{name}", value)
            for owner in value.__mro__ if inspect.isclass(value) else ():
                members = vars(owner) | inspect.get_annotations(owner)
                for member in members if owner.__module__.startswith("crosswarp") else ():
                    if member == "__call__" or not member.startswith("_"):
                        yield describe(f"{module.__name__}.{name}.{member}", members[member])


def test_nothing_is_lost_and_nothing_is_added_unawares():
    listed, found = set(LIST.read_text().splitlines()), set(surface())
    assert sorted(listed - found) == [], "these are lost"
    assert sorted(found - listed) == [], f"if these are meant to be public, run {__file__}"


if __name__ == "__main__":
    LIST.write_text("".join(f"{line}\n" for line in sorted(set(surface()))))
