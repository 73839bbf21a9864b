"""JPEG, PNG, HEIC, WebP and TIFF."""

import mmap
import struct
from functools import partial

import numpy as np
import pillow_heif
from PIL import ExifTags, Image

from houselayout.captures import limits
from houselayout.captures.damage import Unreadable, decoding
from houselayout.captures.kinds import PICTURES
from houselayout.captures.upload import File
from houselayout.geometry.arrays import Pixels
from houselayout.model.capture import Frame

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # ours is checked instead, with a message

FULL_FRAME_DIAGONAL_MM = 43.27

_RAW = (".dng", ".cr2", ".cr3", ".nef", ".arw", ".raf", ".orf", ".rw2")
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_QUARTER_TURNS = (5, 6, 7, 8)


def open_photo(file: File, *, upright: bool = True) -> Frame:
    """Reads the header only. With `upright` False the EXIF rotation is ignored, as tools that write poses do."""
    if file.suffix in _RAW:
        raise Unreadable(file.name, "it is a RAW photo, and JPEG or HEIC is needed")
    if file.kind not in PICTURES:
        raise Unreadable(file.name, "it is empty" if file.kind == "empty" else "it is not a picture")
    check_whole(file)
    with decoding(file.name), Image.open(file.path) as image:
        limits.check_limit(file.name, image.width * image.height, limits.MAX_PIXELS, "pixels", "Send smaller photos.")
        if image.mode.startswith(("I", "F")):
            raise Unreadable(file.name, "it is a depth map, not a photo")
        # Pillow would decode a whole PNG to look for a tag after its pixels.
        exif = Image.Exif() if file.kind == "png" and "exif" not in image.info else image.getexif()
        tags = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}
        # Pillow turns a TIFF itself, and libheif a HEIC.
        turn = tags.get(ExifTags.Base.Orientation, 1) if upright and file.kind not in ("tiff", "heif") else 1
        width, height = image.size[::-1] if turn in _QUARTER_TURNS else image.size
        focal = float(tags.get(ExifTags.Base.FocalLengthIn35mmFilm) or 0) / FULL_FRAME_DIAGONAL_MM
    lens = (ExifTags.Base.Model, ExifTags.Base.FocalLength, ExifTags.Base.FocalLengthIn35mmFilm)
    return Frame(
        name=file.name,
        size=(width, height),
        read_image=partial(_read, file, turn),
        camera=" ".join([*(str(tags[tag]) for tag in lens if tag in tags), f"{width}x{height}"]),
        focal_hint=focal * float(np.hypot(width, height)) / max(width, height) if focal > 0 else None,
    )


def fitted(size: tuple[int, int], longest_side: int) -> tuple[int, int]:
    """The size once shrunk, never enlarged."""
    factor = min(1.0, longest_side / max(size))
    return max(1, round(size[0] * factor)), max(1, round(size[1] * factor))


def check_whole(file: File) -> None:
    """Finds a cut-off picture without decoding it, which for thousands would take minutes."""
    with decoding(file.name), file.path.open("rb") as stream:
        if file.kind == "tiff":
            whole = _tiff_end(file) <= file.size
        else:
            with mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
                whole = _is_whole(file.kind, data)
    if not whole:
        raise Unreadable(file.name, "it is cut short")


def _is_whole(kind: str, data: mmap.mmap) -> bool:
    if kind == "jpeg":  # a thumbnail has an end marker too, but before the main picture's scan
        return data.rfind(b"\xff\xd9", _first_scan(data)) > 0
    if kind == "png":
        return data.rfind(b"IEND") > 0
    if kind == "webp":
        return int.from_bytes(data[4:8], "little") + 8 <= len(data)
    end = 0
    while kind == "heif" and end + 16 <= len(data):
        size, box, long_size = struct.unpack_from(">I4sQ", data, end)
        end += max(8, {0: len(data) - end, 1: long_size}.get(size, size))
        if box == b"mdat":
            break
    return end <= len(data)


def _first_scan(jpeg: mmap.mmap) -> int:
    at = 2
    while at + 4 <= len(jpeg) and jpeg[at] == 0xFF and jpeg[at + 1] != 0xDA:
        at += 1 if jpeg[at + 1] == 0xFF else 2 + int.from_bytes(jpeg[at + 2 : at + 4])
    return at


def _tiff_end(file: File) -> int:
    with Image.open(file.path) as image:
        tags = image.getexif()
        starts = tags.get(ExifTags.Base.StripOffsets, tags.get(ExifTags.Base.TileOffsets, 0))
        sizes = tags.get(ExifTags.Base.StripByteCounts, tags.get(ExifTags.Base.TileByteCounts, 0))
        return int(np.max(np.add(starts, sizes)))


def _read(file: File, turn: int, longest_side: int) -> Pixels:
    with decoding(file.name), Image.open(file.path) as stored:
        size = fitted(stored.size, longest_side)
        stored.draft("RGB", size)  # JPEG then decodes at a half, a quarter or an eighth
        image = stored.convert("RGB").resize(size, Image.Resampling.HAMMING, reducing_gap=3.0)
    return np.array(image.transpose(_TURNS[turn]) if turn in _TURNS else image)
