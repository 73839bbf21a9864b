"""PCD, and what PLY shares with it: a text header, then a record for each point, read in pieces at full precision."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from houselayout.captures import limits
from houselayout.captures.clouds.gathering import CHUNK_POINTS, Chunk, check_complete, check_count
from houselayout.captures.damage import Unreadable
from houselayout.captures.tables import read_table
from houselayout.captures.upload import File

MAX_HEADER_BYTES = 1 << 20


@dataclass(frozen=True)
class Header:
    lines: list[list[str]]  # the words of each
    size: int  # bytes

    def after(self, *words: str) -> list[str]:
        """The rest of the first line that starts with these words."""
        return next((line[len(words) :] for line in self.lines if line[: len(words)] == list(words)), [])

    def count(self, *words: str) -> int:
        return int(next(iter(self.after(*words)), 0))


def read_header(file: File) -> Header:
    last = "end_header" if file.kind == "ply" else "DATA"
    with file.path.open("rb") as stream:
        head = stream.read(MAX_HEADER_BYTES)
    lines, size = [], 0
    for line in head.splitlines(keepends=True):
        lines.append(line.decode("utf-8-sig", errors="replace").split())
        size += len(line)
        if lines[-1][:1] == [last]:
            return Header(lines, size)
    raise Unreadable(file.name, "it is cut short in its header")


def read_pcd(file: File) -> Iterator[Chunk]:
    header = read_header(file)
    names = header.after("FIELDS")
    described = zip(
        names, header.after("TYPE"), header.after("SIZE"), header.after("COUNT") or "1" * len(names), strict=True
    )
    fields = [
        (name, np.dtype((f"<{kind.lower()}{size}", (int(count),) if int(count) > 1 else ())))
        for name, kind, size, count in described
    ]
    count = header.count("POINTS") or header.count("WIDTH") * header.count("HEIGHT")
    return read_records(file, header, fields, count, header.after("DATA")[0])


def read_records(
    file: File, header: Header, fields: list[tuple[str, np.dtype[Any]]], count: int, encoding: str
) -> Iterator[Chunk]:
    check_count(file, count)
    names = [name.lower() for name, _ in fields]
    if not set("xyz") <= set(names):
        raise Unreadable(file.name, "its points have no x, y and z")
    axes = [names.index(axis) for axis in "xyz"]
    record = np.dtype([(str(index), kind) for index, (_, kind) in enumerate(fields)])  # names may repeat
    read = {"ascii": _text, "binary_compressed": _compressed}.get(encoding, _binary)
    return read(file, header, record, axes, count) if count else iter(())


def _text(file: File, header: Header, record: np.dtype[Any], axes: list[int], count: int) -> Iterator[Chunk]:
    columns = [sum(int(np.prod(record[before].shape)) for before in range(axis)) for axis in axes]
    found = 0
    for points in read_table(file, len(header.lines)).chunks(columns, count):
        found += len(points)
        yield Chunk(points)
    check_complete(file, found, count)


def _binary(file: File, header: Header, record: np.dtype[Any], axes: list[int], count: int) -> Iterator[Chunk]:
    check_complete(file, (file.size - header.size) // record.itemsize, count)
    with file.path.open("rb") as stream:
        stream.seek(header.size)
        for start in range(0, count, CHUNK_POINTS):
            records = np.fromfile(stream, record, min(CHUNK_POINTS, count - start))
            yield Chunk(np.stack([records[str(axis)] for axis in axes], axis=1, dtype=np.float64))


def _compressed(file: File, header: Header, record: np.dtype[Any], axes: list[int], count: int) -> Iterator[Chunk]:
    """PCD's LZF block holds all the values of one field, then all those of the next."""
    import lzf

    size = count * record.itemsize
    limits.check_limit(file.name, size, limits.MAX_WHOLE_FILE_BYTES, "bytes once unpacked", "Save it as binary PCD.")
    with file.path.open("rb") as stream:
        stream.seek(header.size)
        packed_size, _ = struct.unpack("<II", stream.read(8))
        if packed_size > file.size - header.size - 8:
            raise Unreadable(file.name, "it is cut short")
        block = lzf.decompress(stream.read(packed_size), size)
    offsets = [count * sum(record[before].itemsize for before in range(axis)) for axis in axes]
    columns = [np.frombuffer(block, record[axis], count, offset) for axis, offset in zip(axes, offsets, strict=True)]
    for start in range(0, count, CHUNK_POINTS):
        yield Chunk(np.stack([column[start : start + CHUNK_POINTS] for column in columns], axis=1, dtype=np.float64))
