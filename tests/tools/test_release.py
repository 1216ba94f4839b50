"""The Debian package and the tarball, unpacked where they were not made for."""

import shlex
import shutil
import sys

import pytest
from harness import EXAMPLES, ROOT, TREE, call

SAXPY = ("--global", "4", "a=2", "x=f32[4]:iota", "y=f32[4]:iota", "--print", "y")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    call(sys.executable, "-B", ROOT / "scripts/release.py", TREE, folder, "--uncompressed")
    call("dpkg-deb", "--raw-extract", *folder.glob("*.deb"), folder / "deb")
    call("tar", "-C", folder, "-xf", *folder.glob("*.tar"))
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(params=["deb/usr", "crosswarp"])
def tree(request, folder):
    return folder / request.param


@pytest.mark.parametrize("language", ["cl", "cu", "metal", "comp"])
def test_each_language_runs(tree, language):
    words = ("run", EXAMPLES / f"saxpy.{language}", *SAXPY)
    assert call(tree / "bin/crosswarp", *words, CROSSWARP_CACHE_DIR="cache").stdout == "0 3 6 9\n"


def test_pkg_config_stays_inside_the_tree(tree):
    for name in "crosswarp", "crosswarp-halide", "crosswarp-metal":
        flags = call(
            "pkg-config", "--cflags", "--libs", name, PKG_CONFIG_PATH=f"{tree}/lib/pkgconfig"
        )
        paths = [flag[2:] for flag in shlex.split(flags.stdout) if flag[:2] in ("-I", "-L")]
        assert len(paths) == 2 and all(path.startswith(f"{tree}/") for path in paths)


def test_every_notice_has_its_statement(tree):
    documents = tree / "share/doc/crosswarp"
    names = [word for word in (documents / "NOTICE").read_text().split() if "third-party/" in word]
    assert names and all("opyright" in (documents / name).read_text() for name in names)


def test_the_package_registers_opencl_and_nothing_else(folder):
    root = folder / "deb"
    (driver,) = (root / "etc/OpenCL/vendors/crosswarp.icd").read_text().split()
    assert (root / driver.lstrip("/")).is_file()
    assert [path.name for path in (root / "etc").iterdir()] == ["OpenCL"]
    assert not (root / "usr/share/glvnd").exists()
    for place in "bin", "lib", "include":
        names = {path.name for path in (root / "usr" / place).iterdir()} - {"cmake", "pkgconfig"}
        assert names and all(name.removeprefix("lib").startswith("crosswarp") for name in names)


def test_the_package_needs_no_compiler(folder):
    needs = call("dpkg-deb", "--field", *folder.glob("*.deb"), "Depends").stdout
    assert {need.split()[0] for need in needs.split(",")} == {
        *("libc6", "libgcc-s1", "libstdc++6", "libzstd1", "zlib1g"),
        "ocl-icd-libopencl1",
    }


@pytest.mark.parametrize(
    "typed, offered",
    [
        ("c", "compile check"),
        ("--v", "--version"),
        ("run k.cl --s", "--save --suppress --suppressions --sarif"),
        ("exec --device ''", "cpu vulkan cuda"),
        ("compile --emit s", "spirv"),
        ("run ''", ""),
        ("exec -- program --", ""),
    ],
)
def test_completion_in_bash(folder, typed, offered):
    script = f"""
    source "$0/share/bash-completion/completions/crosswarp"
    COMP_WORDS=("$0/bin/crosswarp" {typed})
    COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
    _crosswarp "$COMP_WORDS"
    echo -n "${{COMPREPLY[*]}}"
    """
    assert call("bash", "-c", script, folder / "crosswarp").stdout == offered
