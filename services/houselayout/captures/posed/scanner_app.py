"""3D Scanner App's "All Data" export: numbered files, of which a frame may lack its picture or its depth."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from houselayout.captures.damage import decoding
from houselayout.captures.posed.depth_maps import depth_reader
from houselayout.captures.posed.frames import ARKIT_UP, pose_from_gl, posed_frame
from houselayout.captures.upload import File, Upload
from houselayout.geometry.arrays import Floats
from houselayout.model.capture import Capture, Frame, Intrinsics

_ARKIT_SIZE = (1920, 1440)


def read(upload: Upload, markers: list[File]) -> Capture:
    marker = markers[0]
    frames: list[Frame] = []
    for file in markers:
        with upload.skipping_unreadable(), decoding(file.name):
            camera = file.json()
            picture = upload.get(marker.folder, f"{file.stem}.jpg")
            frames += posed_frame(
                upload,
                picture.name if picture else file.name,
                picture,
                _intrinsics(camera),
                pose_from_gl(camera["cameraPoseARFrame"]),
                partial(_depth, upload, marker.folder, file.stem.partition("_")[2]),
            )
    upload.accept(r"(info|annotations)\.json|world_map\.arkit")
    return Capture("3d-scanner-app", tuple(frames), up=ARKIT_UP)


def _intrinsics(camera: Mapping[str, Any]) -> Intrinsics:
    fx, _, cx, _, fy, cy, *_ = camera["intrinsics"]
    # The image's size is not stated, but the projection's diagonal holds 2 fx / width and 2 fy / height.
    projection = camera.get("projectionMatrix")
    width, height = (2 * fx / projection[0], 2 * fy / projection[5]) if projection else _ARKIT_SIZE
    return Intrinsics(round(width), round(height), fx, fy, cx, cy)


def _depth(upload: Upload, folder: str, number: str) -> Callable[[], Floats] | None:
    depth = upload.get(folder, f"depth_{number}.png")
    return depth_reader(depth, upload.get(folder, f"conf_{number}.png")) if depth else None
