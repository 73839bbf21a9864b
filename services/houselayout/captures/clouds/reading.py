"""The cloud or mesh of a capture, from one file or from several of one format."""

import filecmp
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from houselayout.captures.clouds.gathering import Chunk, gather
from houselayout.captures.clouds.meshes import is_mesh, joined, read_mesh
from houselayout.captures.clouds.ply import read_ply
from houselayout.captures.clouds.records import read_pcd
from houselayout.captures.clouds.text import read_text
from houselayout.captures.damage import Unreadable, decoding
from houselayout.captures.kinds import PICTURES, VIDEOS
from houselayout.captures.upload import File, Upload
from houselayout.model.capture import Capture, Geometry
from houselayout_shared.contracts.scene_graph import Notice

KINDS = ("e57", "las", "glb", "obj", "ply", "pcd", "table")  # where one scan comes in several, the first is used
GLTF_UP = (0.0, 1.0, 0.0)
MAX_PREVIEWS = 10  # pictures that come with a scan
MIN_TABLE_BYTES = 50_000  # among other files, a smaller table is notes rather than a scan


def read(upload: Upload) -> Capture | None:
    files = [file for file in upload.files if file.kind in KINDS and file.name not in upload.used]
    if len(upload.files) > 1:
        has_footage = any(file.kind in VIDEOS for file in upload.files) or (
            sum(file.kind in PICTURES for file in upload.files) > MAX_PREVIEWS
        )
        files = [file for file in files if file.kind != "table" or _is_cloud_table(file, has_footage)]
    if not files:
        return None
    ranks = {file: _rank(file) for file in files}
    chosen = _without_copies([file for file in files if ranks[file] == min(ranks.values())], upload)
    upload.used.update(file.name for file in chosen)
    names = ", ".join(file.name for file in chosen)
    geometry = joined([_mesh(file) for file in chosen]) if is_mesh(chosen[0]) else gather(_chunks(chosen))
    if not len(geometry.points):
        raise Unreadable(names, "it holds no points")
    if chosen[0].kind == "glb":
        geometry = replace(geometry, standard_up=np.array(GLTF_UP))
    upload.accept(r"[^/]+\.mtl")
    notes = (Notice(code="files_merged", message=f"Read as parts of one registered scan: {names}."),)
    kind = "xyz" if chosen[0].kind == "table" else chosen[0].kind
    return Capture(kind, geometry=geometry, notes=notes if len(chosen) > 1 else ())


def _without_copies(files: list[File], upload: Upload) -> list[File]:
    """A scan that was downloaded twice is not two parts."""
    by_size: dict[int, list[File]] = defaultdict(list)
    for file in files:
        alike = by_size[file.size]
        if twin := next((other for other in alike if filecmp.cmp(other.path, file.path, shallow=False)), None):
            upload.skipped[file.name] = f"the same as {twin.name}"
        else:
            alike.append(file)
    return [file for file in files if file.name not in upload.skipped]


def _is_cloud_table(file: File, has_footage: bool) -> bool:
    """Beside footage, a table of numbers is more likely a log of the phone's sensors."""
    suffixes = (".xyz", ".pts", ".ptx") + (() if has_footage else (".txt", ".csv", ".asc", ".tsv"))
    return file.size >= MIN_TABLE_BYTES and file.suffix in suffixes


def _rank(file: File) -> tuple[int, bool]:
    with decoding(file.name):
        return KINDS.index(file.kind), not is_mesh(file)


def _mesh(file: File) -> Geometry:
    with decoding(file.name):
        return read_mesh(file)


def _chunks(files: list[File]) -> Iterator[Chunk]:
    for file in files:
        with decoding(file.name):
            if file.kind == "las":
                from houselayout.captures.clouds.las import read_las

                yield from read_las(file)
            elif file.kind == "e57":
                from houselayout.captures.clouds.e57 import read_e57

                yield from read_e57(file)
            else:
                yield from {"ply": read_ply, "pcd": read_pcd, "table": read_text}[file.kind](file)
