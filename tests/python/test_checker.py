"""The pytest plug-in and the checker's exceptions, in processes of their own."""

import sys
from pathlib import Path

from harness import EXAMPLES, call

FAULTY = '''
import os, pickle
import crosswarp, numpy as np, pytest

SOURCE = """__global__ void shift(int* data) {
  data[threadIdx.x] = data[threadIdx.x + 1];
}
__global__ void copy(const int* from, int* to) { to[threadIdx.x] = from[threadIdx.x]; }
"""

@pytest.fixture(scope="module")
def kernel(device):
    assert device.name == "cpu" and "CROSSWARP_CHECK" not in os.environ
    return device.compile(SOURCE, "cuda", name="shift.cu").kernel

@pytest.mark.parametrize("again", [0, 1])
def test_each_time(kernel, again):
    with pytest.raises(crosswarp.CheckError, match=r"2 \\|   data.threadIdx.x. = ") as caught:
        kernel("shift")(np.zeros(5, "i4"), global_size=4)
    (finding,) = pickle.loads(pickle.dumps(caught.value)).findings
    assert (finding.kind, finding.kernel) == ("race", "shift")
    assert (finding.file, finding.line) == ("shift.cu", 2)
    assert finding.source.strip() == "data[threadIdx.x] = data[threadIdx.x + 1];"

def test_bounds_are_those_of_the_view(kernel):
    whole = np.zeros(8, "i4")
    with pytest.raises(crosswarp.CheckError, match="to.3. is outside its 3 elements"):
        kernel("copy")(np.ones(4, "i4"), whole[:3], global_size=4)
    assert whole.tolist() == [1, 1, 1, 0, 0, 0, 0, 0]

def test_only_an_empty_buffer_is_uninitialised(device, kernel):
    out = device.empty(4, "i4")
    kernel("copy")(device.zeros(4, "i4"), out, global_size=4)
    kernel("copy")(out, np.empty(4, "i4"), global_size=4)
    with pytest.raises(crosswarp.CheckError, match="uninitialised"):
        kernel("copy")(device.empty(4, "i4"), out, global_size=4)

def test_fails(kernel):
    kernel("shift")(np.zeros(5, "i4"), global_size=4)
'''

RACY = """
import crosswarp, numpy
{early}
def test_racy(device):
    source = "kernel void k(global int* n) {{ ++*n; }}"
    device.compile(source, "opencl").kernel()(numpy.zeros(1, "i4"), global_size=2)
"""

UNCONCERNED = """
import os, sys, pytest
@pytest.fixture
def device():
    return "mine"
def test_it(device):
    assert device == "mine" and "CROSSWARP_CHECK" not in os.environ
    assert "crosswarp._native" not in sys.modules and "numpy" not in sys.modules
"""


def run_pytest(source, status, **settings):
    Path("test_it.py").write_text(source)
    words = ("-m", "pytest", "-q", "-p", "crosswarp.pytest_plugin", "test_it.py")
    settings = {"CROSSWARP_DEVICE": "", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"} | settings
    return call(sys.executable, *words, status=status, **settings).stdout


def test_findings_are_exceptions():
    said = run_pytest(FAULTY, 1)
    assert "1 failed, 4 passed" in said
    assert "E       crosswarp.CheckError: shift.cu:2:" in said


def test_the_settings_turn_it_off_or_suppress_a_finding():
    run_pytest(RACY.format(early=""), 0, CROSSWARP_CHECK="0", CROSSWARP_DEVICE="cpu")
    run_pytest(RACY.format(early=""), 0, CROSSWARP_SUPPRESS="race k")


def test_there_is_no_false_all_clear_after_an_early_start():
    source = RACY.format(early="crosswarp.Device('cpu')")
    assert "Run pytest with CROSSWARP_CHECK=1" in run_pytest(source, 1)
    assert "data race" in run_pytest(source, 1, CROSSWARP_CHECK="1")


def test_other_projects_are_left_alone():
    run_pytest(UNCONCERNED, 0)


def test_the_example():
    source = (EXAMPLES / "python/test_saxpy.py").read_text()
    Path("examples").symlink_to(EXAMPLES)
    assert "1 passed" in run_pytest(source, 0)
    assert "out-of-bounds" in run_pytest(source.replace("global_size=100", "global_size=101"), 1)
