"""Build hook: puts numba's compiled kernels into the wheel, so that the first run need not spend seconds on them.

numba keys its cache on the source, its own version and the CPU, and compiles again wherever one of them differs.
"""

import os
import runpy
import subprocess
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
KERNELS = "houselayout.geometry.kernels"
# hatchling takes one custom hook, so this one carries the review page's too.
ViewerHook = runpy.run_path(str(HERE.parent / "api" / "build_viewer.py"))["ViewerHook"]


class KernelHook(ViewerHook):
    def dependencies(self) -> list[str]:
        return [*super().dependencies(), "numba"]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        super().initialize(version, build_data)
        environment = os.environ | {"NUMBA_CACHE_DIR": ""}
        subprocess.run([sys.executable, "-m", KERNELS], cwd=HERE, env=environment, check=True)
        if version != "editable":  # which runs from the source tree, where the cache now lies
            cached = HERE.joinpath(*KERNELS.split(".")).glob("__pycache__/*.nb[ci]")
            build_data["force_include"] |= {str(path): path.relative_to(HERE).as_posix() for path in cached}


def get_build_hook() -> type:
    return KernelHook
