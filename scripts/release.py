#!/usr/bin/env python3
"""Makes a Debian package and a tarball of a build tree. See docs/install.md."""

import argparse
import os
import platform
import shutil
import tempfile
from pathlib import Path

from staging import linked_files, output, strip

CONTROL = """\
Package: crosswarp
Version: {version}
Architecture: {architecture}
Maintainer: The Crosswarp developers
Installed-Size: {kibibytes}
Depends: {libraries}, ocl-icd-libopencl1 | libopencl1
Recommends: g++, libegl1, libvulkan1
Provides: opencl-icd
Section: devel
Priority: optional
Description: runs OpenCL, CUDA, Metal and GLSL kernels on any CPU or GPU
 Crosswarp compiles GPU compute kernels and Halide-style pipelines for a CPU,
 a Vulkan GPU or an NVIDIA GPU, and finds their races and missing barriers.
 .
 It adds an OpenCL platform. The system's OpenGL and nvcc stay as they are.
"""


def stage(build: Path, root: Path, prefix: str) -> Path:
    """Installs for `prefix`, under `root`."""
    output("env", f"DESTDIR={root}", "cmake", "--install", build, "--prefix", f"/{prefix}")
    strip(linked_files(root))
    return root / prefix


def libraries_needed(root: Path) -> str:
    """dpkg-shlibdeps wants a source package around `root`, and skips what is inside `root`."""
    (root.parent / "control").touch()
    (root / "DEBIAN/shlibs").write_text(
        "".join(
            f"{file.stem.removesuffix('.so')} 0 crosswarp\n" for file in root.glob("usr/lib/*.so.0")
        )
    )
    words = ["dpkg-shlibdeps", "--warnings=0", "-O", "-xcrosswarp"]
    return output(*words, *linked_files(root), cwd=root.parents[1]).strip().partition("=")[2]


def make_deb(build: Path, scratch: Path, folder: Path, version: str, compresses: bool) -> Path:
    root = scratch / "debian/crosswarp"
    tree = stage(build, root, "usr")
    (tree / "etc").rename(root / "etc")
    # There every program would see the EGL driver, which cannot draw. `exec` does not need it.
    shutil.rmtree(tree / "share/glvnd")
    (tree / "share/doc/crosswarp/copyright").symlink_to("NOTICE")

    (root / "DEBIAN").mkdir()
    (root / "DEBIAN/triggers").write_text("activate-noawait ldconfig\n")
    architecture = output("dpkg", "--print-architecture").strip()
    (root / "DEBIAN/control").write_text(
        CONTROL.format(
            version=version,
            architecture=architecture,
            kibibytes=output("du", "-ks", root).split()[0],
            libraries=libraries_needed(root),
        )
    )
    package = folder / f"crosswarp_{version}_{architecture}.deb"
    method = "-Zxz" if compresses else "-Znone"
    output("dpkg-deb", "--root-owner-group", method, "--build", root, package)
    return package


def make_tarball(build: Path, scratch: Path, folder: Path, version: str, compresses: bool) -> Path:
    tree = stage(build, scratch, "opt/crosswarp")
    suffix = "tar.xz" if compresses else "tar"
    archive = folder / f"crosswarp-{version}-linux-{platform.machine()}.{suffix}"
    options = ["--owner=0", "--group=0", "--numeric-owner", "--sort=name", "--auto-compress"]
    output("tar", *options, "-cf", archive, "-C", tree.parent, tree.name)
    return archive


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build tree")
    parser.add_argument("folder", type=Path, help="where to write the two files")
    parser.add_argument("--uncompressed", action="store_true", help="save a minute or two")
    arguments = parser.parse_args()
    build, folder = arguments.build.resolve(), arguments.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    version = output(build / "bin/crosswarp", "--version").split()[-1]
    os.umask(0o022)
    for make in make_deb, make_tarball:
        with tempfile.TemporaryDirectory(prefix="crosswarp-release-") as scratch:
            file = make(build, Path(scratch), folder, version, not arguments.uncompressed)
        print(f"{file}: {file.stat().st_size / 2**20:.0f} MiB")


if __name__ == "__main__":
    main()
