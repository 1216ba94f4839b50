"""Makes an installed tree fit for a wheel, which holds no links and may be unpacked anywhere."""

import re
import shutil
import sys
from pathlib import Path

import staging


def replace_link(link: Path) -> None:
    target = link.readlink()
    link.unlink()
    if re.search(r"\.so\.\d+$", target.name):  # Only linkers follow these, and they take a script.
        link.write_text(f"INPUT({target})\n")
    elif link.parent.name == "bin":  # A program finds its libraries from where it is.
        link.write_text(f'#!/bin/sh\nexec "$(dirname "$(realpath "$0")")/{target}" "$@"\n')
        link.chmod(0o755)
    else:
        shutil.copy(link.parent / target, link)


def main(tree: Path) -> None:
    # These name their drivers by absolute paths. `crosswarp exec` needs neither.
    shutil.rmtree(tree / "etc")
    shutil.rmtree(tree / "share/glvnd")
    staging.strip(staging.linked_files(tree))
    for link in [path for path in tree.rglob("*") if path.is_symlink()]:
        replace_link(link)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
