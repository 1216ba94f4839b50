"""The compiler's process, from any host: nothing that it does harms the host, or the reverse."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from dialects import KERNELS, run_after
from harness import ADD, ADD_RESULT, ADD_WORDS, TREE, call, run
from unruly_host import ENDLESS, helpers_of, until

HOST = (sys.executable, "-B", Path(__file__).with_name("unruly_host.py"))
CORE = "libcrosswarp.so.0"
DRIVER = "libcrosswarp_opencl.so"


@pytest.fixture(autouse=True)
def _driver(monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", str(TREE / "lib" / DRIVER))


def start(*words):
    host = subprocess.Popen(
        [*HOST, *words], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )
    assert host.stdout.readline() == "ready\n"
    return host


@pytest.mark.parametrize(
    "habit",
    [
        "waits_for_its_children",
        "ignores_children",
        "reaps_children",
        "is_interrupted",
        "interrupts_its_group",
        "closes_its_files",
        "closes_standard_files",
        "closes_a_pipe",
        "changes_folder",
        "limits_file_size",
        "forks",
        "forks_and_uses_every_core",
        "forks_during_a_build",
        "loses_an_idle_compiler",
        "unloads",
    ],
)
def test_a_host_that(habit):
    assert call(*HOST, habit).stderr == ""


def test_one_process_serves_every_step_and_a_warm_run_starts_none():
    assert call(*HOST, "plain").stdout == "1\n"
    assert call(*HOST, "plain").stdout == "0\n"


@pytest.mark.parametrize("dialect", KERNELS)
def test_no_language_or_device_needs_a_process_when_warm(dialect, device):
    for is_cold in True, False:
        run_after(dialect, "#define VALUE 1\n", CROSSWARP_TRACE="t.json", CROSSWARP_DEVICE=device)
        assert Path("t.json").read_text().count("start compiler") == is_cold


def test_the_cap_can_be_turned_off():
    assert call(*HOST, "plain", CROSSWARP_COMPILE_CAP="off").stdout == "0\n"


@pytest.mark.parametrize("value", ["soon", "0", "1,2,3", "-1"])
def test_a_wrong_cap_is_named(value):
    failed = run(ADD, *ADD_WORDS, status=2, CROSSWARP_COMPILE_CAP=value)
    assert f"CROSSWARP_COMPILE_CAP is '{value}'" in failed.stderr


def test_the_trace_shows_the_compilers_steps_as_the_hosts(device):
    run(ADD, *ADD_WORDS, CROSSWARP_TRACE="trace.json", CROSSWARP_DEVICE=device)
    spans = [e for e in json.loads(Path("trace.json").read_text())["traceEvents"] if "dur" in e]
    assert {"start compiler", "parse", "specialise"} <= {span["name"] for span in spans}
    assert len({span["pid"] for span in spans}) == 1


@pytest.mark.parametrize(
    ("name", "cause"),
    [("SIGSEGV", "crashed with SIGSEGV"), ("SIGABRT", "crashed"), ("SIGKILL", "was killed")],
)
def test_a_compiler_that_dies_fails_only_its_build(name, cause):
    assert cause in call(*HOST, "loses_its_compiler", name).stdout


@pytest.mark.parametrize(
    ("source", "cap", "cause"),
    [
        ('#include "endless.h"', "1", "more than 1 s of processor time"),
        ("#define D(x) x x\n" + "D(" * 40 + ";" + ")" * 40, ",200", "more than 200 MiB of memory"),
        ("constant int x = " + "!" * 4_000_000 + "0;", "", "nested too deeply"),
    ],
    ids=["time", "memory", "stack"],
)
def test_a_runaway_fails_only_its_build(source, cap, cause):
    Path("endless.h").write_text(ENDLESS)
    Path("k.cl").write_text(source)
    assert cause in call(*HOST, "builds_a_runaway", "k.cl", CROSSWARP_COMPILE_CAP=cap).stdout


@pytest.mark.parametrize("state", ["idle", "busy"])
def test_a_killed_host_leaves_no_compiler_even_if_its_child_lives(state):
    with start("waits_to_be_killed", state) as host:
        assert helpers_of(host.pid)
        host.kill()
        until(lambda: not helpers_of(host.pid))


@pytest.fixture()
def moved(monkeypatch):
    """A copy of the libraries that nobody may execute, named by a relative path."""
    folder = Path("moved é/lib")
    folder.mkdir(parents=True)
    for name in CORE, DRIVER:
        shutil.copyfile(TREE / "lib" / name, folder / name)
    monkeypatch.setenv("OCL_ICD_VENDORS", f"./{folder / DRIVER}")
    yield folder
    shutil.rmtree(folder)


def test_a_moved_library_is_found_after_a_change_of_folder(moved):
    call(*HOST, "changes_folder")


def test_a_library_that_is_replaced_while_it_is_loaded_says_so(moved):
    notes = call("readelf", "-n", moved / CORE).stdout
    build = bytes.fromhex(notes.split("Build ID: ")[1].split()[0])
    with start("waits_and_goes_on") as host:
        Path("other").write_bytes((moved / CORE).read_bytes().replace(build, build[::-1], 1))
        Path("other").replace(moved / CORE)
        assert "replaced on disk" in host.communicate()[0]


def test_sixteen_processes_fill_one_cache():
    hosts = [subprocess.Popen([*HOST, "plain"], stdout=subprocess.DEVNULL) for _ in range(16)]
    assert [host.wait() for host in hosts] == [0] * 16
    assert call(*HOST, "plain").stdout == "0\n"


def test_a_cache_that_others_can_write_is_not_used_and_the_user_is_told():
    run(ADD, *ADD_WORDS)
    Path("cache").chmod(0o777)
    ran = run(ADD, *ADD_WORDS, CROSSWARP_TRACE="trace.json")
    assert (ran.stdout, ran.stderr.count("other users can write")) == (ADD_RESULT, 1)
    assert "cache hit" not in Path("trace.json").read_text()
