"""The halo exchange of the examples, under Open MPI on this machine alone."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from harness import CROSSWARP, EXAMPLES, NVCC, call, devices

MPIRUN = (
    *("mpirun", "--allow-run-as-root", "--oversubscribe"),
    *("--mca", "plm", "isolated", "--mca", "oob_tcp_if_include", "lo"),
    *("--mca", "pml", "ob1", "--mca", "btl", "self,vader"),
    *("--mca", "btl_vader_single_copy_mechanism", "none"),
)


@pytest.fixture(scope="module")
def heat(tmp_path_factory):
    program = tmp_path_factory.mktemp("mpi") / "heat"
    call(NVCC, "-ccbin", "mpicxx", EXAMPLES / "heat_mpi.cu", "-o", program)
    return program


def expected():
    rows, columns = np.indices((190, 256))
    plate = (rows // 32 + columns // 32) % 2 * 100.0
    for _ in range(100):
        edged = np.pad(plate, 1)
        plate = (
            plate + edged[1:-1, :-2] + edged[1:-1, 2:] + edged[:-2, 1:-1] + edged[2:, 1:-1]
        ) / 5
    return plate.ravel()


@pytest.mark.parametrize("device", devices())
def test_one_and_four_ranks_agree(heat, device):
    for ranks in "1", "4":
        call(*MPIRUN, "-n", ranks, heat, ranks, CROSSWARP_DEVICE=device)
    assert Path("1").read_bytes() == Path("4").read_bytes()
    np.testing.assert_allclose(np.fromfile("4", np.float32), expected(), rtol=1e-4)


def test_ranks_keep_to_their_cores_and_share_a_cache(heat):
    settings = {"CROSSWARP_DEVICE": "cpu", "CROSSWARP_CACHE_DIR": str(Path("cache").resolve())}
    bound = (*MPIRUN, "--use-hwthread-cpus", "--bind-to", "hwthread:overload-allowed", "-n", "4")
    report = call(*bound, heat, "cold", **settings).stdout
    assert re.findall(r"multiprocessors: (\d+)", report) == ["1"] * 4

    call(CROSSWARP, "trace", "-o", "trace.json", "--", *bound, heat, "warm", **settings)
    assert Path("warm").read_bytes() == Path("cold").read_bytes()
    events = json.loads(Path("trace.json").read_text())["traceEvents"]
    # Later variants depend on timing, so only each rank's first is sure to be there.
    steps = sorted(
        (e for e in events if e["name"] in ("load", "specialise")), key=lambda e: -e["ts"]
    )
    assert list({event["pid"]: event["name"] for event in steps}.values()) == ["load"] * 4
