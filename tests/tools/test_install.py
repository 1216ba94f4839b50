"""An installed tree, also once it has been moved, and programs built against it with g++."""

import shlex
import shutil
import sys

import pytest
from harness import EXAMPLES, ROOT, TREE, call

LIST_PLATFORMS = """
from ctypes import *
cl, platforms, count = CDLL("libOpenCL.so.1"), (c_void_p * 8)(), c_uint()
cl.clGetPlatformIDs(8, platforms, byref(count))
for platform in platforms[:count.value]:
    name = create_string_buffer(99)
    cl.clGetPlatformInfo(c_void_p(platform), 0x902, c_size_t(99), name, None)
    print(name.value.decode())
"""


def platforms_in(tree):
    vendors = str(tree / "etc/OpenCL/vendors")
    return call(sys.executable, "-c", LIST_PLATFORMS, OCL_ICD_VENDORS=vendors).stdout


@pytest.fixture(scope="module")
def moved_tree(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    call("cmake", "--install", TREE, "--prefix", folder / "first")
    assert platforms_in(folder / "first") == "Crosswarp\n"
    yield (folder / "first").rename(folder / "moved tree")
    shutil.rmtree(folder)


def test_the_build_trees_icd_file():
    assert platforms_in(TREE) == "Crosswarp\n"


def test_exec_offers_only_crosswarp(moved_tree):
    words = ("exec", "--", sys.executable, "-c", LIST_PLATFORMS)
    assert call(moved_tree / "bin/crosswarp", *words).stdout == "Crosswarp\n"


def test_pkg_config():
    path = str(TREE / "lib/pkgconfig")
    flags = call("pkg-config", "--cflags", "--libs", "crosswarp", PKG_CONFIG_PATH=path).stdout
    strict = ("-std=c++20", "-Wall", "-Wextra", "-Wpedantic", "-Werror")
    call("g++", *strict, EXAMPLES / "vector_add.cpp", *shlex.split(flags))
    assert call("./a.out").stdout.split() == ["11", "22", "33"]


def test_find_package(moved_tree):
    prefix = f"-DCMAKE_PREFIX_PATH={moved_tree}"
    call("cmake", "-G", "Ninja", "-S", EXAMPLES, "-B", "out", prefix, CXX="g++")
    call("cmake", "--build", "out")
    assert call("out/vector_add").stdout.split() == ["11", "22", "33"]


def test_the_manual_shows_the_example():
    assert (EXAMPLES / "vector_add.cpp").read_text() in (ROOT / "docs/cpp-api.md").read_text()
