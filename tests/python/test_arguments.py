"""What a kernel can be given, and how it refuses the rest."""

import ctypes
import dataclasses
import threading

import crosswarp as cw
import numpy as np
import pytest

SOURCE = """
typedef struct { char tag; float3 position; long id; } Body;

kernel void add(global const float* a, global const float* b, global float* sum) {
  size_t i = get_global_id(0);
  sum[i] = a[i] + b[i];
}
kernel void numbers(global long* out, char c, ulong u, float f, int2 v) {
  out[0] = c; out[1] = u; out[2] = f; out[3] = v.x - v.y;
}
kernel void move(global Body* bodies, Body by) {
  global Body* body = bodies + get_global_id(0);
  body->tag += by.tag; body->position += by.position; body->id += by.id;
}
kernel void swizzle(global float4* v) { v[get_global_id(0)] = v[get_global_id(0)].wzyx; }
kernel void lengths(global float3* v, constant float2* more) { v->x = length(*v) + more[1].y; }
kernel void chain(global int* first, global int* second) {
  first[1] = 7;
  second[1] = second[0] + 1;
}
kernel void place(global int* out, global const int* optional) {
  out[(get_global_id(2) * 2 + get_global_id(1)) * 4 + get_global_id(0)] =
      get_local_size(1) * 100 + get_work_dim() * 10 + (optional != 0);
}
"""


@pytest.fixture(scope="module")
def kernel(device):
    return device.compile(SOURCE, "opencl").kernel


def floats(*shape):
    return np.arange(np.prod(shape), dtype="f4").reshape(shape)


def misaligned(array):
    result = np.zeros(array.nbytes + 1, "u1")[1:].view(array.dtype).reshape(array.shape)
    result[...] = array
    return result


