"""<metal_stdlib> against NumPy and Python's integers."""

import numpy as np
import pytest
from metal import DEVICES, run

pytestmark = pytest.mark.parametrize("device", DEVICES)


def tabulate(calls, element, inputs, device):
    """Each call on vectors `a`, `b` and `c`, of three components."""
    lines = "".join(f"out[{n} * count + i] = V({call});" for n, call in enumerate(calls))
    source = f"""typedef {element}3 V;
    kernel void k(device const packed_{element}3* in, device packed_{element}3* out,
                  uint i [[thread_position_in_grid]], uint count [[threads_per_grid]]) {{
      const V a = in[i], b = in[count + i], c = in[2 * count + i];
      {lines}
    }}"""
    count = inputs.shape[1]
    arrays = {"in": inputs, "out": np.zeros((len(calls), count), inputs.dtype)}
    out = run(source, "--global", str(count // 3), "--device", device, **arrays)["out"]
    return dict(zip(calls, out, strict=True))


SAME_NAMES = "ceil cos cosh exp exp2 fabs floor log log2 log10 rint sin sinh sqrt tan tanh trunc"
REAL = {f"{name}(a)": lambda a, b, c, f=name: getattr(np, f)(a) for name in SAME_NAMES.split()}
REAL |= {
    f"a{name}(a)": lambda a, b, c, f=name: getattr(np, "arc" + f)(a)
    for name in ("cos", "sin", "tan", "sinh", "tanh")
}
REAL |= {
    "acosh(a + 1)": lambda a, b, c: np.arccosh(a + 1),
    "atan2(b, c)": lambda a, b, c: np.arctan2(b, c),
    "fast::sin(b) + precise::exp10(a)": lambda a, b, c: np.sin(b) + 10**a,
    "sinpi(b) + cospi(c)": lambda a, b, c: np.sin(np.pi * b) + np.cos(np.pi * c),
    "pow(a, b) + powr(a, c)": lambda a, b, c: a**b + a**c,
    "rsqrt(a) + divide(b, a)": lambda a, b, c: a**-0.5 + b / a,
    "fmod(b, a)": lambda a, b, c: np.fmod(b, a),
    "fract(b) + round(c)": lambda a, b, c: b % 1 + np.sign(c) * np.floor(abs(c) + 0.5),
    "fma(a, b, c) + fdim(b, c)": lambda a, b, c: a * b + c + np.maximum(b - c, 0),
    "ldexp(b, int3(3)) + V(ilogb(a))": lambda a, b, c: 8 * b + np.floor(np.log2(a)),
    "median3(a, b, c)": lambda a, b, c: np.median([a, b, c], axis=0),
    "clamp(b, -1, a) + saturate(c)": lambda a, b, c: np.clip(b, -1, a) + np.clip(c, 0, 1),
    "mix(b, c, a)": lambda a, b, c: b + (c - b) * a,
    "step(b, c) + sign(b) + copysign(a, c)": lambda a, b, c: (c >= b) + np.sign(b) + a * np.sign(c),
    "smoothstep(0, 2, b)": lambda a, b, c: (t := np.clip(b / 2, 0, 1)) ** 2 * (3 - 2 * t),
    "signbit(b) || isnan(log(c))": lambda a, b, c: (b < 0) | (c < 0),
}


@pytest.mark.parametrize(("element", "dtype", "bound"), [("float", "f", 1e-3), ("half", "e", 1e-2)])
def test_maths(element, dtype, bound, device):
    random = np.random.default_rng(1)
    inputs = np.array([random.uniform(0.3, 0.9, 96), *random.uniform(-2, 2, (2, 96))], dtype)
    for call, got in tabulate(REAL, element, inputs, device).items():
        np.testing.assert_allclose(got, REAL[call](*inputs.astype("d")), bound, bound, err_msg=call)


@pytest.mark.parametrize(
    ("element", "dtype"), [("char", "i1"), ("ushort", "u2"), ("int", "i4"), ("ulong", "u8")]
)
def test_integers(element, dtype, device):
    limits = np.iinfo(dtype)
    bits, mask = limits.bits, 2**limits.bits - 1

    def saturate(x):
        return min(max(x, limits.min), limits.max)

    def digits(x):
        return f"{x & mask:0{bits}b}"

    functions = {
        "abs(a)": lambda a, b, c: abs(a),
        "absdiff(a, b)": lambda a, b, c: abs(a - b),
        "addsat(a, b)": lambda a, b, c: saturate(a + b),
        "subsat(a, b)": lambda a, b, c: saturate(a - b),
        "hadd(a, b)": lambda a, b, c: (a + b) >> 1,
        "rhadd(a, b)": lambda a, b, c: (a + b + 1) >> 1,
        "madhi(a, b, c)": lambda a, b, c: (a * b >> bits) + c,
        "madsat(a, b, c)": lambda a, b, c: saturate(a * b + c),
        "median3(a, b, c)": lambda a, b, c: sorted([a, b, c])[1],
        "clz(a)": lambda a, b, c: (digits(a) + "1").index("1"),
        "ctz(a)": lambda a, b, c: (digits(a)[::-1] + "1").index("1"),
        "popcount(a)": lambda a, b, c: digits(a).count("1"),
        "reverse_bits(a)": lambda a, b, c: int(digits(a)[::-1], 2),
        "rotate(a, b)": lambda a, b, c: int((digits(a) * 2)[b % bits :][:bits], 2),
        "extract_bits(a, 2, 5)": lambda a, b, c: (a >> 2 & 31) - (a >> 1 & 32) * (limits.min < 0),
        "insert_bits(a, b, 3, 4)": lambda a, b, c: a & ~0x78 | b << 3 & 0x78,
    }
    random = np.random.default_rng(2)
    inputs = random.integers(limits.min, limits.max, (3, 96), dtype, endpoint=True)
    inputs[:, :48] = random.choice(np.array([0, 1, 2, limits.min, limits.max], dtype), (3, 48))
    for call, got in tabulate(functions, element, inputs, device).items():
        wanted = [functions[call](*operands) & mask for operands in inputs.T.tolist()]
        assert [x & mask for x in got.tolist()] == wanted, call


@pytest.mark.parametrize("element", ["float", "half", "bfloat"])
def test_simdgroup_matrices(element, device):
    source = f"""typedef {element} T;
    kernel void k(device const float* in, device float* out, device float* held,
                  uint i [[thread_index_in_threadgroup]]) {{
      threadgroup T tile[16 * 16];
      for (uint at = i; at < 256; at += 32) tile[at] = T(in[at]);
      threadgroup_barrier(mem_flags::mem_threadgroup);
      simdgroup_matrix<T, 8, 8> a, b;
      simdgroup_load(a, tile, 16, ulong2(8, 0));
      simdgroup_load(b, tile, 16, ulong2(1, 8), true);
      simdgroup_float8x8 sum(100.0);
      simdgroup_multiply_accumulate(sum, a, b, sum);
      simdgroup_store(sum, out);
      held[2 * i] = a.thread_elements()[0], held[2 * i + 1] = a.thread_elements()[1];
    }}"""
    tile = np.random.default_rng(3).integers(-9, 9, (16, 16)).astype("f")
    arrays = {"in": tile, "out": np.zeros((8, 8), "f"), "held": np.zeros((2, 2, 4, 2, 2), "f")}
    got = run(source, "--global", "32", "--local", "32", "--device", device, **arrays)
    assert (got["out"] == tile[:8, 8:] @ tile[8:, 1:9].T + 100 * np.eye(8)).all()
    # Lanes hold the four quarters in turn, and within one a row for each two.
    assert (got["held"].transpose(0, 2, 1, 3, 4).reshape(8, 8) == tile[:8, 8:]).all()


def test_textures(device):
    source = """
    constexpr sampler blend(filter::linear, s_address::repeat, t_address::clamp_to_zero);
    kernel void k(texture2d<float> picture, texture2d_array<half> layers, texture3d<uint> volume,
                  texture2d<float, access::write> out, ushort2 at [[thread_position_in_grid]]) {
      constexpr sampler pixels(coord::pixel);
      const float2 corner = float2(at) / float2(picture.get_width(), picture.get_height());
      out.write(float4(picture.sample(blend, corner).g,
                       picture.gather(pixels, float2(at) + 1, 0, component::z).y,
                       layers.read(at, layers.get_array_size() - 1).a,
                       volume.sample(pixels, float3(float2(at), 1.5), int3(1, 0, 0)).r), at);
    }"""
    random = np.random.default_rng(4)
    picture, layers = random.random((4, 8, 4), "f"), random.random((3, 4, 8, 4)).astype("e")
    volume = random.integers(0, 99, (2, 4, 8, 1), "u4")
    arrays = {"picture": picture, "layers": layers, "volume": volume, "out": 0 * picture}
    out = run(source, "--global", "8,4", "--device", device, **arrays)["out"]
    across = np.pad(picture[..., 1] + np.roll(picture[..., 1], 1, 1), ((1, 0), (0, 0)))
    below, right = np.minimum(np.arange(1, 5), 3), np.minimum(np.arange(1, 9), 7)
    wanted = [(across[1:] + across[:-1]) / 4, picture[below][:, right, 2], layers[2, ..., 3]]
    np.testing.assert_allclose(out, np.dstack([*wanted, volume[1][:, right]]), atol=1e-5)
