"""Each fault in OpenCL C, and its repair, which the checker must pass in silence."""

import pytest
from harness import run

LOCAL = "barrier(CLK_LOCAL_MEM_FENCE);"
GLOBAL = "barrier(CLK_GLOBAL_MEM_FENCE);"
FENCE = "mem_fence(CLK_GLOBAL_MEM_FENCE);"
SCOPED = "atomic_fetch_add_explicit((global atomic_int*)flag, 1, memory_order_relaxed, {});"
LOCK = "while (atomic_cmpxchg(flag, 0, 1) != 0) {{}} *out += 1; {} atomic_xchg(flag, 0);"
LAST_GROUP = f"""
  out[g] = g; {GLOBAL}
  if (i == 0) {{{{ {{}} tile[0] = atomic_inc(flag) == 3; }}}}
  {LOCAL}
  if (tile[0]) flag[1 + i] = out[i] + out[64 + i] + out[128 + i];
"""

# The body, what makes it faulty, what repairs it, the kind, and a part of the report.
CASES = {
    "local": ("tile[i] = i; {} out[g] = tile[63 - i];", "", LOCAL, "race", "within one group"),
    "write after read": (
        f"tile[i] = i; {LOCAL} out[g] = tile[63 - i]; {{}} tile[i] = 1;",
        *("", LOCAL, "race", "put barrier(CLK_LOCAL_MEM_FENCE)"),
    ),
    "many readers": (
        f"if (i == 0) tile[0] = 1; {LOCAL} out[g] = tile[0]; {{}} if (i == 63) tile[0] = 2;",
        *("", LOCAL, "race", "tile[0]"),
    ),
    "sub-group": (
        "tile[i] = i; {} out[g] = tile[i ^ 1];",
        *("", "sub_group_barrier(CLK_LOCAL_MEM_FENCE);", "race", "sub_group_barrier()"),
    ),
    "half a sub-group": (
        f"if (i < {{}}) sub_group_barrier(CLK_LOCAL_MEM_FENCE); {LOCAL}",
        *(16, 32, "wrong-mask", "lane 16"),
    ),
    "groups": ("if (i == 0) {};", "*out += 1", "atomic_inc(out)", "race", "between two groups"),
    "bytes": ("((global char*)out)[{}] = g;", "g / 2", "g", "race", "out[0]"),
    "plain and atomic": (
        "if (g == 70) out[1] = {}; atomic_inc(flag);",
        *("*flag", "atomic_add(flag, 0)", "race", "updates it atomically"),
    ),
    "no flag": (
        "out[g] = g; {} tile[i] = out[g ^ 1];",
        *(LOCAL, GLOBAL, "race", "orders execution, but not global memory"),
    ),
    "no wait": (
        "tile[i] = i; {} out[g] = tile[i ^ 1];",
        *("mem_fence(CLK_LOCAL_MEM_FENCE);", LOCAL, "race", "a memory barrier alone"),
    ),
    "scope": (SCOPED, "memory_scope_work_group", "memory_scope_device", "race", "too narrow"),
    "lock": (LOCK, "", FENCE, "race", "out[0]"),
    "last group": (LAST_GROUP, "", FENCE, "race", "between two groups"),
    "volatile flag": (
        "volatile global int* v = flag; if (g == 0) {{ *out = 5; {} *v = 1; }}"
        "if (g == 200) {{ while (*v == 0) {{}} out[1] = *out; }}",
        *("", FENCE, "race", "between two groups"),
    ),
    "later group": (
        "if (g == 0) {{ while (atomic_or(flag, 0) == 0) {{}} out[1] = *out; }}"
        "if (g == 200) {{ *out = 5; {} atomic_inc(flag); }}",
        *("", FENCE, "race", "between two groups"),
    ),
    "flag that holds its value": (
        "{} global int* v = flag; int n = g / 64;"
        "if (i == 0 && n > 0) {{ while (v[n] == 0) {{}} out[n] = v[n]; }}"
        "if (i == 0) v[n + 1] = n + 1;",
        *("", "volatile", "race", "flag[1]"),
    ),
    "loop with no volatile": (
        "{} global int* v = flag; if (g == 0) while (*v == 0) {{}} if (g == 200) *v = 1;",
        *("", "volatile", "race", "flag[0]"),
    ),
    "many flags": (
        "if (i < 16) atomic_xchg(flag + g / 64 * 16 + i, 1);"
        "for (int all = 0; g == 0 && !all;) {{"
        "  all = 1; for (int n = 0; n < {}; ++n) all &= atomic_or(flag + n, 0); }}",
        *(65, 64, "deadlock", "keeps reading here"),
    ),
    "endless loop": (
        "for (int n = i; n < 64; {}) out[g] = 1;",
        *("", "++n", "deadlock", "nothing in this loop changes its condition"),
    ),
    "component": (
        "global int4* v = (global int4*)out + g / 4; if (g % 4) tile[i] = v->{}; else v->x = g;",
        *("x", "y", "race", "out[0]"),
    ),
    "same volatile value": (
        "if ({}) *(volatile global int*)out = 1;",
        *("i == 0", "g == 0", "same-value-write", "out[0]"),
    ),
    "same value": ("if ({}) *out = 1;", "i == 0", "g == 0", "same-value-write", "out[0]"),
    "return": (f"if ({{}}) return; {LOCAL}", "i > 9", "g > 63", "barrier-divergence", "returned"),
    "two barriers": (
        f"if ({{}}) {{{{ {LOCAL} }}}} else {{{{ {LOCAL} }}}}",
        *("i % 2", "g / 64 % 2", "barrier-divergence", "waits here instead"),
    ),
    "after": ("out[g + {}] = 1;", 1, 0, "out-of-bounds", "out[256] is outside its 256 elements"),
    "before": ("out[g - {}] = 1;", 1, 0, "out-of-bounds", "out[-1]"),
    "far": ("out[g + {}] = 1;", "(1L << 40)", 0, "out-of-bounds", "out[1099511627776]"),
    "local bounds": ("tile[i + {}] = 1;", 1, 0, "out-of-bounds", "tile[64]"),
    "swapped arrays": (
        "local int other[64], *p = tile, *q = other;"
        "for (int n = 0; n < 2; ++n) {{ p[i + n * {}] = 1; local int* t = p; p = q; q = t; }}",
        *(1, 0, "out-of-bounds", "other[64]"),
    ),
    "unused member": (
        "typedef struct {{ int a, b[3]; }} S; S s = ((global S*)out)[i];"
        "tile[i] = s.{}; if (g == 0) out[5] = 1;",
        *("b[0]", "a", "race", "out[5]"),
    ),
    "private": ("int a[4]; a[i % {}] = g;", 5, 4, "out-of-bounds", "byte 16 of a private"),
    "private constant": ("int a[4], k = {}; a[k] = g;", 4, 3, "out-of-bounds", "private"),
    "constant": ("out[g] = table[i % {}];", 4, 3, "out-of-bounds", "table[3]"),
    "struct copy": (
        "typedef struct {{ int a[8]; }} S; if (g == 0) ((global S*)out)[{}] = *(global S*)flag;",
        *(32, 31, "out-of-bounds", "out[256]"),
    ),
    "misaligned": (
        "out[g] = *(global int*)((global char*)flag + {});",
        *(2, 4, "misaligned", "not aligned to 4 bytes"),
    ),
    "uninitialised": (
        f"if (i < {{}}) tile[i] = i; {LOCAL} out[g] = tile[i];",
        *(60, 64, "uninitialised", "tile[60]"),
    ),
    "deadlock": (
        "while (atomic_cmpxchg(flag, 0, 1) != 0) {{}} {}",
        *("", "atomic_xchg(flag, 0);", "deadlock", "keeps reading here"),
    ),
}


