"""Stray Scanner: a video, a depth map for each of its frames, and camera-to-world poses with OpenCV axes."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from houselayout.captures.damage import Unreadable, decoding
from houselayout.captures.posed.depth_maps import depth_reader
from houselayout.captures.posed.frames import ARKIT_UP, check_lens, rigid
from houselayout.captures.tables import read_table
from houselayout.captures.upload import File, Upload
from houselayout.captures.videos import VideoFile
from houselayout.geometry.transforms import affine, rotation_from_quaternion
from houselayout.model.capture import Capture, Frame, Intrinsics

_POSE = ("frame", "x", "y", "z", "qx", "qy", "qz", "qw")
_LENS = ("fx", "fy", "cx", "cy")


def read(upload: Upload, markers: list[File]) -> Capture:
    marker = markers[0]
    table = read_table(marker)
    with decoding(marker.name):
        names = _POSE + (_LENS if set(_LENS) <= set(table.names) else ())
        rows = [dict(zip(names, row, strict=True)) for chunk in table.chunks(table.named(names)) for row in chunk]
    video_file = upload.get(marker.folder, "rgb.mp4")
    if video_file is None:
        raise Unreadable(marker.name, "there is no rgb.mp4 beside it")
    video = VideoFile(video_file)
    upload.accept(r"imu\.csv|camera_matrix\.csv|distortion/\d+\.bin")
    if all(np.isnan(row["qw"]) for row in rows):  # phones without LiDAR may record no poses
        return Capture("video", videos=(video.as_video(),))
    lens = {} if "fx" in names else _shared_lens(upload, marker)
    # A video that is one frame short has lost its first.
    lost = int(len(video.times) == len(rows) - 1)
    frames: list[Frame] = []
    for position, row in enumerate(rows):
        with upload.skipping_unreadable(), decoding(marker.name):
            frame = _frame(marker, video, position - lost, {**lens, **row})
            frames.append(frame)
            frames[-1] = _with_depth(upload, marker, frame, int(row["frame"]))
    return Capture("stray", tuple(frames), up=ARKIT_UP)


def _shared_lens(upload: Upload, marker: File) -> dict[str, float]:
    file = upload.get(marker.folder, "camera_matrix.csv")
    if file is None:
        raise Unreadable(marker.name, "there is no camera_matrix.csv beside it")
    with decoding(file.name):
        (fx, _, cx), (_, fy, cy), _ = next(read_table(file).chunks((0, 1, 2)))
    return {"fx": fx, "fy": fy, "cx": cx, "cy": cy}


def _frame(marker: File, video: VideoFile, index: int, row: Mapping[str, float]) -> Frame:
    name = f"{marker.folder}/rgb.mp4#{int(row['frame'])}".lstrip("/")
    rotation = rotation_from_quaternion(np.array([row["qx"], row["qy"], row["qz"], row["qw"]]))
    intrinsics = Intrinsics(*video.stored_size, row["fx"], row["fy"], row["cx"], row["cy"])
    check_lens(name, intrinsics)
    nearest = min(max(index, 0), len(video.times) - 1)
    return Frame(
        name=name,
        size=video.stored_size,
        read_image=partial(video.read_frame, nearest),
        intrinsics=intrinsics,
        pose=rigid(name, affine(rotation, np.array([row["x"], row["y"], row["z"]]))),
        time=float(video.times[nearest]),
        has_picture=index == nearest,
    )


def _with_depth(upload: Upload, marker: File, frame: Frame, number: int) -> Frame:
    depth = upload.get(marker.folder, f"depth/{number:06}.png", f"depth/{number:06}.npy")
    confidence = upload.get(marker.folder, f"confidence/{number:06}.png")
    return replace(frame, read_depth=depth_reader(depth, confidence)) if depth else frame
