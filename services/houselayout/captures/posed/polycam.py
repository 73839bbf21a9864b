"""Polycam's raw export: a JSON camera for each keyframe, camera to world, OpenGL axes."""

import posixpath
from collections.abc import Callable
from functools import partial

from houselayout.captures.damage import decoding
from houselayout.captures.posed.depth_maps import depth_reader
from houselayout.captures.posed.frames import ARKIT_UP, pose_from_gl, posed_frame
from houselayout.captures.upload import File, Upload
from houselayout.geometry.arrays import Floats
from houselayout.model.capture import Capture, Frame, Intrinsics


def read(upload: Upload, markers: list[File]) -> Capture:
    marker = markers[0]
    keyframes = posixpath.dirname(marker.folder)
    # Corrected poses lie in a frame of their own, so the two sets are never mixed.
    corrected = [file for file in markers if file.folder.endswith("corrected_cameras")]
    frames: list[Frame] = []
    for file in corrected or markers:
        with upload.skipping_unreadable(), decoding(file.name):
            camera = file.json()
            folders = ("corrected_images", "images") if corrected else ("images",)
            picture = upload.get(keyframes, *(f"{folder}/{file.stem}.jpg" for folder in folders))
            lens = (float(camera[name]) for name in ("fx", "fy", "cx", "cy"))
            frames += posed_frame(
                upload,
                picture.name if picture else file.name,
                picture,
                Intrinsics(int(camera["width"]), int(camera["height"]), *lens),  # type: ignore[arg-type]
                pose_from_gl([[camera[f"t_{row}{column}"] for column in range(4)] for row in range(3)]),
                partial(_depth, upload, keyframes, file.stem),
            )
    upload.accept(r"keyframes/.+|raw\.glb|mesh_info\.json|thumbnail\.jpg|polycam\.mp4")
    return Capture("polycam", tuple(frames), up=ARKIT_UP)


def _depth(upload: Upload, keyframes: str, stem: str) -> Callable[[], Floats] | None:
    depth = upload.get(keyframes, f"depth/{stem}.png")
    return depth_reader(depth, upload.get(keyframes, f"confidence/{stem}.png")) if depth else None
