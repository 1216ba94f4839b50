"""What a wheel holds, put together as its build does, and the manual's examples."""

import doctest
import re
import shlex
import shutil
import sys
import tomllib
from pathlib import Path

import crosswarp
import crosswarp.halide
import pytest
from harness import EXAMPLES, ROOT, TREE, call

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    for component in PROJECT["tool"]["scikit-build"]["install"]["components"]:
        call("cmake", "--install", TREE, "--prefix", folder / "staged", "--component", component)
    (folder / "site packages").mkdir()
    (folder / "staged").rename(folder / "site packages/crosswarp")
    yield folder / "site packages"
    shutil.rmtree(folder)


def python(site, *words, **settings):
    return call(sys.executable, *words, PYTHONPATH=str(site), **settings).stdout


def tool(site, name, *words, **settings):
    """As the script that pip writes."""
    module, function = PROJECT["project"]["scripts"][name].split(":")
    return python(site, "-c", f"import {module}; {module}.{function}()", *words, **settings)


def test_it_has_no_link_and_one_core(site):
    files = list(site.rglob("*"))
    assert [file for file in files if file.is_symlink()] == []
    assert [file.name for file in files if file.stat().st_size > 20 << 20] == ["libcrosswarp.so.0"]


def test_the_example_runs_from_it(site):
    assert python(site, EXAMPLES / "python/saxpy.py") == "[0.0, 3.0, 6.0, 9.0]\n"


def test_the_tools(site):
    assert crosswarp.__version__ in tool(site, "crosswarp", "--version")
    assert "release" in tool(site, "crosswarp", "exec", "--", "nvcc", "--version")
    tool(site, "crosswarp-nvcc", EXAMPLES / "saxpy.cu", "-o", "saxpy")
    assert call("./saxpy").stdout == "0 3 6 9\n"


def test_a_program_builds_against_it(site):
    path = python(site, "-m", "crosswarp", "--pkgconfig-dir").strip()
    assert Path(python(site, "-m", "crosswarp", "--cmake-dir").strip()).is_relative_to(site)
    flags = call("pkg-config", "--cflags", "--libs", "crosswarp", PKG_CONFIG_PATH=path).stdout
    call("g++", "-std=c++20", EXAMPLES / "vector_add.cpp", *shlex.split(flags))
    assert call("./a.out").stdout.split() == ["11", "22", "33"]


def test_the_extension_exports_only_its_entry():
    extension = TREE / "python/crosswarp/_native.abi3.so"
    assert call("nm", "-Dj", "--defined-only", extension).stdout.split() == ["PyInit__native"]


@pytest.mark.parametrize("module", [crosswarp, crosswarp.halide])
def test_the_docstrings_example(module):
    (example,) = doctest.DocTestFinder(recurse=False).find(module, globs={})
    failed, attempted = doctest.DocTestRunner().run(example)
    assert (failed, attempted > 0) == (0, True)


def test_the_manual_names_everything_and_shows_the_examples():
    manual = (ROOT / "docs/python.md").read_text()
    assert [name for name in crosswarp.__all__ if not re.search(rf"\b{name}\b", manual)] == []
    for example in (EXAMPLES / "python").glob("*.py"):
        assert example.read_text() in manual


def test_the_pipeline_example():
    assert call(sys.executable, EXAMPLES / "python/blur.py").stdout == "[0, 30, 30, 30, 0]\n"
