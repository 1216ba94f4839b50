"""`crosswarp check` itself, and the faults that only a host program can have."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from harness import CROSSWARP, ROOT, crosswarp, run

RACY = "kernel void k(global int* out) {\n  *out = get_global_id(0);\n}"
WORDS = ("--global", "8", "--local", "8", "out=i32[1]")
HOST = Path(__file__).with_name("opencl_host.py")


def test_repeats_are_printed_once_and_counted_across_processes():
    Path("k.cl").write_text(RACY)
    once = f"'{CROSSWARP}' run k.cl {' '.join(WORDS)} --repeat 2"
    report = crosswarp("check", "--", "sh", "-fc", f"{once}; {once}", status=3).stderr
    assert report.count("  fix: ") == 2
    assert "28 times  k.cl:2:8: error: data race on out[0]" in report
    assert report.endswith("checked 4 launches and found 1 fault\n")


def test_a_long_launch_reports_before_its_end():
    Path("k.cl").write_text(RACY)
    words = [CROSSWARP, "run", "k.cl", "--check", "--global", str(1 << 31), *WORDS[2:]]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert "[race]" in process.stderr.readline()
            assert process.poll() is None
        finally:
            process.terminate()  # It passes this on to the process that runs the launch.


def test_no_launch_is_no_all_clear():
    assert "no launch was checked" in crosswarp("check", "--", "true", status=1).stderr


def test_a_clean_program_keeps_its_status():
    Path("k.cl").write_text("kernel void k(global int* out) {}")
    script = f"'{CROSSWARP}' run k.cl {' '.join(WORDS)}; exit 7"
    assert "no fault" in crosswarp("check", "--", "sh", "-fc", script, status=7).stderr


def test_the_setting_alone_checks_a_run():
    assert "[race]" in run(RACY, *WORDS, status=3, CROSSWARP_CHECK="1").stderr


@pytest.mark.parametrize(
    ("rule", "status"),
    [
        ("race", 0),
        ("race k", 0),
        ("* k.cl:2", 0),
        ("race *.cl", 0),
        ("race k.cl:3", 3),
        ("deadlock", 3),
        ("rase", 2),
    ],
)
def test_suppressions(rule, status):
    Path("my rules").write_bytes(f"\ufeff{rule} # Intended.\r\n\r\n".encode())
    report = run(RACY, *WORDS, "--check", "--suppressions", "my rules", status=status).stderr
    assert ("suppressed" in report) == (status == 0)


def test_sarif_has_both_accesses():
    Path("a é.cl").write_text(RACY)
    crosswarp("run", "a é.cl", *WORDS, "--check", "--sarif", "out.sarif", status=3)
    (result,) = json.loads(Path("out.sarif").read_text())["runs"][0]["results"]
    assert (result["ruleId"], result["level"], result["occurrenceCount"]) == ("race", "error", 7)
    for (location,) in (result["locations"], result["relatedLocations"]):
        assert location["physicalLocation"] == {
            "artifactLocation": {"uri": "a%20%C3%A9.cl"},
            "region": {"startLine": 2, "startColumn": 8},
        }


@pytest.mark.parametrize(
    ("faulty", "repairs", "kind"),
    [
        ("two_queues", ["with_event", "with_finish", "two_halves"], "missing-synchronisation"),
        ("copy_during_kernel", ["copy_after_kernel"], "missing-synchronisation"),
        ("unordered_wrong_event", ["unordered_event"], "missing-synchronisation"),
        ("unordered_unused_marker", ["unordered_marker"], "missing-synchronisation"),
        ("unordered_narrow_barrier", ["unordered_barrier"], "missing-synchronisation"),
        ("unordered_nothing", ["unordered_finish"], "missing-synchronisation"),
        ("new_buffer", ["filled_buffer"], "uninitialised"),
        ("read_only", ["filled_buffer"], "read-only-write"),
        ("stale_pointer", ["live_pointer"], "use-after-free"),
    ],
)
def test_a_host_programs_fault_is_found_and_its_repairs_pass(faulty, repairs, kind):
    report = crosswarp("check", "--", sys.executable, HOST, faulty, status=3).stderr
    assert f"[{kind}]" in report
    assert "found 1 fault" in report
    if kind != "missing-synchronisation":
        assert " | " in report, "a source that was never a file is quoted too"
    for repair in repairs:
        assert "no fault" in crosswarp("check", "--", sys.executable, HOST, repair).stderr


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("call void @cw.subgroup.barrier(i32 -1)", "", "race"),
        ("@cw.subgroup.barrier(i32 -1)", "@cw.subgroup.barrier(i32 65535)", "wrong-mask"),
    ],
)
def test_sub_group_barriers(old, new, kind):
    source = (ROOT / "tests/backend/kernels/subgroups.ll").read_text()
    words = ["--kernel", "swap_neighbours", "--global", "64", "--local", "64", "data=i32[64]"]
    for text, status in ((source, 0), (source.replace(old, new), 3)):
        Path("k.ll").write_text(text)
        report = crosswarp("run", "k.ll", "--check", *words, status=status).stderr
        assert (f"[{kind}]" in report) == (status == 3)
