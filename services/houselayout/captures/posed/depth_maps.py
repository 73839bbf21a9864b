"""Depth and confidence maps: 16-bit PNG, TIFF, EXR, NumPy, and Record3D's LZFSE."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from houselayout.captures import limits
from houselayout.captures.damage import Unreadable, decoding
from houselayout.captures.pictures import check_whole
from houselayout.captures.upload import File
from houselayout.geometry.arrays import Floats

DEPTH_KINDS = ("png", "tiff", "exr", "npy")
MILLIMETRES = 0.001

Decoder = Callable[[File], NDArray[Any]]


def depth_reader(depth: File, confidence: File | None = None, unit: float | None = None) -> Callable[[], Floats]:
    """Whole numbers are millimetres and fractions metres, unless `unit` says otherwise."""
    for file in filter(None, (depth, confidence)):
        if file.kind not in DEPTH_KINDS:
            raise Unreadable(file.name, "it is empty" if file.kind == "empty" else "it is not a depth map")
        check_whole(file)
    return partial(_read, depth, confidence, unit, _decode)


def lzfse_depth_reader(depth: File, confidence: File | None, shape: tuple[int, int]) -> Callable[[], Floats]:
    def decode(file: File) -> NDArray[Any]:
        import lzfse

        _check_size(file, file.size)  # LZFSE states no size, and expands a few hundred times at most
        raw = lzfse.decompress(file.path.read_bytes())
        return np.frombuffer(raw, "<f4" if file is depth else "u1").reshape(shape)

    return partial(_read, depth, confidence, 1.0, decode)


def _read(depth: File, confidence: File | None, unit: float | None, decode: Decoder) -> Floats:
    with decoding(depth.name):
        stored = decode(depth)
        if stored.ndim != 2 or stored.itemsize == 1:
            raise Unreadable(depth.name, "it is an 8-bit or colour picture, not a depth map")
        unit = unit or (1.0 if stored.dtype.kind == "f" else MILLIMETRES)
        lengths = np.multiply(stored, unit, dtype=np.float32)
        known = np.isfinite(lengths) & (lengths > 0)
        if stored.dtype == np.uint16:
            known &= stored != 0xFFFF
    if confidence:
        with decoding(confidence.name):
            known &= decode(confidence) > 0  # every app writes 0 for ARKit's lowest grade
    return np.where(known, lengths, np.float32(0))


def _decode(file: File) -> NDArray[Any]:
    if file.kind == "npy":
        mapped = np.load(file.path, mmap_mode="r")
        _check_size(file, mapped.size)
        return np.squeeze(np.array(mapped))
    if file.kind == "exr":
        return _decode_exr(file)
    with Image.open(file.path) as image:
        _check_size(file, image.width * image.height)
        return np.asarray(image)


def _decode_exr(file: File) -> NDArray[Any]:
    import OpenEXR

    low, high = OpenEXR.File(str(file.path), header_only=True).header()["dataWindow"]
    _check_size(file, int(np.prod(np.subtract(high, low, dtype=np.int64) + 1)))
    channels = OpenEXR.File(str(file.path), separate_channels=True).channels()
    name = next((name for name in ("Z", "R", "Y") if name in channels), min(channels))
    return np.asarray(channels[name].pixels)


def _check_size(file: File, pixels: int) -> None:
    limits.check_limit(file.name, pixels, limits.MAX_DEPTH_PIXELS, "pixels", "Send smaller depth maps.")
