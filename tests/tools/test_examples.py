"""The examples, run as their opening comments and the manual say."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from harness import EXAMPLES, NVCC, ROOT, call, crosswarp, devices
from PIL import Image


def run_example(name, *words):
    """Runs the command in the example's opening comment, in a copy of the examples' folder."""
    Path("examples").mkdir()
    for file in [EXAMPLES / name, EXAMPLES / "mandelbrot.png"]:
        Path("examples", file.name).write_bytes(file.read_bytes())
    text = (EXAMPLES / name).read_text().replace("\\\n//", "")
    return crosswarp(*shlex.split(re.search(r"//   crosswarp (.*)", text)[1]), *words)


def test_the_edges_example_is_a_sobel_filter():
    run_example("edges.cl")
    picture = np.array(Image.open(EXAMPLES / "mandelbrot.png"), float)[..., :3]
    padded = np.pad(picture, [(1, 1), (1, 1), (0, 0)], "edge")
    across, down = padded[:, 2:] - padded[:, :-2], padded[2:] - padded[:-2]
    strength = np.hypot(
        across[:-2] + 2 * across[1:-1] + across[2:], down[:, :-2] + 2 * down[:, 1:-1] + down[:, 2:]
    )
    edges = np.array(Image.open("edges.png"))
    np.testing.assert_allclose(edges[..., :3], np.minimum(strength, 255), atol=1.001)
    assert (edges[..., 3] == 255).all()
    assert abs(edges - np.array(Image.open(ROOT / "docs/edges.png"), int)).max() <= 1


def test_the_mandelbrot_example_draws_the_committed_picture():
    run_example("mandelbrot.cl")
    drawn = np.array(Image.open("examples/mandelbrot.png"), int)
    # Rounding differs between devices, and decides when points near the boundary escape.
    assert (abs(drawn - np.array(Image.open(EXAMPLES / "mandelbrot.png"))) > 1).mean() < 0.01
    assert list(drawn[160, 300]) == [0, 0, 0, 255] != list(drawn[0, 0])


def test_the_sum_example():
    assert int(run_example("sum.cl").stdout) == sum(range(4096))


@pytest.mark.parametrize("device", devices())
@pytest.mark.parametrize("language", ["cl", "cu", "metal", "comp"])
def test_saxpy_in_each_language(language, device):
    assert run_example(f"saxpy.{language}", "--device", device).stdout == "0 3 6 9\n"


@pytest.mark.parametrize("flags", [[], ["-nostdlibinc"]], ids=["as usual", "with no system header"])
def test_saxpy_as_a_cuda_program(flags):
    call(NVCC, *flags, "-c", EXAMPLES / "saxpy.cu")
    call(NVCC, "saxpy.o", "-o", "saxpy")
    assert call("./saxpy").stdout == "0 3 6 9\n"


def test_the_manuals_links_lead_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    broken = []
    for page in ROOT / "README.md", *(ROOT / "docs").glob("*.md"):
        prose = re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text())
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, name, anchor))
    assert broken == []
