"""Halide's apps: where each generator is, and what its pipeline is given."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

WIDTH, HEIGHT = 1536, 2560
Array = Any


@cache
def picture(
    channels: int, dtype: Any, white: float, width: int = WIDTH, height: int = HEIGHT
) -> Array:
    """Smooth shapes, edges and noise, with x varying fastest."""
    y, x = np.mgrid[0:height, 0:width].astype(np.float32)
    noise = np.random.default_rng(1).random((max(channels, 1), height, width), dtype=np.float32)
    edges = (x // 97 + y // 61) % 2
    planes = [
        0.35 + 0.2 * np.sin(x / (40 + 9 * c)) * np.cos(y / 53) + 0.3 * edges + 0.1 * noise[c]
        for c in range(len(noise))
    ]
    image = (np.stack(planes) * white).astype(dtype)
    return image if channels else image[0]


def tensor(*shape: int) -> Array:
    return np.random.default_rng(shape).random(shape, dtype=np.float32) - np.float32(0.5)


def colour_matrix(gain: float) -> Array:
    return np.array(
        [[gain, -0.3, -0.2, -40], [-0.3, 1.5, 0.2, -30], [-0.1, -0.8, 4 - gain, -25]], np.float32
    )


@dataclass(frozen=True)
class App:
    inputs: Callable[[], list[Any]]  # Arrays, ints and floats.
    dtype: Any
    shape: tuple[int, ...]
    corner: int = 0  # The output's least x and y.
    prefix: str = ""  # Of the generator's name.
    estimates: str = ""  # C++, if the generator lacks them: Halide's autoschedulers need some.


COLOUR = (3, HEIGHT, WIDTH)
APPS = {
    "blur": App(
        lambda: [picture(0, np.uint16, 4095, 2568, 1922)],
        np.uint16,
        (1920, 2560),
        prefix="halide_",
        estimates="input.set_estimates({{0, 2568}, {0, 1922}});"
        "blur_y.set_estimates({{0, 2560}, {0, 1920}});",
    ),
    "bilateral_grid": App(lambda: [picture(0, np.float32, 1), 0.1], np.float32, COLOUR[1:]),
    "camera_pipe": App(
        lambda: [
            picture(0, np.uint16, 700, 2592, 1968),
            colour_matrix(1.7),
            colour_matrix(2.3),
            *(3700.0, 2.0, 50.0, 1.0, 25, 1023),
        ],
        np.uint8,
        (3, 1920, 2560),
    ),
    # Adams2019's schedule reads further out than the corner detector itself.
    "harris": App(
        lambda: [picture(3, np.float32, 1, WIDTH + 32, HEIGHT + 32)], np.float32, COLOUR[1:], 16
    ),
    "hist": App(lambda: [picture(3, np.uint8, 255)], np.uint8, COLOUR),
    "iir_blur": App(lambda: [picture(3, np.float32, 1), 0.5], np.float32, COLOUR),
    "local_laplacian": App(
        lambda: [picture(3, np.uint16, 65535), 8, 1 / 7, 1.0], np.uint16, COLOUR
    ),
    "max_filter": App(lambda: [picture(3, np.float32, 1)], np.float32, COLOUR),
    "nl_means": App(lambda: [picture(3, np.float32, 1), 7, 7, 0.12], np.float32, COLOUR),
    "unsharp": App(lambda: [picture(3, np.float32, 1)], np.float32, COLOUR),
}
TEN = list(APPS)
APPS |= {
    "bgu": App(
        lambda: [
            0.125,
            16,
            *[picture(3, np.float32, white, 192, 320) for white in (1, 0.8)],
            picture(3, np.float32, 1),
        ],
        np.float32,
        COLOUR,
    ),
    "conv_layer": App(
        lambda: [tensor(5, 82, 102, 128), tensor(128, 3, 3, 128), tensor(128)],
        np.float32,
        (5, 80, 100, 128),
    ),
    "depthwise_separable_conv": App(
        lambda: [tensor(4, 112, 112, 32), tensor(3, 3, 32, 1), tensor(32, 16), tensor(16)],
        np.float32,
        (4, 112, 112, 16),
    ),
    "interpolate": App(lambda: [picture(4, np.float32, 1)], np.float32, COLOUR),
    "lens_blur": App(
        lambda: [*[picture(3, np.uint8, white, 192, 320) for white in (255, 250)], 32, 13, 0.5, 32],
        np.float32,
        (3, 320, 192),
    ),
    "stencil_chain": App(lambda: [picture(0, np.uint16, 65535)], np.uint16, COLOUR[1:]),
}
