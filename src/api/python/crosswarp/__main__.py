"""Says where the package keeps its tools, headers and libraries."""

import argparse

from ._tools import prefix

_PLACES = {
    "--prefix": ("", "the folder that holds bin/, include/ and lib/"),
    "--cmake-dir": ("lib/cmake/Crosswarp", "the value for Crosswarp_DIR"),
    "--pkgconfig-dir": ("lib/pkgconfig", "the value for PKG_CONFIG_PATH"),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m crosswarp", description=__doc__)
    choice = parser.add_mutually_exclusive_group(required=True)
    for flag, (folder, meaning) in _PLACES.items():
        choice.add_argument(flag, dest="folder", action="store_const", const=folder, help=meaning)
    print(prefix() / parser.parse_args().folder)
