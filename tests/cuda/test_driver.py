"""crosswarp-nvcc under build systems, its messages, and .cu files on the command line."""

import re
import shutil
from pathlib import Path

import pytest
from harness import CROSSWARP, NVCC, TREE, call

HERE = Path(__file__).resolve().parent
PROJECT_OUTPUT = "1 84 285 100\n"


def test_makefile():
    shutil.copytree(HERE / "projects", "a projèct")
    call(CROSSWARP, "exec", "--", "make", "-C", "a projèct")
    assert call("a projèct/program").stdout == PROJECT_OUTPUT

    objects = sorted(Path("a projèct").glob("*.o"))
    libraries = f"-L{TREE}/lib/crosswarp/cuda/lib64"
    call("g++", "-fopenmp", *objects, libraries, "-lcudadevrt", "-lcudart_static", "-o", "static")
    assert call("./static").stdout == PROJECT_OUTPUT


def test_cmake():
    log = call("cmake", "-GNinja", "-S", HERE / "projects", f"-DCMAKE_CUDA_COMPILER={NVCC}").stdout
    assert Path(re.search("Toolkit: (.*)", log)[1]).is_relative_to(TREE)
    call("ninja")
    assert call("./program").stdout == PROJECT_OUTPUT


@pytest.mark.parametrize(
    "configure",
    [
        [CROSSWARP, "exec", "--", "cmake"],
        ["cmake", f"-DCUDA_TOOLKIT_ROOT_DIR={TREE}/lib/crosswarp/cuda"],
    ],
)
def test_the_old_find_module(configure):
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.10)\nproject(Old CXX)\nfind_package(CUDA REQUIRED)\n"
        "cuda_add_executable(program main.cu)\n"
    )
    Path("main.cu").write_text(
        '__global__ void k() { printf("%d", __CROSSWARP__); }\n'
        "int main() { k<<<1, 2>>>(); return cudaDeviceSynchronize(); }\n"
    )
    call(*configure, "-GNinja", ".")
    call("ninja")
    assert call("./program").stdout == "11"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("__global__ void k() {\n  missing();\n}", "k.cu:2:3: error: use of undeclared"),
        ("__device__ int f();\n__global__ void k() { f(); }", "k.cu:2:23: error: undefined"),
        ("#include <cublas_v2.h>", "Crosswarp does not provide cuBLAS"),
        ("#include <thrust/sort.h>", "Crosswarp does not provide Thrust"),
    ],
)
def test_errors(source, message):
    Path("k.cu").write_text(source)
    assert message in call(NVCC, "-c", "k.cu", status=1).stderr
    assert not Path("k.o").exists()


def test_wrong_usage():
    assert "unknown option '--nope'" in call(NVCC, "--nope", status=1).stderr
    assert "cannot read 'absent.cu'" in call(NVCC, "absent.cu", status=1).stderr


def test_untranslated_ptx_is_refused_by_name():
    Path("k.cu").write_text('__global__ void k() {\n  asm volatile("pmevent 1;");\n}')
    refusal = call(CROSSWARP, "run", "k.cu", "--device", "cpu", "--global", "1", status=1).stderr
    assert "k.cu:2:3: the PTX instruction 'pmevent'" in refusal


def test_run_instantiates_a_template():
    Path("k.cu").write_bytes(
        b"\xef\xbb\xbftemplate <class T, int N> __global__ void f(T* data) {\r\n"
        b"  extern __shared__ float part[];\r\n"
        b"  part[threadIdx.x] = sqrt(data[threadIdx.x] * data[threadIdx.x]);\r\n"
        b"  __syncthreads();\r\n"
        b"  data[threadIdx.x] = part[3 - threadIdx.x] * N;\r\n}\r\n"
    )
    words = ["--kernel", "f<float,4>", "--global", "4", "--local", "4", "--print", "data"]
    result = call(CROSSWARP, "run", "k.cu", *words, "data=f32[4]:iota", "part=local[16]")
    assert result.stdout.split() == ["12", "8", "4", "0"]


def test_global_ids_are_recognised():
    Path("k.cu").write_text(
        "__global__ void k(int* a) { a[threadIdx.x + blockDim.x * blockIdx.x] = 1; }"
    )
    code = call(CROSSWARP, "compile", "k.cu").stdout
    assert "call i64 @cw.global_id" in code
    assert "call i32 @cw.local_id" not in code
