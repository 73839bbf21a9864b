"""Unpacks zip and tar. Members get numbered names on disk, so no name in an archive ever becomes a path."""

import bz2
import gzip
import lzma
import posixpath
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

from houselayout.captures import limits
from houselayout.captures.damage import Unreadable, decoding

_ZIP_ENCRYPTED = 0x1
_ZIP_NAMES_IN_UTF8 = 0x800
_SYMBOLIC_LINK = 0o12
_DECOMPRESSORS: dict[str, Callable[[Path], Any]] = {"gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open}


@dataclass(frozen=True)
class _Member:
    name: str
    open: Callable[[], IO[bytes] | None] | None  # None for links and devices


class Unpacker:
    """Holds one capture's archives to the limits, all together."""

    def __init__(self, scratch: Path, packed_bytes: int) -> None:
        self._scratch = scratch
        self._allowed = min(
            limits.MAX_UNPACKED_BYTES, max(limits.FREE_EXPANSION_BYTES, limits.MAX_EXPANSION * packed_bytes)
        )
        self._bytes = 0
        self._files = 0

    def unpack(self, name: str, path: Path, kind: str) -> Iterator[tuple[str, Path | None]]:
        """Each member's name and where it now lies; None for a member that is not a plain file."""
        self._scratch.mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        for number, (member, source) in enumerate(_opened(name, self._members(name, path, kind))):
            if source is None:
                yield member.name, None
                continue
            with source, (folder / str(number)).open("wb") as target:
                shutil.copyfileobj(_Named(name, source), target)
            yield member.name, folder / str(number)

    def _members(self, name: str, path: Path, kind: str) -> Iterator[_Member]:
        if kind == "zip":
            yield from self._zip(name, path)
        elif kind == "tar" or tarfile.is_tarfile(path):
            yield from self._tar(name, path)
        else:  # one compressed file, such as scan.xyz.gz
            with _DECOMPRESSORS[kind](path) as stream:
                self._count_rest(name, stream)
            yield _Member(posixpath.splitext(posixpath.basename(name))[0], partial(_DECOMPRESSORS[kind], path))

    def _zip(self, name: str, path: Path) -> Iterator[_Member]:
        with zipfile.ZipFile(path) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            # zipfile never gives more bytes than an entry declares.
            self._count(name, len(entries), sum(entry.file_size for entry in entries))
            for entry in entries:
                if entry.flag_bits & _ZIP_ENCRYPTED:
                    raise Unreadable(name, "it needs a password")
                is_link = entry.external_attr >> 28 == _SYMBOLIC_LINK
                yield _Member(_zip_name(entry), None if is_link else partial(archive.open, entry))

    def _tar(self, name: str, path: Path) -> Iterator[_Member]:
        with tarfile.open(path, errors="replace") as archive:
            for entry in archive:
                self._count(name, 1, entry.size)
                if not entry.isdir():
                    yield _Member(entry.name, partial(archive.extractfile, entry) if entry.isreg() else None)
            self._count_rest(name, archive.fileobj)  # gzip checks its sum only at the very end

    def _count_rest(self, name: str, stream: Any) -> None:
        while rest := stream.read(1 << 20):
            self._count(name, 0, len(rest))

    def _count(self, name: str, files: int, size: int) -> None:
        self._files += files
        self._bytes += size
        limits.check_limit(name, self._files, limits.MAX_FILES, "files", "Send one building at a time.")
        limits.check_limit(
            name, self._bytes, self._allowed, "bytes once unpacked", "Send the files without an archive."
        )


def _opened(name: str, members: Iterator[_Member]) -> Iterator[tuple[_Member, IO[bytes] | None]]:
    with decoding(name):
        for member in members:
            yield member, member.open() if member.open else None


@dataclass(frozen=True)
class _Named:
    """Blames the archive for what goes wrong in reading, but not for a full disk in writing."""

    name: str
    source: IO[bytes]

    def read(self, size: int = -1) -> bytes:
        with decoding(self.name):
            return self.source.read(size)


def _zip_name(entry: zipfile.ZipInfo) -> str:
    if not entry.flag_bits & _ZIP_NAMES_IN_UTF8:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so
            return entry.filename.encode("cp437").decode()
    return entry.filename
