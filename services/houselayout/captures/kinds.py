"""What a file is, by its first bytes."""

import re
from pathlib import Path

HEAD_BYTES = 8192

PICTURES = ("jpeg", "png", "webp", "tiff", "heif")
VIDEOS = ("mp4", "matroska", "avi")
ARCHIVES = ("zip", "tar", "gzip", "bzip2", "xz")

_SIGNATURES = {
    "empty": rb"\Z",
    "jpeg": rb"\xff\xd8\xff",
    "png": rb"\x89PNG",
    "webp": rb"RIFF....WEBP",
    "tiff": rb"II[*+]\0|MM\0[*+]",
    "heif": rb"....ftyp(hei[cxms]|hev[cx]|m[is]f1|avif)",
    "mp4": rb"....ftyp|\0...(moov|mdat|wide)",
    "matroska": rb"\x1a\x45\xdf\xa3",
    "avi": rb"RIFF....AVI ",
    "zip": rb"PK(\x03\x04|\x05\x06)",
    "tar": rb".{257}ustar",
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh\d",
    "xz": rb"\xfd7zXZ",
    "las": rb"LASF",
    "e57": rb"ASTM-E57",
    "glb": rb"glTF",
    "exr": rb"\x76\x2f\x31\x01",
    "npy": rb"\x93NUMPY",
    "ply": rb"(\xef\xbb\xbf)?\s*ply\s",
    "pcd": rb"(\xef\xbb\xbf)?(\s*#[^\n]*\n)*\s*(VERSION[^\n]*\s+)?FIELDS\s",
    "utf-16": rb"\xff\xfe|\xfe\xff",
    "binary": rb".*?\0",
    "json": rb"(\xef\xbb\xbf)?\s*[{\[]",
    "obj": rb"(\xef\xbb\xbf|.*?[\r\n])[ \t]*v[ \t]+[-+.\d]|v[ \t]+[-+.\d]",
    "table": rb".*?[-+.\d][\"\t ]*[,;|\t ][\"\t ]*[-+.\d]+(?:[eE][-+]?\d+)?[\"\t ]*[,;|\t ][\"\t ]*[-+.\d]",
}
_PATTERNS = {kind: re.compile(signature, re.DOTALL) for kind, signature in _SIGNATURES.items()}


def kind_of(path: Path) -> str:
    with path.open("rb") as stream:
        head = stream.read(HEAD_BYTES)
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.match(head)), "text")
