"""What users may depend on is what surface.txt lists. Run this file to rewrite the list."""

import re
from pathlib import Path

from harness import NVCC, TREE, call, crosswarp

LIST = Path(__file__).with_name("surface.txt")
LIBRARIES = [
    "libcrosswarp.so",
    "libcrosswarp_halide.so",
    "libcrosswarp_metal.so",
    "libcrosswarp_opencl.so",
    "crosswarp/cuda/lib64/libcrosswarp_cudart.so",
    "crosswarp/gl/libEGL_crosswarp.so",
]


def exports(library):
    """As (nm's letter, mangled name, version)."""
    listing = call("nm", "-D", "--defined-only", TREE / "lib" / library).stdout
    return re.findall(r"^\w+ (\w) (\w+)@*(.*)", listing, re.M)


def offered(*words):
    return crosswarp("__complete", *words).stdout.split()


def surface():
    for library in LIBRARIES:
        for kind, name, version in exports(library):
            # A program that uses a weak symbol has its own copy.
            if kind not in "AVW" and "PRIVATE" not in version:
                yield f"{Path(library).name} {name}"
    for words in [[], *([command] for command in offered(""))]:
        for flag in offered(*words, "-"):
            yield " ".join(
                ["crosswarp", *words, flag, "|".join(offered(*words, flag, "") if words else [])]
            ).strip()
    for flag in call(NVCC, "--help").stdout.rpartition(":\n")[2].split():
        yield f"crosswarp-nvcc {flag}"
    yield from re.findall(r"^  (CROSSWARP_\w+=\S+)", crosswarp("--help").stdout, re.M)


def test_nothing_is_lost_and_nothing_is_added_unawares():
    listed, found = set(LIST.read_text().splitlines()), set(surface())
    assert sorted(listed - found) == [], "these are lost"
    assert sorted(found - listed) == [], f"if these are meant to be public, run {__file__}"


def test_the_core_exports_only_its_own_names():
    """Other drivers load their own LLVM into the process."""
    names = [name for kind, name, _ in exports("libcrosswarp.so") if kind != "A"]
    assert names
    assert [name for name in names if not re.match(r"_Z(T[ISV])?NK?(2cw|9crosswarp)", name)] == []


if __name__ == "__main__":
    LIST.write_text("".join(f"{line}\n" for line in sorted(set(surface()))))
