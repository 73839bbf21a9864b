"""COLMAP's sparse models, binary or text: world to camera, OpenCV axes, the quaternion's scalar first.

pycolmap is not used, since it cannot share a process with Pillow.
"""

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any

import numpy as np

from houselayout.captures.damage import Unreadable, decoding
from houselayout.captures.kinds import PICTURES
from houselayout.captures.posed.frames import posed_frame, unsupported_lens
from houselayout.captures.upload import File, Upload, natural_order
from houselayout.geometry.arrays import Floats
from houselayout.geometry.transforms import affine, rotation_from_quaternion
from houselayout.model.capture import Capture, Frame, Intrinsics

# By model id: the name, the number of parameters, and how many of those are focal lengths.
_MODELS = {
    0: ("SIMPLE_PINHOLE", 3, 1),
    1: ("PINHOLE", 4, 2),
    2: ("SIMPLE_RADIAL", 4, 1),
    3: ("RADIAL", 5, 1),
    4: ("OPENCV", 8, 2),
    6: ("FULL_OPENCV", 12, 2),
}
_OBSERVATION_BYTES = 24


@dataclass(frozen=True)
class _Image:
    name: str
    camera: int
    camera_from_world: Sequence[float]  # qw, qx, qy, qz, tx, ty, tz


def read(upload: Upload, markers: list[File]) -> Capture:
    models = {file: _read_images(file) for file in markers}
    largest = max(models, key=lambda file: len(models[file]))
    cameras_file = upload.get(largest.folder, f"cameras{largest.suffix}")
    if cameras_file is None:
        raise Unreadable(largest.name, f"there is no cameras{largest.suffix} beside it")
    frames: list[Frame] = []
    with decoding(cameras_file.name):
        cameras = dict(_binary_cameras(cameras_file) if largest.suffix == ".bin" else _text_cameras(cameras_file))
        for image in sorted(models[largest], key=lambda image: natural_order(image.name)):
            if picture := upload.resolve("", f"images/{image.name}", PICTURES):
                frames += posed_frame(upload, picture.name, picture, cameras[image.camera], _pose(image))
            else:
                upload.skipped[image.name] = "the model names it, but it is not in the capture"
    upload.accept(r"(cameras|images|points3D|rigs|frames)\.(bin|txt|ply)|project\.ini|database\.db")
    return Capture("colmap", tuple(frames))


def _pose(image: _Image) -> Floats:
    qw, qx, qy, qz, *translation = image.camera_from_world
    rotation = rotation_from_quaternion(np.array([qx, qy, qz, qw])).T
    return affine(rotation, -rotation @ translation)


def _read_images(file: File) -> list[_Image]:
    with decoding(file.name):
        return list(_binary_images(file) if file.suffix == ".bin" else _text_images(file))


def _binary_images(file: File) -> Iterator[_Image]:
    with file.path.open("rb") as stream:
        for _ in range(_unpack(stream, "<Q")[0]):
            _, *pose, camera = _unpack(stream, "<I7dI")
            name = b"".join(iter(lambda: _unpack(stream, "c")[0], b"\0")).decode(errors="replace")
            stream.seek(_unpack(stream, "<Q")[0] * _OBSERVATION_BYTES, 1)
            yield _Image(name, camera, pose)


def _text_images(file: File) -> Iterator[_Image]:
    for line in _lines(file):
        # The line of observations after each image may be blank or gone. Unlike a name, it is all numbers.
        fields = line.split(maxsplit=9)
        if len(fields) == 10 and fields[9].strip("0123456789.-+e \t"):
            yield _Image(fields[9], int(fields[8]), [float(field) for field in fields[1:8]])


def _binary_cameras(file: File) -> Iterator[tuple[int, Intrinsics]]:
    with file.path.open("rb") as stream:
        for _ in range(_unpack(stream, "<Q")[0]):
            camera, model, width, height = _unpack(stream, "<IiQQ")
            if model not in _MODELS:
                raise unsupported_lens(file.name, f"number {model}")
            _, count, focals = _MODELS[model]
            yield camera, _intrinsics(width, height, focals, _unpack(stream, f"<{count}d"))


def _text_cameras(file: File) -> Iterator[tuple[int, Intrinsics]]:
    focals = {name: focals for name, _, focals in _MODELS.values()}
    for camera, model, width, height, *values in map(str.split, _lines(file)):
        if model not in focals:
            raise unsupported_lens(file.name, model)
        yield int(camera), _intrinsics(int(width), int(height), focals[model], [float(value) for value in values])


def _intrinsics(width: int, height: int, focals: int, values: Sequence[float]) -> Intrinsics:
    cx, cy, *distortion = values[focals:]
    padded = (*distortion, *[0.0] * (5 - len(distortion))) if any(distortion) else ()
    return Intrinsics(width, height, values[0], values[focals - 1], cx, cy, padded)


def _lines(file: File) -> Iterator[str]:
    with file.path.open(encoding="utf-8-sig", errors="replace") as stream:
        yield from (line for line in map(str.strip, stream) if line and not line.startswith("#"))


def _unpack(stream: IO[bytes], layout: str) -> tuple[Any, ...]:
    return struct.unpack(layout, stream.read(struct.calcsize(layout)))