FORMS = {
    "plain": lambda a: a,
    "strided": lambda a: np.repeat(a, 2, axis=1)[:, ::2],
    "reversed": lambda a: a[::-1].copy()[::-1],
    "fortran": np.asfortranarray,
    "swapped": lambda a: a.astype(">f4"),
    "misaligned": misaligned,
    "matrix": lambda a: a.view(type("Subclass", (np.ndarray,), {})),
    "memoryview": memoryview,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_an_array_is_seen_in_c_order_however_it_lies(kernel, form):
    total = form(np.zeros((3, 4), "f4"))
    kernel("add")(form(floats(3, 4)), sum=total, b=floats(12) * 10, global_size=12)
    assert np.asarray(total).tolist() == (floats(3, 4) * 11).tolist()
    kernel("swizzle")(total, global_size=3)
    assert np.asarray(total).tolist() == (floats(3, 4)[:, ::-1] * 11).tolist()


def test_what_is_only_read_may_be_read_only_or_a_list(kernel):
    out = np.zeros(3, "f4")
    constant = np.broadcast_to(np.float32(5), 3)
    kernel("add")(constant, [1, 2, 3.5], out, global_size=3)
    assert out.tolist() == [6, 7, 8.5]
    frozen = np.frombuffer(out.tobytes(), "f4")
    kernel("add")(frozen, frozen, out, global_size=3)
    assert out.tolist() == [12, 14, 17]
    for wrong in constant, frozen:
        with pytest.raises(ValueError, match=r"'sum'.*read-only"):
            kernel("add")(out, out, wrong, global_size=3)
    with pytest.raises(TypeError, match=r"'sum'.*may write to it"):
        kernel("add")(out, out, [0, 0, 0], global_size=3)


def test_overlapping_arrays_are_one_memory_on_every_device(kernel):
    data = np.zeros(6, "i4")
    kernel("chain")(data, data[1:], global_size=1)
    assert data.tolist() == [0, 7, 8, 0, 0, 0]
    kernel("chain")(data[::2], data[1::2], global_size=1)
    assert data.tolist() == [0, 7, 7, 8, 0, 0]
    same = floats(6)
    kernel("add")(same[::2], same[::2], same[::2], global_size=3)
    assert same.tolist() == [0, 1, 4, 3, 8, 5]
    with pytest.raises(ValueError, match="not contiguous, and overlaps 'second'"):
        kernel("chain")(data[::2], data[2:], global_size=1)


def test_numbers_are_converted_only_if_they_fit(kernel):
    out = np.zeros(4, "i8")
    kernel("numbers")(out, -128, 2**64 - 1, 3, np.array([5, 7]), global_size=1)
    assert out.tolist() == [-128, -1, 3, -2]
    kernel("numbers")(out, True, np.int8(4), np.float64(2.5), (np.int64(9), 1), global_size=1)
    assert out.tolist() == [1, 4, 2, 8]


@pytest.mark.parametrize(
    ("change", "kind", "message"),
    [
        ({"c": 128}, ValueError, "'c' of kernel 'numbers' is char: 128 does not fit int8"),
        ({"u": -1}, ValueError, "-1 does not fit uint64"),
        ({"f": 1e39}, ValueError, "does not fit float32"),
        ({"c": 1.0}, TypeError, "1.0 is not an integer"),
        ({"f": "1"}, TypeError, "'1' is not a number"),
        ({"f": None}, TypeError, "None is not a number"),
        ({"v": 1}, TypeError, "takes 2 numbers, not 1"),
        ({"out": np.zeros(4)}, TypeError, "needs an array of int64, not of float64"),
        ({"out": np.zeros(4, object)}, TypeError, "Python objects"),
        ({"out": cw.LocalMemory(4)}, TypeError, "needs an array"),
        ({"w": 1}, TypeError, r"has no argument 'w'\n  numbers\(global long\* out, char c"),
        ({"global_size": -1}, ValueError, "global_size cannot be -1"),
        ({"global_size": (1, 1, 1, 1)}, ValueError, "one to three sizes"),
        ({"global_size": 1.5}, TypeError, "integer"),
        ({"global_size": 3, "local_size": 2}, ValueError, "do not divide the grid"),
    ],
)
def test_a_wrong_argument_is_named(kernel, change, kind, message):
    out = np.zeros(4, "i8")
    with pytest.raises(kind, match=message):
        kernel("numbers")(
            **{"out": out, "c": 1, "u": 1, "f": 1, "v": (1, 0), "global_size": 1} | change
        )
    assert not out.any()


def test_too_few_too_many_and_twice(kernel):
    a = floats(1)
    with pytest.raises(TypeError, match="is not given its argument 'sum'"):
        kernel("add")(a, a, global_size=1)
    with pytest.raises(TypeError, match="takes 3 arguments, not 4"):
        kernel("add")(a, a, a, a, global_size=1)
    with pytest.raises(TypeError, match="is given 'a' twice"):
        kernel("add")(a, a, a=a, global_size=1)


def test_structs(kernel):
    @dataclasses.dataclass
    class Body:
        tag: int
        position: tuple
        id: int

    class CBody(ctypes.Structure):
        _fields_ = (
            ("tag", ctypes.c_int8 * 16),
            ("p", ctypes.c_float * 4),
            ("id", ctypes.c_int64 * 2),
        )

    move = kernel("move")
    dtype = move.dtype("bodies")
    assert (dtype.itemsize, [field[1] for field in dtype.fields.values()]) == (48, [0, 16, 32])
    bodies, one = np.zeros(2, dtype), np.array([(1, (1, 2, 3, 0), 2**40)], dtype)
    forms = [
        {"tag": 1, "position": [1, 2, 3], "id": 2**40},
        (1, (1, 2, 3), 2**40),
        Body(1, (1, 2, 3), 2**40),
        CBody((1,), (1, 2, 3), (2**40,)),
        one[0],
        one.tobytes(),
    ]
    for by in forms:
        move(bodies, by, global_size=2)
    assert bodies["tag"].tolist() == [6, 6]
    assert bodies["position"][1, :3].tolist() == [6, 12, 18]
    assert bodies["id"].tolist() == [6 * 2**40] * 2

    packed = np.zeros(16, [("tag", "i1"), ("position", "f4", 3), ("id", "i8")])
    for arguments, kind, message in [
        ((packed, forms[0]), TypeError, "needs an array of"),
        ((bodies, packed[0]), TypeError, "its layout is"),
        ((bodies, forms[0] | {"mass": 1}), TypeError, "no field 'mass'"),
        ((bodies, forms[0] | {"tag": 999}), ValueError, "in 'tag', 999 does not fit"),
        ((bodies, b"short"), ValueError, "48 bytes, not 5"),
    ]:
        with pytest.raises(kind, match=message):
            move(*arguments, global_size=1)


def test_vectors_must_be_whole_and_padded(kernel):
    vectors = np.array([[3, 4, 0, 99]], "f4")
    kernel("lengths")(vectors, [(0, 0), (0, 10)], global_size=1)
    assert vectors[0, 0] == pytest.approx(15)
    with pytest.raises(ValueError, match="rows of 3"):
        kernel("lengths")(floats(4, 3), None, global_size=1)
    with pytest.raises(ValueError, match="24 bytes, and each element has 16"):
        kernel("swizzle")(floats(6), global_size=1)


def test_grids_and_null(kernel):
    out = np.zeros((3, 2, 4), "i4")
    kernel("place")(out, None, global_size=out.shape[::-1], local_size=(2, 2))
    assert (out == 230).all()
    kernel("place")(out, out[0, 0, :1].copy(), global_size=np.int64(4))
    kernel("place")(out[:0], None, global_size=0)
    assert out[0].tolist() == [[111] * 4, [230] * 4]


def test_a_buffer(device, kernel):
    a, total = device.array(floats(2, 4)), device.zeros((3, 4), "f4")
    assert (total.shape, total.dtype, total.nbytes, total.device) == ((3, 4), "f4", 48, device)
    kernel("add")(a[0], a[-1], total[1], global_size=4)
    total[2:].write(a[:1])
    total[0][1:3].write(9)
    assert total.read().tolist() == [[0, 9, 9, 0], [4, 6, 8, 10], [0, 1, 2, 3]]
    total.write([1, 2, 3, 4])
    assert np.asarray(device.array(total, "f8"))[2].tolist() == [1, 2, 3, 4]
    assert device.zeros(0, "f4").read().shape == (0,)
    for attempt, kind in [
        (lambda: kernel("swizzle")(device.zeros(5, "f4")[1:], global_size=1), ValueError),
        (lambda: kernel("swizzle")(device.zeros(4, "i4"), global_size=1), TypeError),
        (lambda: device.zeros(2, "i4").write(0.5), TypeError),
        (lambda: device.zeros(2, "u1").write([1, 256]), ValueError),
        (lambda: total.write([1, 2]), ValueError),
        (lambda: total[::2], ValueError),
        (lambda: total[3], IndexError),
        (lambda: device.empty(-1, "f4"), ValueError),
        (lambda: device.empty(2**60, "u1"), MemoryError),
    ]:
        with pytest.raises(kind):
            attempt()
    for other in set(cw.devices()) - {device}:
        assert other.array(a).read().tolist() == floats(2, 4).tolist()
        with pytest.raises(ValueError, match=f"it is on {other.name}"):
            kernel("swizzle")(other.array(a), global_size=1)


def test_threads_share_a_kernel(kernel):
    def work(array):
        for _ in range(50):
            kernel("add")(array, [1], array, global_size=1)

    arrays = [np.full(1, start, "f4") for start in range(4)]
    threads = [threading.Thread(target=work, args=(array,)) for array in arrays]
    for step in threading.Thread.start, threading.Thread.join:
        for thread in threads:
            step(thread)
    assert [array[0] for array in arrays] == [50, 51, 52, 53]
