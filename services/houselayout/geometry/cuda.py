"""Whether this machine has a GPU that torch can use."""

import ctypes
from functools import cache


@cache
def has_cuda() -> bool:
    """Where there is no driver, that is known without torch's slow import."""
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    import torch

    return torch.cuda.is_available()
