"""PLY clouds and meshes.

Read here because trimesh cannot take polygons of mixed sizes, Open3D crashes on a damaged face, and neither reads a
large cloud in pieces.
"""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from houselayout.captures.clouds.gathering import Chunk
from houselayout.captures.clouds.records import Header, read_header, read_records
from houselayout.captures.damage import Unreadable
from houselayout.captures.upload import File
from houselayout.geometry.arrays import Ints
from houselayout.model.capture import Geometry

_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4", "float": "f4"}
_CORNER_LISTS = ("vertex_indices", "vertex_index")


def has_faces(file: File) -> bool:
    return read_header(file).count("element", "face") > 0


def read_ply(file: File) -> Iterator[Chunk]:
    header = read_header(file)
    fields = [(name, _type(header, kind)) for kind, name in _properties(file, header, 0, "vertex")]
    return read_records(file, header, fields, header.count("element", "vertex"), header.after("format")[0])


def read_ply_mesh(file: File) -> Geometry:
    header = read_header(file)
    points = np.concatenate([chunk.points for chunk in read_ply(file)])
    properties, count = _properties(file, header, 1, "face"), header.count("element", "face")
    if header.after("format")[0] == "ascii":
        rows = [row for row in file.path.read_bytes()[header.size :].splitlines() if row.strip()]
        polygons = [np.array([_text_face(row.split(), properties)]) for row in rows[len(points) : len(points) + count]]
    else:
        vertex_size = sum(_type(header, kind).itemsize for kind, _ in _properties(file, header, 0, "vertex"))
        data = np.fromfile(file.path, np.uint8, offset=header.size + len(points) * vertex_size).data
        polygons = list(_binary_faces(data, header, properties, count))
    if (found := sum(map(len, polygons))) < count:
        raise Unreadable(file.name, f"it is cut short after {found:,} of {count:,} faces")
    by_size = itertools.groupby(sorted(polygons, key=lambda run: run.shape[1]), lambda run: run.shape[1])
    alike = [np.concatenate(list(runs)).astype(np.int64) for _, runs in by_size]
    fans = [run[:, [0, corner - 1, corner]] for run in alike for corner in range(2, run.shape[1])]
    return Geometry(points, np.concatenate(fans))


def _properties(file: File, header: Header, position: int, element: str) -> list[list[str]]:
    """The words after `property`, for the element that must come at this position."""
    starts = [index for index, line in enumerate(header.lines) if line[:1] == ["element"]] + [len(header.lines)]
    if len(starts) < position + 2 or header.lines[starts[position]][1] != element:
        raise Unreadable(file.name, "it does not start with its vertices, and then its faces")
    return [line[1:] for line in header.lines[starts[position] : starts[position + 1]] if line[:1] == ["property"]]


def _type(header: Header, name: str) -> np.dtype[Any]:
    return np.dtype(_TYPES.get(name, name)).newbyteorder(">" if "big" in header.after("format")[0] else "<")


def _text_face(words: list[bytes], properties: list[list[str]]) -> list[int]:
    at = 0
    for kind, *_, name in properties:
        size = int(words[at]) if kind == "list" else 0
        if name in _CORNER_LISTS:
            return [int(words[at + 1 + corner]) for corner in range(size)]
        at += 1 + size
    raise KeyError(_CORNER_LISTS[0])


def _binary_faces(data: memoryview, header: Header, properties: list[list[str]], count: int) -> Iterator[Ints]:
    """(n, corners) for each run of faces that are laid out alike. Most files are one run."""
    ahead = count
    while count and len(data):
        fields: list[Any] = []
        for kind, *types, name in properties:
            if kind == "list":
                size = np.frombuffer(data, _type(header, types[0]), 1, np.dtype(fields).itemsize)[0]
                fields += [(f"{name} size", _type(header, types[0])), (name, _type(header, types[1]), (size,))]
            else:
                fields.append((name, _type(header, kind)))
        record = np.dtype(fields)
        faces = np.frombuffer(data, record, min(ahead, count, max(1, len(data) // record.itemsize)))
        differs = np.any([faces[field[0]] != faces[field[0]][0] for field in fields if " " in field[0]], axis=0)
        run = int(np.argmax(differs)) or len(faces)
        yield faces[:run][next(field[0] for field in fields if field[0] in _CORNER_LISTS)]
        data, count, ahead = data[run * record.itemsize :], count - run, 4 * run
