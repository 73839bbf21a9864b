"""nerfstudio's transforms.json: camera to world, OpenGL axes, and no promise of gravity or scale."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from houselayout.captures.damage import decoding
from houselayout.captures.kinds import PICTURES
from houselayout.captures.pictures import open_photo
from houselayout.captures.posed.depth_maps import DEPTH_KINDS, depth_reader
from houselayout.captures.posed.frames import pose_from_gl, posed_frame, unsupported_lens
from houselayout.captures.upload import File, Upload, natural_order
from houselayout.geometry.arrays import Floats
from houselayout.model.capture import Capture, Frame, Intrinsics

_MODELS = ("OPENCV", "PINHOLE", "SIMPLE_PINHOLE", "SIMPLE_RADIAL", "RADIAL")
_MISSING = "the poses name it, but it is not in the capture"


def read(upload: Upload, markers: list[File]) -> Capture:
    marker = min(markers, key=lambda file: len(file.name))
    document = marker.json()
    frames: list[Frame] = []
    with decoding(marker.name):
        for entry in document["frames"]:
            frames += _frame(upload, marker, {**document, **entry})
    upload.accept(r"transforms[^/]*\.json|sparse_pc\.ply|(images|depths?|masks)_[248]/[^/]+|colmap/.+")
    return Capture("nerfstudio", tuple(sorted(frames, key=lambda frame: natural_order(frame.name))))


def _frame(upload: Upload, marker: File, entry: Mapping[str, Any]) -> list[Frame]:
    def find(field: str, kinds: tuple[str, ...]) -> File | None:
        reference = entry.get(field)
        file = upload.resolve(marker.folder, reference, kinds) if reference else None
        if reference and file is None:
            upload.skipped[reference] = _MISSING
        return file

    def depth() -> Callable[[], Floats] | None:
        unit = entry.get("depth_unit_scale_factor", entry.get("integer_depth_scale"))
        return depth_reader(depth_file, unit=unit and float(unit)) if depth_file else None

    if (model := entry.get("camera_model", "OPENCV")) not in _MODELS:
        raise unsupported_lens(marker.name, model)
    picture = find("file_path", PICTURES)
    depth_file = find("depth_file_path", DEPTH_KINDS) or find("depth_path", DEPTH_KINDS)
    with upload.skipping_unreadable():
        if source := picture or depth_file:
            size = open_photo(picture, upright=False).size if picture and "w" not in entry else (entry["w"], entry["h"])
            pose = pose_from_gl(entry["transform_matrix"])
            return posed_frame(upload, source.name, picture, _intrinsics(entry, *size), pose, depth)
    return []


def _intrinsics(entry: Mapping[str, Any], width: int, height: int) -> Intrinsics:
    from_angle = "fl_x" not in entry and "camera_angle_x" in entry
    fx = float(width / 2 / np.tan(entry["camera_angle_x"] / 2) if from_angle else entry["fl_x"])
    distortion = tuple(float(entry.get(name, 0)) for name in ("k1", "k2", "p1", "p2", "k3"))
    centre = float(entry.get("cx", width / 2)), float(entry.get("cy", height / 2))
    fy = float(entry.get("fl_y", fx))
    return Intrinsics(int(width), int(height), fx, fy, *centre, distortion if any(distortion) else ())
