"""Finds the OpenCL platforms to compare, and installs the peers that conda-forge has."""

import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

CROSSWARP = "crosswarp"
NVIDIA = "nvidia"
CONDA_PACKAGES = {"intel": "intel-opencl-rt", "pocl": "pocl-cpu"}
PEERS = [*CONDA_PACKAGES, NVIDIA]


class UnavailableError(Exception):
    """A platform cannot take part. The message says why."""


@dataclass(frozen=True)
class Platform:
    name: str
    library: str
    """What its .icd file holds."""
    settings: dict[str, str] = field(default_factory=dict)


def crosswarp(tree: Path, device: str) -> Platform:
    # The tree's own .icd file names the place where it was built, and it may have moved since.
    library = tree / "lib/libcrosswarp_opencl.so"
    if not library.is_file():
        raise UnavailableError(f"there is no {library}; `./dev bench` builds it")
    return Platform(CROSSWARP, str(library), {"CROSSWARP_DEVICE": device})


def peer(name: str, peers_dir: Path) -> Platform:
    if name == NVIDIA:
        return Platform(name, "libnvidia-opencl.so.1")
    prefix = peers_dir / name
    vendors = prefix / "etc/OpenCL/vendors"
    if not any(vendors.glob("*.icd")):
        install(CONDA_PACKAGES[name], prefix)
    for icd in vendors.glob("*.icd"):
        return Platform(name, icd.read_text().strip())
    raise UnavailableError(f"there is no .icd file in {vendors}")


def install(package: str, prefix: Path) -> None:
    if not shutil.which("micromamba"):
        raise UnavailableError(f"it is not in {prefix}, and micromamba is not on the path")
    command = ["micromamba", "create", "--yes", "--quiet", "--prefix", str(prefix)]
    command += ["--override-channels", "--channel", "conda-forge", package]
    print("+", *command, file=sys.stderr)
    if subprocess.run(command, stdout=sys.stderr).returncode != 0:
        raise UnavailableError(f"micromamba could not install {package}")
