"""Arrays and pictures in and out, against NumPy and Pillow."""

from pathlib import Path

import numpy as np
import pytest
from harness import pass_through
from PIL import Image

NOISE = np.random.default_rng(1).integers(0, 256, (5, 7, 4), np.uint8)


def reloaded(element, file):
    pass_through(element, file, "--save", "data=out.npy")
    return np.load("out.npy")


@pytest.mark.parametrize(
    ("element", "array"),
    [
        ("uchar", NOISE),
        ("short", NOISE.astype(">i2")),
        ("float4", NOISE.astype("f4")),
        ("double", np.asfortranarray(NOISE.astype("f8"))),
        ("ulong", np.array(2**63, "u8")),
        ("int", np.zeros((0, 3), "i4")),
    ],
)
def test_npy_keeps_its_type_shape_and_values(element, array):
    np.save("tableau é.npy", array)
    result = reloaded(element, "tableau é.npy")
    assert (result.shape, result.dtype) == (array.shape, array.dtype.newbyteorder("<"))
    np.testing.assert_array_equal(result, array)


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA"])
def test_a_png_becomes_rgba_for_uchar4(mode):
    Image.fromarray(NOISE).convert(mode).save("in.png")
    np.testing.assert_array_equal(
        reloaded("uchar4", "in.png"), Image.open("in.png").convert("RGBA")
    )


@pytest.mark.parametrize(
    ("element", "array"),
    [
        ("uchar", NOISE[..., 0]),
        ("uchar", NOISE[..., :3]),
        ("uchar", NOISE),
        ("ushort", NOISE[..., 0].astype("u2") * 255),
    ],
)
def test_a_png_keeps_its_own_channels_for_scalars(element, array):
    Image.fromarray(array).save("in.png")
    pass_through(element, "in.png", "--save", "data=out.png")
    np.testing.assert_array_equal(reloaded(element, "in.png"), array)
    np.testing.assert_array_equal(Image.open("out.png"), array)


@pytest.mark.parametrize(("mode", "progressive"), [("L", False), ("RGB", False), ("RGB", True)])
def test_a_jpeg_is_decoded(mode, progressive):
    Image.fromarray(NOISE).convert(mode).save("in.jpg", progressive=progressive)
    np.testing.assert_allclose(reloaded("uchar", "in.jpg"), Image.open("in.jpg"), atol=2)


@pytest.mark.parametrize("name", ["in.npy", "in.png", "in.jpg"])
def test_a_truncated_file_is_refused(name):
    if name == "in.npy":
        np.save(name, NOISE)
    else:
        Image.fromarray(NOISE[..., :3]).save(name)
    whole = Path(name).read_bytes()
    for length in [0, 3, 9, 40, len(whole) // 2, len(whole) - 20]:
        Path(name).write_bytes(whole[:length])
        assert f"cannot read '{name}'" in pass_through("uchar", name, status=1).stderr


@pytest.mark.parametrize("array", [np.zeros(2, complex), np.zeros(2, "i4,f4"), np.array([None])])
def test_an_npy_of_other_than_plain_numbers_is_refused(array):
    np.save("in.npy", array)
    assert "cannot read 'in.npy'" in pass_through("uchar", "in.npy", status=1).stderr
