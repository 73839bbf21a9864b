"""Training runs in a process of its own, since a CUDA fault leaves a process unable to go on."""

import subprocess
import sys
from pathlib import Path

from houselayout.reconstruction.learned.weights import ModelUnavailable

PART_TIMEOUT_S = 3600
COMPILED = (
    "from gsplat.cuda._backend import _C; assert _C is not None, 'gsplat is not compiled, and nvcc is not on PATH'"
)


def train_in_process(folder: Path, max_splats: int) -> None:
    _python("-m", "houselayout.reconstruction.splats.training", str(folder), str(max_splats))


def check_gsplat() -> None:
    """Compiles it, which takes minutes, if that has not been done and can be."""
    _python("-c", COMPILED)


def _python(*arguments: str) -> None:
    done = subprocess.run(
        [sys.executable, "-P", *arguments], capture_output=True, errors="replace", timeout=PART_TIMEOUT_S
    )
    if done.returncode:
        errors = [line for line in done.stderr.splitlines() if "Error: " in line and not line.startswith(" ")]
        raise ModelUnavailable(f"it stopped with {errors[-1] if errors else f'status {done.returncode}'}")
