"""Running out of GPU memory is answered by trying again, smaller."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

Size = TypeVar("Size")
Result = TypeVar("Result")

# Torch, cuBLAS, cuDNN and ONNX Runtime each say it in their own way, and only torch has a type for it.
SIGNS = ("out of memory", "alloc_failed", "failed to allocate memory")


def is_out_of_memory(error: Exception) -> bool:
    return any(sign in str(error).lower() for sign in SIGNS)


class Ladder(Generic[Size]):
    """Sizes from the largest down. Once one has failed, it is not tried again."""

    def __init__(self, sizes: Sequence[Size]) -> None:
        self._sizes = list(sizes)

    @property
    def size(self) -> Size:
        return self._sizes[0]

    def run(self, work: Callable[[Size], Result]) -> Result:
        while True:
            try:
                return work(self.size)
            except Exception as error:
                if len(self._sizes) == 1 or not is_out_of_memory(error):
                    raise
                del self._sizes[0]
