"""The pipeline language from Python."""

import gc
import inspect
from pathlib import Path

import crosswarp as cw
import crosswarp.halide as hl
import numpy as np
import pytest
from harness import call

x, y, xi, yi = hl.Var("x"), hl.Var("y"), hl.Var("xi"), hl.Var("yi")
PICTURE = np.random.default_rng(1).integers(0, 256, (21, 37), "u1")
GPU = hl.get_host_target().with_feature(hl.TargetFeature.Vulkan)


def values(expression, count=8):
    return np.asarray(hl.lambda_func(x, expression).realize([count]))


def blur(source):
    edged, across, out = hl.BoundaryConditions.repeat_edge(source), hl.Func(), hl.Func("out")
    r = hl.RDom([(-1, 3)])
    across[x, y] = hl.sum(hl.u16(edged[x + r, y]))
    out[x, y] = hl.u8((across[x, y - 1] + across[x, y] + across[x, y + 1]) / 9)
    return across, out


def blurred(picture):
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(picture, 1, "edge"), (3, 3))
    return (windows.sum((2, 3)) // 9).tolist()


def strips(across, out):
    out.split(y, y, yi, 8).parallel(y).vectorize(x, 16)
    across.store_at(out, y).compute_at(out, yi).vectorize(x, 16)


def tiles(across, out):
    out.tile(x, y, xi, yi, 8, 4, hl.TailStrategy.GuardWithIf).fuse(x, y, x).reorder(yi, xi).unroll(
        yi
    )
    across.compute_root().reorder_storage(y, x)


def on_gpu(across, out):
    out.gpu_tile(x, y, xi, yi, 8, 4)
    across.compute_at(out, x).gpu_threads(x, y)
    return GPU


def automatic(_, out):
    out.set_estimates([(0, 1000), (0, 1000)])
    hl.Pipeline(out).apply_autoscheduler(hl.get_host_target(), hl.AutoschedulerParams("Adams2019"))


@pytest.mark.parametrize("schedule", [lambda *_: None, strips, tiles, on_gpu, automatic])
def test_a_schedule_does_not_change_the_result_and_new_input_is_seen(schedule):
    picture = PICTURE.copy()
    across, out = blur(hl.Buffer(picture))
    target = schedule(across, out) or hl.get_host_target()
    assert np.asarray(out.realize([37, 21], target)).tolist() == blurred(picture)
    picture //= 2
    out.realize(hl.Buffer(result := np.zeros_like(picture)), target)
    assert result.tolist() == blurred(picture)


def test_the_loops_are_the_schedules(capfd):
    across, out = blur(hl.Buffer(PICTURE))
    strips(across, out)
    out.print_loop_nest()
    said = capfd.readouterr().out
    assert said.index("parallel") < said.index("yi") < said.index("vectorized")


N = np.arange(8)


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (
            lambda: (x - 3) / 2 + (x - 3) % 3 * 10 - 7 // (x + 1),
            (N - 3) // 2 + (N - 3) % 3 * 10 - 7 // (N + 1),
        ),
        (lambda: hl.u8(x) * 100 + 1, (N * 100 + 1).astype("u1")),
        (lambda: hl.u32(x) + 0xFFFFFFFE, (N + 0xFFFFFFFE).astype("u4")),
        (lambda: (1 << x | 1) ^ (x >> 1) & ~x, (1 << N | 1) ^ (N >> 1) & ~N),
        (lambda: hl.select((x > 2) & ~(x == 4), -x, x < 1, 9, 0), [9, 0, 0, -3, 0, -5, -6, -7]),
        (
            lambda: hl.clamp(x, 2, 5) + hl.min(x, 6, 4) + hl.max(1, x),
            N.clip(2, 5) + N.clip(0, 4) + N.clip(1),
        ),
        (
            lambda: hl.mux(x, [5, 6, x]) + hl.u8_sat(x * 100),
            np.array([5, 6, *N[2:]]) + (N * 100).clip(0, 255),
        ),
        (lambda: hl.f64(x) + 0.1, N + 0.1),
        (lambda: np.float32(3) * x // 2, (3 * N // 2).astype("f4")),
        (lambda: hl.sqrt(x * x) ** 2 + hl.lerp(0.0, 8.0, 0.25), (N * N + 2).astype("f4")),
    ],
)
def test_expressions(make, expected):
    result, expected = values(make()), np.asarray(expected)
    assert result.tolist() == expected.tolist()
    assert result.dtype == ("i4" if expected.dtype == "i8" else expected.dtype)


@pytest.mark.parametrize(
    ("name", "mode"),
    [("repeat_image", "wrap"), ("mirror_image", "symmetric"), ("mirror_interior", "reflect")],
)
def test_boundaries(name, mode):
    row = np.array([3, 1, 4, 5], "i4")
    padded = getattr(hl.BoundaryConditions, name)(hl.Buffer(row))
    assert values(padded[x - 2]).tolist() == np.pad(row, 2, mode).tolist()
    inner = hl.BoundaryConditions.constant_exterior(padded, 9, [(1, 2)])
    assert values(inner[x], 4).tolist() == [9, 1, 4, 9]


