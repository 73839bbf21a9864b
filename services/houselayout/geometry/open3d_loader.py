"""Open3D, imported on demand: it takes a second to load and links libraries that servers often lack."""

import ctypes
import functools
from typing import Any


@functools.cache
def load_open3d() -> Any:
    import libusb_package

    # Open3D links libusb by its soname, which the wheel's copy satisfies once it is loaded.
    if (libusb := libusb_package.get_library_path()) is not None:
        ctypes.CDLL(str(libusb), mode=ctypes.RTLD_GLOBAL)
    try:
        import open3d
    except (ImportError, OSError) as error:
        raise ImportError(
            f"Open3D could not be loaded: {error}. It needs libEGL, libGL, libX11, libudev and libidn2. On Debian or "
            "Ubuntu: apt-get install libegl1 libgl1 libx11-6 libudev1 libidn2-0"
        ) from error
    return open3d
