"""Gives this Python environment the system libraries that Open3D links, where the machine lacks them.

`./dev` runs it, and so can anyone: `python -m houselayout.local.libraries`.
"""

import ctypes
import sys
from pathlib import Path

from houselayout.local.programs import installed

PACKAGES = {
    "libEGL.so.1": "libegl",
    "libGL.so.1": "libgl",
    "libX11.so.6": "xorg-libx11",
    "libidn2.so.0": "libidn2",
    "libudev.so.1": "libudev1",
}


def provide_missing_libraries() -> None:
    missing = [package for library, package in PACKAGES.items() if not _loads(library)]
    if not missing:
        return
    # Open3D searches the environment's lib folder, and each of these its own.
    for library in (installed(missing, print) / "lib").glob("*.so.*"):
        link = Path(sys.prefix) / "lib" / library.name
        link.unlink(missing_ok=True)
        link.symlink_to(library)


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


if __name__ == "__main__":
    provide_missing_libraries()
