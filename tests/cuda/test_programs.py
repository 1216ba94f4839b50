"""Runs each case of the self-checking programs on every device."""

import re
from pathlib import Path

import pytest
from harness import CROSSWARP, NVCC, call, devices

HERE = Path(__file__).resolve().parent
DEVICES = devices()
CASES = [
    (source.stem, case)
    for source in sorted((HERE / "programs").glob("*.cu"))
    for case in re.findall(r"^CASE\((\w+)\)", source.read_text(), re.M)
]
OUTPUT = {
    "printing": "thread 0: hello 1099511627776 1.50 x\n",
    "assertion": "thread: [3,0,0] Assertion `threadIdx.x < limit` failed.\n",
}
REFUSED_ON_VULKAN = {"recursion": "recurs"}
WAITS_WITHIN_A_BLOCK = {"pipelines"}
NEEDS_SUBNORMALS = {"roundingModes", "sixteenBitFloats"}
LAVAPIPES = re.findall(r"^(vulkan:\d+) +llvmpipe", call(CROSSWARP, "devices").stdout, re.M)


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")

    def executable(name):
        if not (folder / name).exists():
            call(NVCC, "--extended-lambda", HERE / f"programs/{name}.cu", "-o", folder / name)
        return folder / name

    return executable


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(("program", "case"), CASES)
def test_case(build, program, case, device):
    if device.startswith("vulkan") and case in WAITS_WITHIN_A_BLOCK:
        pytest.skip("Vulkan does not promise that one warp runs while another waits for it")
    if device.startswith("vulkan") and device not in LAVAPIPES and case in NEEDS_SUBNORMALS:
        pytest.skip("Vulkan lets a driver flush subnormal floats")
    if device.startswith("vulkan") and case in REFUSED_ON_VULKAN:
        refusal = call(build(program), case, status=1, CROSSWARP_DEVICE=device).stderr
        assert REFUSED_ON_VULKAN[case] in refusal
        assert f"{program}.cu:" in refusal
        return
    result = call(build(program), case, CROSSWARP_DEVICE=device)
    assert result.stdout.endswith(OUTPUT.get(case, ""))
