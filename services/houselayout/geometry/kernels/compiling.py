"""How a kernel is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Kernel = TypeVar("Kernel", bound=Callable[..., Any])


def compiled(signature: str, **options: object) -> Callable[[Kernel], Kernel]:
    """With its one signature stated, importing a kernel fills the cache, and no input can make it compile again."""
    return cast(Callable[[Kernel], Kernel], numba.njit(signature, cache=True, nogil=True, **options))
