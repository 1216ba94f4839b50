"""The other commands, the settings, the disk cache and the trace."""

import json
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import ADD, ADD_RESULT, ADD_WORDS, CROSSWARP, ROOT, call, crosswarp, run

FIRST_RUN = {"parse", "optimise", "specialise", "code generation"}
DISPATCH = {"set arguments", "enqueue", "wait", "execute"}


def spans(file):
    return [e for e in json.loads(Path(file).read_text())["traceEvents"] if e["ph"] == "X"]


def traced_steps(chain, **settings):
    assert run(ADD, *ADD_WORDS, CROSSWARP_TRACE="t.json", **settings).stdout == ADD_RESULT
    return {span["name"] for span in spans("t.json") if span["cat"] == chain}


@pytest.mark.parametrize("command", ["devices", "run", "compile", "exec", "trace"])
def test_each_command_has_help_and_is_in_the_manual(command):
    assert command in crosswarp("--help").stdout
    text = crosswarp(command, "--help").stdout
    assert f"Usage: crosswarp {command}" in text
    manual = (ROOT / "docs/command-line.md").read_text()
    assert [flag for flag in re.findall(r"^  (--\w+)", text, re.M) if flag not in manual] == []


def test_each_setting_is_in_the_manual():
    in_help = set(re.findall(r"CROSSWARP_\w+", crosswarp("--help").stdout))
    assert in_help == set(re.findall(r"CROSSWARP_\w+", (ROOT / "docs/settings.md").read_text()))


@pytest.mark.parametrize(
    "words", ["", "frobnicate", "exec", "trace --", "check", "compile k.cl --emit ptx"]
)
def test_wrong_usage_exits_with_2(words):
    assert crosswarp(*words.split(), status=2).stderr.startswith("crosswarp: ")


@pytest.mark.parametrize(
    ("name", "value"),
    [("CROSSWARP_DEVICE", "abacus"), ("CROSSWARP_CPU", "abacus")],
)
def test_a_wrong_setting_is_named(name, value):
    assert name in crosswarp("devices", status=2, **{name: value}).stderr


def test_a_missing_device_is_explained():
    result = crosswarp(
        "devices",
        CROSSWARP_DEVICE="",
        VK_ICD_FILENAMES="/dev/null",
        VK_DRIVER_FILES="/dev/null",
        CUDA_VISIBLE_DEVICES="",
    )
    assert [line.split()[0] for line in result.stdout.splitlines()] == ["cpu"]
    assert re.search(r"no cuda device: .+\n  It needs .*NVIDIA's driver", result.stderr)
    assert re.search(r"no vulkan device: .+\n  It needs .*mesa-vulkan-drivers", result.stderr)
    assert "hidden" in crosswarp("devices", CROSSWARP_DEVICE="cpu").stderr


def test_the_cpu_honours_the_affinity_mask():
    core = str(min(os.sched_getaffinity(0)))
    listing = call("taskset", "-c", core, CROSSWARP, "devices", CROSSWARP_DEVICE="cpu").stdout
    assert re.fullmatch(r"cpu .*, 1 compute unit, .*\n", listing)


def test_compile_gives_ir_that_runs():
    Path("k.cl").write_text(ADD + "kernel void other() {}")
    assert "@other" in crosswarp("compile", "k.cl").stdout
    crosswarp("compile", "k.cl", "--kernel", "add", "-o", "k.ll")
    assert "@other" not in Path("k.ll").read_text()
    assert crosswarp("run", "k.ll", *ADD_WORDS).stdout == ADD_RESULT
    assert re.search(r"\bretq?\b", crosswarp("compile", "k.cl", "--target", "cpu").stdout)


def test_a_failed_compile_writes_nothing():
    Path("k.cl").write_text("kernel void k( {}")
    crosswarp("compile", "k.cl", "-o", "k.ll", status=1)
    crosswarp("compile", "k.cl", "-o", "./k.cl", status=2)
    assert [file.name for file in Path().iterdir()] == ["k.cl"]


@pytest.mark.parametrize("command", ["exec", "trace"])
def test_the_program_keeps_its_arguments_and_status(command):
    script = 'printf "%s|" "$CROSSWARP_DEVICE" "$@"; exit 7'
    words = ("--device", "cpu", "--", "sh", "-c", script, "sh", "--help", "a b", "--")
    assert crosswarp(command, *words, status=7).stdout == "cpu|--help|a b|--|"
    assert "cannot run './absent'" in crosswarp(command, "--", "./absent", status=1).stderr


def test_the_trace_parts_the_chains_and_a_warm_run_compiles_nothing():
    assert traced_steps("compile", CROSSWARP_CACHE_DIR="cache") >= FIRST_RUN
    warm = traced_steps("compile", CROSSWARP_CACHE_DIR="cache")
    assert warm == {"cache look-up", "cache hit", "load"}
    assert traced_steps("submit") >= DISPATCH


def test_a_damaged_cache_is_rebuilt():
    traced_steps("compile", CROSSWARP_CACHE_DIR="cache")
    for entry in Path("cache/entries").iterdir():
        entry.write_bytes(entry.read_bytes()[:-30] + bytes(30))
    assert traced_steps("compile", CROSSWARP_CACHE_DIR="cache") >= FIRST_RUN
    assert not traced_steps("compile", CROSSWARP_CACHE_DIR="cache") & FIRST_RUN


def test_processes_fill_one_cache_at_once():
    Path("k.cl").write_text(ADD)

    def start(_):
        return crosswarp("run", "k.cl", *ADD_WORDS, CROSSWARP_CACHE_DIR="cache").stdout

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(start, range(6))) == [ADD_RESULT] * 6


def test_trace_covers_every_process_and_names_the_cause():
    Path("k.cl").write_text(ADD)
    twice = "import subprocess, sys; subprocess.run(sys.argv[1:]); subprocess.run(sys.argv[1:])"
    words = ("-o", "t.json", "--", sys.executable, "-c", twice, CROSSWARP, "run", "k.cl")
    result = crosswarp("trace", *words, *ADD_WORDS, CROSSWARP_CACHE_DIR="cache")
    assert result.stdout == ADD_RESULT * 2
    assert len({span["pid"] for span in spans("t.json")}) == 2
    assert re.search(r"^  parse +1 ", result.stderr, re.M)
    assert re.search(r"in 2 processes, the largest part was", result.stderr)
    shares = re.findall(r"^(?:compile|submit|outside).* ([\d.]+)%$", result.stderr, re.M)
    assert sum(map(float, shares)) == pytest.approx(100, abs=0.3)


def test_trace_says_when_crosswarp_was_not_used():
    assert "neither compiled nor submitted" in crosswarp("trace", "--", "true").stderr


def test_dump_writes_the_ir_even_when_the_cache_is_warm():
    run(ADD, *ADD_WORDS)
    run(ADD, *ADD_WORDS, CROSSWARP_DUMP="dump")
    assert any("define" in file.read_text() for file in Path("dump").rglob("*.ll"))
