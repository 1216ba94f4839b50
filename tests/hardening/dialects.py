"""One kernel in each language: it stores VALUE, which the text before it must define."""

from pathlib import Path

from harness import crosswarp

KERNELS = {
    "cl": "kernel void k(global int* out) {\n  out[0] = VALUE;\n}\n",
    "cu": "__global__ void k(int* out) {\n  out[0] = VALUE;\n}\n",
    "metal": "kernel void k(device int* out) {\n  out[0] = VALUE;\n}\n",
    "comp": "layout(local_size_x = 1) in; buffer B { int result[]; }; void main() {\n"
    "  result[0] = VALUE;\n}\n",
}


def source_of(dialect, before):
    return ("#version 450\n" if dialect == "comp" else "") + before + KERNELS[dialect]


def run_file(file, *words, **options):
    name = "result" if str(file).endswith(".comp") else "out"
    arguments = ("--global", "1", f"{name}=i32[1]", "--print", name)
    return crosswarp("run", file, *arguments, *words, **options)


def run_after(dialect, before, **options):
    Path(f"k.{dialect}").write_text(source_of(dialect, before))
    return run_file(f"k.{dialect}", **options)
