"""Work on all cores, for functions that release the GIL."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_THREADS = 8
SLICE_ROWS = 65536


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map`, on a thread for each core."""
    with ThreadPoolExecutor(min(MAX_THREADS, os.cpu_count() or 1)) as pool:
        yield from pool.map(work, items)


def in_slices(work: Callable[[int, int], object], rows: int, size: int = SLICE_ROWS) -> None:
    """Calls `work(start, stop)` over all the rows. The slices do not depend on the number of cores."""
    list(in_threads(lambda start: work(start, min(start + size, rows)), range(0, rows, size)))
