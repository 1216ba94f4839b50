"""Each fault in a Metal kernel, and its repair. test_host.py has those of the API."""

import pytest
from harness import crosswarp
from metal import write

GROUP = "threadgroup_barrier(mem_flags::mem_threadgroup);"
DEVICE = "threadgroup_barrier(mem_flags::mem_device);"
FENCE = "atomic_thread_fence(mem_flags::mem_device, memory_order_seq_cst);"
LOCK = "while (atomic_exchange_explicit(flag, 1, memory_order_relaxed)) {{}}"
UNLOCK = "atomic_store_explicit(flag, 0, memory_order_relaxed);"

# The body, what makes it faulty, what repairs it, the kind, and a part of the report.
CASES = {
    "threadgroup": ("tile[i] = i; {} out[g] = tile[63 - i];", "", GROUP, "race", GROUP[:-1]),
    "simdgroup": (
        "tile[i] = i; {} out[g] = tile[i ^ 1];",
        *("", "simdgroup_barrier(mem_flags::mem_threadgroup);", "race", "simdgroup_barrier"),
    ),
    "groups": (
        "if (i == 0) {};",
        *("*out += 1", "atomic_fetch_add_explicit(flag, 1, memory_order_relaxed)"),
        *("race", "between two threadgroups"),
    ),
    "no flag": (
        "tile[i] = i; {} out[g] = tile[63 - i];",
        *("threadgroup_barrier(mem_flags::mem_none);", GROUP, "race", "orders execution, but not"),
    ),
    "wrong flag": ("out[g] = g; {} tile[i] = out[g ^ 32];", GROUP, DEVICE, "race", "mem_device"),
    "no wait": ("out[g] = g; {} tile[i] = out[g ^ 32];", FENCE, DEVICE, "race", "barrier alone"),
    "lock": (f"if (i == 0) {{{{ {LOCK} *out += 1; {{}} {UNLOCK} }}}}", "", FENCE, "race", "out[0]"),
    "scope": (
        f"if (i == 0) {{{{ {LOCK} *out += 1; {FENCE[:-2]}, thread_scope_{{}}); {UNLOCK} }}}}",
        *("threadgroup", "device", "race", "out[0]"),
    ),
    "component": ("((device int2*)out)[g / 2]{} = g;", ".x", "[g % 2]", "race", "out[0]"),
    "same value": ("out[{}] = 1;", "0", "g", "same-value-write", "out[0]"),
    "divergence": ("if ({}) " + GROUP, "i < 16", "g < 64", "barrier-divergence", "threadgroup"),
    "matrix in part of a SIMD-group": (
        "simdgroup_float8x8 m(1); if ({}) simdgroup_multiply(m, m, m);"
        f"{GROUP} out[g] = m.thread_elements()[0];",
        *("i < 16", "i < 32", "wrong-mask", "lane 16"),
    ),
    "device bounds": ("out[g + {}] = g;", "1", "0", "out-of-bounds", "out[128]"),
    "threadgroup bounds": ("tile[i + {}] = i;", "1", "0", "out-of-bounds", "tile[64]"),
    "thread bounds": ("int own[4] = {{}}; out[g] = own[i % {}];", "5", "4", "out-of-bounds", "[4]"),
    "misaligned": (
        "if (g == 0) *(device {}*)(out + 1) = 1;",
        *("float4", "packed_float4", "misaligned", "16 bytes"),
    ),
    "uninitialised": ("{} out[g] = tile[i];", "", "tile[i] = 0;", "uninitialised", "tile[0]"),
    "deadlock": (f"if (i == 0) {{{{ {LOCK} {{}} }}}}", "", UNLOCK, "deadlock", "waits for"),
}


def check(body, status):
    source = f"""kernel void k(device int* out, device atomic_int* flag,
      uint i [[thread_index_in_threadgroup]], uint g [[thread_position_in_grid]]) {{
      threadgroup int tile[64];
      {body}
    }}"""
    words = ["--check", "--global", "128", "--local", "64", "out=i32[128]", "flag=i32[1]"]
    return crosswarp("run", write(source), *words, status=status).stderr


@pytest.mark.parametrize("name", CASES)
def test_a_fault_is_found_and_its_repair_passes(name):
    body, faulty, repaired, kind, words = CASES[name]
    report = check(body.format(faulty), status=3)
    assert f"[{kind}]" in report
    assert "k.metal:6:" in report
    assert words in report
    assert "no fault" in check(body.format(repaired), status=0)