def test_updates_and_rfactor():
    picture, counts = hl.Buffer(PICTURE), hl.Func()
    r = hl.RDom(picture)
    r.where(r.x > r.y)
    counts[x] = 0
    counts[hl.i32(picture[r.x, r.y]) / 32] += 1
    counts.update().rfactor(r.y, y).compute_root().update().parallel(y)
    expected = np.bincount(PICTURE[np.triu_indices(21, 1, 37)] // 32)
    assert np.asarray(counts.realize([8])).tolist() == expected.tolist()


def test_plus_equals_defines_only_what_it_is_assigned_to():
    total, r = hl.Func(), hl.RDom([(1, 4)])
    total[x] += x * r
    value = total[x]
    value += 1
    assert values(value, 3).tolist() == [1, 11, 21]
    assert total.num_update_definitions() == 1
    assert hl.evaluate(total[3]) == 30


def test_tuples_and_several_outputs():
    picture, r = hl.Buffer(PICTURE), hl.RDom([(0, 37)])
    best, swapped = hl.Func(), hl.Func()
    best[y] = hl.argmax(picture[r, y])
    swapped[y] = (best[y][1], best[y][0])
    places, most, first, _ = map(np.asarray, hl.Pipeline([best, swapped]).realize([21]))
    assert places.tolist() == PICTURE.argmax(1).tolist()
    assert most.tolist() == first.tolist() == PICTURE.max(1).tolist()


def test_parameters_and_coordinates():
    image, gain, f = (
        hl.ImageParam(hl.Float(32), 1, "image"),
        hl.Param(hl.Int(16), "gain"),
        hl.Func(),
    )
    image.dim(0).set_stride(hl.Expr())
    f[x] = image[x] * gain + image.width()
    image.set(hl.Buffer(np.arange(8, dtype="f4")[::-2]))
    gc.collect()
    out = hl.Buffer(hl.Float(32), [2])
    out.set_min([1])
    for factor in 1, -10:
        gain.set(factor)
        f.realize(out)
        assert [out[1], out[2]] == [5 * factor + 4, 3 * factor + 4]


def test_a_kernel_as_a_stage():
    source = "kernel void turn(global const int* in, int add, global int* out) {"
    source += " out[get_global_id(0)] = in[3 - get_global_id(0)] + add; }"
    ramp, turned = hl.Func(), hl.Func()
    ramp[x] = x * x
    turned.define_kernel("turn.cl", "turn", [(ramp, [4]), 10], hl.Int(32), [4], source=source)
    assert values(turned[x], 4).tolist() == [19, 14, 11, 10]


def test_a_kernel_takes_constants_and_a_function_goes_to_a_file():
    source = """constant int step [[function_constant(0)]];
      kernel void ramp(device int* out, uint i [[thread_position_in_grid]]) {
        out[i] = step * i;
      }"""
    ramp = hl.Func()
    ramp.define_kernel("a.metal", "ramp", [], hl.Int(32), [3], source=source, constants={"step": 4})
    ramp.debug_to_file("ramp.npy")
    assert values(ramp[x], 3).tolist() == np.load("ramp.npy").tolist() == [0, 4, 8]


def test_ahead_of_time():
    add, f = hl.Param(hl.Int(32), "add"), hl.Func()
    f[x] = x + add
    f.compile_to_static_library("ramp", [add], "ramp")
    Path("main.cpp").write_text("""#include "ramp.h"
      int main() {
        int data[3];
        halide_dimension_t shape{0, 3, 1};
        halide_buffer_t out{};
        out.host = (uint8_t*)data, out.type = halide_type_of<int>();
        out.dimensions = 1, out.dim = &shape;
        return ramp(40, &out) + data[2];
      }""")
    runtime = cw.prefix() / "include/crosswarp-halide/HalideRuntime.h"
    call("g++", "-include", runtime, "main.cpp", "ramp.a")
    call("./a.out", status=42)


def test_errors_name_the_line_of_python():
    f = hl.Func("f")
    f[x] = x
    with pytest.raises(cw.CompileError, match="'y'") as caught:
        f.vectorize(y, 4).realize([4])
    assert (caught.value.file, caught.value.line) == (__file__, inspect.currentframe().f_lineno - 1)
    with pytest.raises(hl.HalideError, match=r"test_pipelines.py:\d+: .* holds only \[0, 3\]"):
        values(hl.Buffer(np.zeros(4, "f4"))[x])
    for attempt, kind in [
        (lambda: hl.u8(x) + 256, cw.CompileError),
        (lambda: hl.u32(x) + 2**32, ValueError),
        (lambda: x > 0 and x < 3, TypeError),
        (lambda: x + "1", TypeError),
        (lambda: f.parallel(x + 1), TypeError),
        (lambda: f.realize(np.frombuffer(bytes(16), "i4")), ValueError),
        (lambda: f.realize(np.zeros(4, "f4")), hl.HalideError),
        (lambda: f.realize([2, 2]), hl.HalideError),
        (lambda: hl.Buffer(np.zeros(2, "c8")), TypeError),
        (lambda: hl.Buffer(np.zeros(2))[-1], IndexError),
        (lambda: hl.Param(hl.UInt(8)).set(256), hl.HalideError),
        (lambda: hl.Target("host-abacus"), cw.CompileError),
    ]:
        with pytest.raises(kind):
            attempt()
