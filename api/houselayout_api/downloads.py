"""Sends stored bytes with their type, an ETag and ranges."""

import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from urllib.parse import quote

from fastapi import Request, Response
from fastapi.responses import StreamingResponse

from houselayout_api.problems import problem

BINARY = "application/octet-stream"
MEDIA_TYPES = {
    ".csv": "text/csv; charset=utf-8",
    ".dxf": "image/vnd.dxf",
    ".glb": "model/gltf-binary",
    ".ifc": "application/x-step",
    ".json": "application/json",
    ".pdf": "application/pdf",
    ".svg": "image/svg+xml",
}
ONE_RANGE = re.compile(r"bytes=(\d{0,18})-(\d{0,18})", re.ASCII)

Reader = Callable[[int, int], Iterator[bytes]]  # from a start and a length


def media_type_of(name: str) -> str:
    return MEDIA_TYPES.get(PurePosixPath(name).suffix, BINARY)


def download(request: Request, name: str, media_type: str, size: int, etag: str, read: Reader) -> Response:
    headers = {
        "ETag": etag,
        "Accept-Ranges": "bytes",
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(PurePosixPath(name).name, safe='')}",
        "Content-Security-Policy": "sandbox",
    }
    known = [tag.strip().removeprefix("W/") for tag in request.headers.get("if-none-match", "").split(",")]
    if etag in known or "*" in known:
        return Response(status_code=304, headers=headers)
    asked = _asked_range(request.headers.get("range", ""), size)
    status, span = 200, range(size)
    if asked is not None and request.headers.get("if-range", etag) == etag:
        if not asked:
            detail = f"The file has {size:,} bytes."
            return problem("range_not_satisfiable", detail, headers={"Content-Range": f"bytes */{size}"})
        status, span = 206, asked
        headers["Content-Range"] = f"bytes {span.start}-{span.stop - 1}/{size}"
    headers["Content-Length"] = str(len(span))
    if request.method == "HEAD" or not span:
        return Response(None, status, headers, media_type)
    blocks = read(span.start, len(span))
    # Reading the first block here lets a store that is away be answered with a 503, not with a broken file.
    return StreamingResponse(itertools.chain([next(blocks)], blocks), status, headers, media_type)


def _asked_range(header: str, size: int) -> range | None:
    """Anything but one well-formed range is ignored, as RFC 9110 allows."""
    match = ONE_RANGE.fullmatch(header)
    if not match or not any(match.groups()):
        return None
    first, last = match.groups()
    if not first:
        return range(max(size - int(last), 0), size)
    return range(int(first), min(int(last) + 1, size) if last else size)
