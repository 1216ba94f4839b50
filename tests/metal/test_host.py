"""metal-cpp programs, built with g++ and pkg-config."""

import re
import shlex

import pytest
from harness import TREE, call, crosswarp
from metal import DEVICES, HERE

EXAMPLES = HERE.parents[1] / "examples/metal"
HOST = HERE / "programs/host.cpp"
FAULTS = {
    "untracked": ("missing-synchronisation", "waitForFence()"),
    "heap": ("missing-synchronisation", "an untracked resource"),
    "concurrent": ("missing-synchronisation", "memoryBarrier"),
    "queues": ("missing-synchronisation", "encodeWait()"),
    "freed": ("use-after-free", "program_source:"),
}
CASES = re.findall(r"^CASE\((\w+)\)", HOST.read_text(), re.M)


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")
    query = ("pkg-config", "--cflags", "--libs", "crosswarp-metal")
    flags = shlex.split(call(*query, PKG_CONFIG_PATH=TREE / "lib/pkgconfig").stdout)

    def executable(source):
        if not (folder / source.stem).exists():
            strict = ("-std=c++17", "-Wall", "-Wextra", "-Werror")
            call("g++", *strict, source, *flags, "-o", folder / source.stem)
        return folder / source.stem

    return executable


@pytest.mark.parametrize("device", DEVICES)
def test_the_examples(build, device):
    result = call(build(EXAMPLES / "add_vectors.cpp"), CROSSWARP_DEVICE=device)
    assert re.fullmatch(rf"Crosswarp {device} .*: the sums add up to 500000000000\n", result.stdout)
    blur = build(EXAMPLES / "blur.cpp")
    crosswarp("compile", EXAMPLES / "blur.metal", "-o", blur.with_name("default.metallib"))
    rows = call(blur, CROSSWARP_DEVICE=device).stdout.splitlines()
    assert rows == ["0 10 20 10 0", "0 20 40 20 0", "0 10 20 10 0"]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("case", [case for case in CASES if case not in FAULTS])
def test_case(build, case, device):
    complaints = call(build(HOST), case, CROSSWARP_DEVICE=device).stderr
    assert ("crosswarp: Metal: " in complaints) == (case == "errors")


@pytest.mark.parametrize(
    "case", ["blitsAndIndirectDispatch", "eventsAndHandlers", "argumentBuffers"]
)
def test_the_checker_is_silent(build, case):
    assert "no fault" in crosswarp("check", "--", build(HOST), case).stderr


@pytest.mark.parametrize("case", FAULTS)
def test_a_fault_is_found_and_its_repair_passes(build, case):
    kind, words = FAULTS[case]
    report = crosswarp("check", "--", build(HOST), case, "faulty", status=3).stderr
    assert f"[{kind}]" in report
    assert words in report
    assert "no fault" in crosswarp("check", "--", build(HOST), case, "repaired").stderr