def check(body, status):
    source = f"""constant int table[3] = {{1, 2, 3}};
    kernel void k(global int* out, global int* flag) {{
      local int tile[64];
      int i = get_local_id(0), g = get_global_id(0);
      {body}
    }}"""
    words = ["--check", "--global", "256", "--local", "64", "out=i32[256]", "flag=i32[65]"]
    return run(source, *words, status=status).stderr


@pytest.mark.parametrize("name", CASES)
def test_a_fault_is_found_and_its_repair_passes(name):
    body, faulty, repaired, kind, words = CASES[name]
    report = check(body.format(faulty), status=3)
    assert f"[{kind}]" in report
    assert words in report
    assert check(body.format(repaired), status=0) == (
        "crosswarp: checked 1 launch and found no fault\n"
    )


def test_a_word_remembers_more_than_four_accesses():
    body = f"""local char* bytes = (local char*)tile; bytes[i] = i; {LOCAL}
      out[g] = bytes[i % 4]; {{}} if (i == 63) bytes[3] = 0;"""
    assert "[race]" in check(body.format(""), status=3)
    assert check(body.format(LOCAL), status=0).startswith("crosswarp: checked")


def test_a_long_search_that_watches_a_flag_is_no_deadlock():
    body = """volatile global int* found = flag; int n = 0;
      while (g == 0 && n < 9000000 && !*found) ++n;
      out[g] = n;"""
    assert "no fault" in check(body, status=0)


def test_a_report_names_the_member():
    source = """typedef struct { int id; float4 at; int hits; } Point;
    kernel void k(global Point* points) { points[1].hits++; }"""
    report = run(source, "--check", "--global", "2", "points=i32[24]", status=3).stderr
    assert "data race on points[1].hits:" in report


def test_fences_beyond_the_memory_for_them_give_a_note_and_no_false_alarm():
    source = f"""kernel void k(global int* out, global int* flag) {{
      out[get_global_id(0)] = 1; {FENCE}
      if (atomic_inc(flag) == get_global_size(0) - 1) flag[1] = out[0];
    }}"""
    words = "--global", "524288", "--local", "256", "out=i32[524288]", "flag=i32[2]"
    assert "too many fences" in run(source, "--check", *words).stderr


def test_the_first_guess_of_a_compare_and_swap_may_be_a_plain_read():
    body = """int seen = *out, expected;
      do { expected = seen; seen = atomic_cmpxchg(out, expected, expected + 2); }
      while (seen != expected);"""
    assert "no fault" in check(body, status=0)
