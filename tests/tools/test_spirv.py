"""`compile --target vulkan`, judged by Khronos's validator."""

from pathlib import Path

import pytest
from harness import ADD, ROOT, call, crosswarp


def disassemble(source: Path | str, *words: str) -> str:
    crosswarp("compile", source, "--target", "vulkan", "--emit", "spirv", "-o", "k.spv", *words)
    call("spirv-val", "--target-env", "vulkan1.3", "k.spv")
    return str(call("spirv-dis", "k.spv").stdout)


@pytest.mark.parametrize("folder", ["examples", "tests/opencl/cases", "tests/backend/kernels"])
def test_every_module_is_valid(folder: str) -> None:
    sources = [*(ROOT / folder).glob("*.cl"), *(ROOT / folder).glob("subgroups.ll")]
    assert sources
    for source in sources:
        assert "OpEntryPoint GLCompute" in disassemble(source)


def test_each_kernel_is_an_entry_point() -> None:
    Path("k.cl").write_text(ADD + "kernel void other(local int* p) { *p = 1; }")
    assert disassemble("k.cl").count("OpEntryPoint") == 2
    assert '"add"' not in disassemble("k.cl", "--kernel", "other")


def test_structured_control_flow_stays_as_it_is() -> None:
    Path("k.cl").write_text("""
        kernel void k(global int* p, int n) {
          for (int i = 0; i < n; ++i) {
            if (p[i] > 3) atomic_inc(p); else atomic_xor(p + 1, i);
            if (p[2] == i) break;
          }
        }""")
    code = disassemble("k.cl")
    assert code.count("OpLoopMerge") == 1
    assert "OpSwitch" not in code
    assert "OpPhi %bool" not in code
