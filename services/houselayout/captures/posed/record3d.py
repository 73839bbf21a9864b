"""Record3D, as an .r3d archive or as its EXR and JPG export: camera to world, OpenGL axes, depth in metres."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from houselayout.captures.damage import decoding
from houselayout.captures.posed.depth_maps import depth_reader, lzfse_depth_reader
from houselayout.captures.posed.frames import ARKIT_UP, pose_from_gl, posed_frame
from houselayout.captures.upload import File, Upload
from houselayout.geometry.arrays import Floats
from houselayout.geometry.transforms import affine, rotation_from_quaternion
from houselayout.model.capture import Capture, Frame, Intrinsics

_LIDAR_SIDES = (192, 256)  # early versions do not state the depth's size


def read(upload: Upload, markers: list[File]) -> Capture:
    marker = markers[0]
    metadata = marker.json()
    frames: list[Frame] = []
    with decoding(marker.name):
        fx, _, _, _, fy, _, cx, cy, _ = metadata["K"]  # column-major
        lenses = metadata.get("perFrameIntrinsicCoeffs") or []
        for number, numbers in enumerate(np.array(metadata["poses"], float)):
            lens = lenses[number] if number < len(lenses) else (fx, fy, cx, cy)
            picture = upload.get(marker.folder, f"rgbd/{number}.jpg", f"rgb/{number}.jpg")
            frames += posed_frame(
                upload,
                picture.name if picture else f"{marker.name}#{number}",
                picture,
                Intrinsics(int(metadata["w"]), int(metadata["h"]), *lens[:4]),
                pose_from_gl(affine(rotation_from_quaternion(numbers[:4]), numbers[4:])),
                partial(_depth, upload, marker.folder, number, metadata),
            )
    upload.accept(r"icon|sound\.m4a")
    return Capture("record3d", tuple(frames), up=ARKIT_UP)


def _depth(upload: Upload, folder: str, number: int, metadata: Mapping[str, Any]) -> Callable[[], Floats] | None:
    if exr := upload.get(folder, f"depth/{number}.exr"):
        return depth_reader(exr, unit=1.0)
    if packed := upload.get(folder, f"rgbd/{number}.depth"):
        width, height = sorted(_LIDAR_SIDES, reverse=metadata["w"] > metadata["h"])
        shape = int(metadata.get("dh", height)), int(metadata.get("dw", width))
        return lzfse_depth_reader(packed, upload.get(folder, f"rgbd/{number}.conf"), shape)
    return None
