"""E57: several scans, each in its scanner's frame, with the scanner's pose."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pye57

from houselayout.captures.clouds.gathering import CHUNK_POINTS, Chunk, check_count
from houselayout.captures.upload import File
from houselayout.geometry.arrays import Floats
from houselayout.geometry.transforms import affine, rotation_from_quaternion, transform_points

_CARTESIAN = ("cartesianX", "cartesianY", "cartesianZ", "cartesianInvalidState")
_SPHERICAL = ("sphericalRange", "sphericalAzimuth", "sphericalElevation", "sphericalInvalidState")


def read_e57(file: File) -> Iterator[Chunk]:
    # pye57 deletes a file that it opens and then fails on; one that libE57 has already opened does not fail.
    pye57.libe57.ImageFile(str(file.path), "r").close()
    with pye57.E57(str(file.path)) as e57:
        headers = [e57.get_header(index) for index in range(e57.scan_count)]
        check_count(file, sum(header.point_count for header in headers))
        for header in headers:
            pose = _pose(header.node)
            x, y, z = pose[:3, 3]
            for points in _points(e57, header):
                yield Chunk(transform_points(pose, points), (x, y, z))


def _pose(scan: Any) -> Floats:
    def numbers(part: str, names: str, default: list[float]) -> Floats:
        defined = scan.isDefined(f"pose/{part}")
        return np.array([scan["pose"][part][name].value() for name in names] if defined else default, float)

    rotation = rotation_from_quaternion(numbers("rotation", "xyzw", [0, 0, 0, 1]))
    return affine(rotation, numbers("translation", "xyz", [0, 0, 0]))


def _points(e57: Any, header: Any) -> Iterator[Floats]:
    """In pieces: pye57's own `read_scan` holds a whole scan several times over."""
    if not header.point_count:
        return
    *axes, invalid = _CARTESIAN if _CARTESIAN[0] in header.point_fields else _SPHERICAL
    data, buffers = e57.make_buffers([*axes, invalid] if invalid in header.point_fields else axes, CHUNK_POINTS)
    reader = header.points.reader(buffers)
    try:
        while count := reader.read():
            valid = data[invalid][:count] == 0 if invalid in data else slice(None)
            a, b, c = (data[axis][:count][valid] for axis in axes)
            if invalid in _SPHERICAL:
                a, b, c = a * np.cos(c) * np.cos(b), a * np.cos(c) * np.sin(b), a * np.sin(c)
            yield np.stack([a, b, c], axis=1)
    finally:
        reader.close()
