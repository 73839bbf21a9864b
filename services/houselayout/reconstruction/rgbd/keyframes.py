"""Which of a capture's depth maps are used, read once and in one unit."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.threads import in_threads
from houselayout.geometry.transforms import scaled_poses
from houselayout.geometry.voxels import spread
from houselayout.model.capture import Capture, Frame
from houselayout.model.views import Camera, DepthView
from houselayout.reconstruction.rgbd.agreement import Agreement, check_agreement
from houselayout.reconstruction.rgbd.drift import walked
from houselayout.reconstruction.rgbd.pixels import pinhole_depth
from houselayout.reconstruction.units import METRES_PER_UNIT
from houselayout_shared.contracts.errors import CaptureRejected
from houselayout_shared.contracts.options import Options
from houselayout_shared.contracts.scene_graph import Notice

ALL_FRAMES_UP_TO = 1000
KEYFRAME_GAP_M = 0.08  # of walking and turning
MAX_KEYFRAMES = 3000


@dataclass(frozen=True)
class Keyframes:
    """The depth that is used, in memory and in the poses' unit."""

    cameras: list[Camera]  # every posed frame, in the order of the walk
    listed: Ints  # those for cameras.json
    chosen: Ints
    depths: list[DepthView]  # one for each that is chosen
    notes: list[Notice]


def check_depth(capture: Capture, options: Options) -> Agreement:
    frames = [frame for frame in capture.frames if frame.read_depth]
    failures: list[CaptureRejected] = []
    some = [frames[index] for index in spread(len(frames), 20)]
    if not any(_depth_or_none(frame, failures).any() for frame in some) and failures:
        raise failures[0]
    views = [DepthView(_camera(frame), partial(_depth_or_none, frame, [])) for frame in frames]
    return check_agreement(views, METRES_PER_UNIT[options.units] if options.units else None)


def _camera(frame: Frame) -> Camera:
    assert frame.intrinsics is not None and frame.pose is not None  # readers give depth only with both
    return Camera(frame.name, frame.intrinsics, frame.pose, frame.time)


def _depth_or_none(frame: Frame, failures: list[CaptureRejected]) -> Floats:
    """An empty map in place of a damaged one."""
    try:
        if frame.read_depth:
            return frame.read_depth()
    except CaptureRejected as error:
        failures.append(error)
    return np.zeros((8, 8), np.float32)


def choose_keyframes(capture: Capture, agreement: Agreement, most: int = MAX_KEYFRAMES) -> Keyframes:
    frames = capture.frames
    poses = agreement.corrected(np.array([frame.pose for frame in frames]))
    cameras = [replace(_camera(frame), pose=pose) for frame, pose in zip(frames, poses, strict=True)]
    chosen = np.flatnonzero([frame.read_depth is not None for frame in frames])
    if len(chosen) > ALL_FRAMES_UP_TO:
        distances = walked(scaled_poses(poses[chosen], agreement.pose_metres))
        gap = max(KEYFRAME_GAP_M, distances[-1] / MAX_KEYFRAMES)
        chosen = chosen[np.unique(distances // gap, return_index=True)[1]]
    chosen = chosen[spread(len(chosen), most)]
    failures: list[CaptureRejected] = []

    def loaded(index: int) -> DepthView:
        depth, lens = pinhole_depth(_depth_or_none(frames[index], failures), cameras[index].intrinsics)
        depth = depth * np.float32(agreement.depth_metres / agreement.pose_metres)
        return DepthView(replace(cameras[index], intrinsics=lens), lambda: depth)

    depths = list(in_threads(loaded, chosen.tolist()))
    causes = sorted(failure.message.partition(". ")[0] for failure in failures)
    message = f"{len(failures)} depth maps were left out. {'. '.join(causes[:20])}."
    is_video = frames[0].time is not None
    listed = np.array([i for i in (chosen if is_video else range(len(frames))) if frames[i].has_picture], int)
    return Keyframes(
        cameras, listed, chosen, depths, [Notice(code="files_skipped", message=message)] if failures else []
    )
