"""`crosswarp run`: values, output and wrong usage."""

import re
from pathlib import Path

import numpy as np
import pytest
from harness import ADD, ADD_RESULT, ADD_WORDS, crosswarp, devices, pass_through, run

DEVICES = devices()


@pytest.mark.parametrize("device", DEVICES)
def test_prints_only_the_buffer(device):
    result = run(ADD, *ADD_WORDS, "--device", device)
    assert (result.stdout, result.stderr) == (ADD_RESULT, "")


def test_takes_vectors_fields_constants_macros_and_headers():
    Path("my headers").mkdir()
    Path("my headers/args.h").write_text("typedef struct { char a; long b; } Args;")
    source = """
        #include "args.h"
        kernel void other() {}
        kernel void k(global double* out, float3 v, Args args, constant ushort* c) {
          out[0] = v.z; out[1] = args.a; out[2] = args.b; out[3] = *c; out[4] = N;
        }"""
    words = "--kernel k --global 1 -DN=7 out=f64[5] v=1,2,0.25 args.a=-3 args.b=5000000000 c=65535"
    result = run(source, *words.split(), "-I", "my headers", "--print", "out")
    assert [float(word) for word in result.stdout.split()] == [0.25, -3, 5e9, 65535, 7]


def test_reads_a_file_as_editors_write_it():
    Path("café 1.cl").write_bytes(b"\xef\xbb\xbf" + ADD.replace("\n", "\r\n").encode())
    assert crosswarp("run", "café 1.cl", *ADD_WORDS).stdout == ADD_RESULT


@pytest.mark.parametrize(
    ("element", "dtype"), [("half", "f2"), ("float", "f4"), ("double", "f8"), ("long", "i8")]
)
def test_printed_numbers_read_back_exactly(element, dtype):
    values = np.frombuffer(np.random.default_rng(1).bytes(4000), dtype)
    np.save("in.npy", values)
    printed = pass_through(element, "in.npy", "--print", "data").stdout.split()
    np.testing.assert_array_equal(np.array(printed, dtype), values)


def test_random_floats_fill_the_unit_interval_alike_in_each_run():
    first, second = (pass_through("float", "f32[999]:rand", "--print", "data") for _ in range(2))
    values = np.array(first.stdout.split(), float)
    assert first.stdout == second.stdout
    assert 0 <= values.min() < 0.02 and 0.98 < values.max() < 1


def test_repeat_launches_that_often_and_reports_times():
    source = 'kernel void k(global int* n) { printf("%d\\n", ++*n); }'
    result = run(source, "--global", "1", "n=i32[1]", "--repeat", "3", "--print", "n")
    assert result.stdout.split() == ["1", "2", "3", "3"]
    assert re.search(r"min [\d.]+ ms, median [\d.]+ ms", result.stderr)


def test_repeat_names_the_lines_that_did_not_vectorise_well():
    source = """kernel void k(global const int* table, global float* out) {
      float x = out[get_global_id(0)];
      x += table[(int)x & 63];
      out[get_global_id(0)] = sin(x);
    }"""
    words = "--device", "cpu", "--global", "64", "table=i32[64]", "out=f32[64]", "--repeat", "1"
    said = run(source, *words).stderr
    assert re.search(r"^variant: .*\n\d+ lanes$", said, re.MULTILINE)
    assert re.findall(r":(\d+): (a gather|a scatter)", said) == [("3", "a gather")]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("a=i32[4] sum=i32[4]", "missing argument 'amount'"),
        ("a=i32[4] sum=i32[4] amuont=1", "no argument 'amuont'"),
        ("a=i32[4] sum=i32[4] amount=1 amount=2", "'amount' is given twice"),
        ("a=i32[4] sum=i32[4] amount=0.5", "argument 'amount' is int"),
        ("a=i32[4] sum=i32[4] amount=2147483648", "argument 'amount' is int"),
        ("a=i32[4] sum=i32[4] amount=i32[1]", "argument 'amount' is int"),
        ("a=f32[4] sum=i32[4] amount=1", "argument 'a' is int*"),
        ("a=3 sum=i32[4] amount=1", "argument 'a' is int*"),
        ("a=local[16] sum=i32[4] amount=1", "argument 'a' is int*"),
        ("a=i32[4]:zeros sum=i32[4] amount=1", "neither :iota nor :rand"),
        ("a=i32[4] sum=i32[4] amount=1 --print total", "no buffer argument 'total'"),
        ("a=i32[4] sum=i32[4] amount=1 --constant n=1", "no constant 'n'"),
        ("--kernel sub", "no kernel 'sub'"),
    ],
)
def test_a_wrong_argument_is_named_with_the_signature(words, message):
    result = run(ADD, "--global", "4", *words.split(), status=2)
    assert message in result.stderr
    assert re.search(r"add\(.* a, .* sum, int amount\)", result.stderr)
    assert result.stdout == ""


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("a=i32[4]", 2, "--global"),
        ("a=i32[4] --global 0", 2, "--global"),
        ("a=i32[4] --global 1,1,1,1", 2, "--global"),
        ("a=i32[4] --global 4 --device abacus", 2, "'abacus' is not a device"),
        ("a=i32[4] --global 4 --device cpu:9", 1, "no device cpu:9"),
        ("a=i32[4] --global 4 --local 3", 1, "do not divide"),
        ("a=i32[4] --global 65536 --local 65536", 1, "at most"),
        ("a=i32[99999999999999] --global 4", 1, "cannot allocate"),
        ("a=i32[9999999999,9999999999] --global 4", 1, "argument 'a'"),
        ("a=absent.npy --global 4", 1, "absent.npy"),
        ("a=i32[4] --global 4 --save a=absent/a.npy", 1, "no folder 'absent'"),
        ("a=i32[4] --global 4 --save a=a.png", 2, "a PNG holds u8 or u16"),
    ],
)
def test_a_failed_run_says_why_and_leaves_the_output_alone(words, status, message):
    Path("out.npy").write_text("old")
    common = ("sum=i32[4]", "amount=1", "--save", "sum=out.npy")
    assert message in run(ADD, *common, *words.split(), status=status).stderr
    assert Path("out.npy").read_text() == "old"
    assert {file.name for file in Path().iterdir()} == {"k.cl", "out.npy"}


def test_a_syntax_error_shows_its_place_and_its_line():
    errors = run("kernel void k() {\n  int x = ;\n}", "--global", "1", status=1).stderr
    assert errors.startswith("k.cl:2:11: error")
    assert "int x = ;" in errors


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("p[1L << 44] = 1;", "invalid memory access"),
        ("if (get_global_id(0) == 99) __builtin_trap();", "trapped"),
    ],
)
def test_a_faulty_kernel_is_an_error_and_not_a_crash(body, message):
    source = f"kernel void k(global int* p) {{ {body} }}"
    words = ("--device", "cpu", "--global", "4096", "p=i32[1]")
    assert message in run(source, *words, status=1).stderr


@pytest.mark.parametrize("device", DEVICES)
def test_takes_images_and_samplers(device):
    source = """
        kernel void k(image2d_t in, sampler_t how, write_only image1d_array_t out) {
          int x = get_global_id(0);
          write_imagef(out, (int2)(x, 1), read_imagef(in, how, (float2)(x, 1.5f)));
        }
    """
    words = ("in=f32[2,3]:iota", "how=linear,border", "out=f32[2,3]", "--print", "out")
    result = run(source, "--global", "3", "--device", device, *words)
    assert [float(word) for word in result.stdout.split()] == [0, 0, 0, 1.5, 3.5, 4.5]
