"""A capture on disk, as the one stream of bytes in which it is sent."""

import bisect
import hashlib
import itertools
import os
from collections.abc import Iterator
from pathlib import Path

from houselayout_shared.contracts.errors import CaptureRejected, HouseLayoutError
from houselayout_shared.contracts.uploads import InputFile


class Source:
    def __init__(self, capture: Path) -> None:
        root = capture if capture.is_dir() else capture.parent
        self._paths = list(_files_under(capture, set())) if capture.is_dir() else [capture]
        if not self._paths:
            raise CaptureRejected("empty_capture", f"{capture} holds no files.")
        stats = [path.stat() for path in self._paths]
        names = [path.relative_to(root).as_posix().encode(errors="replace").decode() for path in self._paths]
        self.files = [InputFile(path=name, size=stat.st_size) for name, stat in zip(names, stats, strict=True)]
        self._starts = [0, *itertools.accumulate(file.size for file in self.files)]
        self.total_bytes = self._starts[-1]
        described = [(name, stat.st_size, stat.st_mtime_ns) for name, stat in zip(names, stats, strict=True)]
        self.fingerprint = hashlib.sha256(repr((capture.resolve(), described)).encode()).hexdigest()

    def read(self, start: int, length: int) -> bytes:
        parts = []
        end = min(start + length, self.total_bytes)
        while start < end:
            index = bisect.bisect_right(self._starts, start) - 1
            wanted = min(end, self._starts[index + 1]) - start
            with self._paths[index].open("rb") as file:
                file.seek(start - self._starts[index])
                parts.append(file.read(wanted))
            if len(parts[-1]) != wanted:
                raise HouseLayoutError("capture_changed", f"{self._paths[index]} changed while it was being sent.")
            start += wanted
        return b"".join(parts)


def _files_under(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Hidden files are no part of any capture, and may hold what their owner would not send."""
    seen = seen | {folder.resolve()}
    for path in sorted(folder.iterdir(), key=os.fspath):
        if path.name.startswith("."):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in seen:
            yield from _files_under(path, seen)
