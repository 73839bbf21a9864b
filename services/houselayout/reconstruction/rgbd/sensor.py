"""A Scan from posed depth maps: check them, take out the drift, fuse them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.threads import in_threads
from houselayout.geometry.voxels import spread
from houselayout.model.capture import Capture, Frame
from houselayout.model.progress import Progress, part
from houselayout.model.rejections import no_room
from houselayout.model.scan import Scan
from houselayout.model.views import Camera, DepthView
from houselayout.reconstruction.fusion import fuse
from houselayout.reconstruction.gravity import find_up
from houselayout.reconstruction.placing import place, stated_up
from houselayout.reconstruction.rgbd.agreement import Agreement, check_agreement
from houselayout.reconstruction.rgbd.drift import remove_drift, walked
from houselayout.reconstruction.rgbd.overlap import Thumbnails, thumbnails
from houselayout.reconstruction.rgbd.pixels import pinhole_depth
from houselayout.reconstruction.samples import Samples
from houselayout.reconstruction.units import METRES_PER_UNIT, Units, find_units
from houselayout_shared.contracts.errors import CaptureRejected
from houselayout_shared.contracts.options import Options
from houselayout_shared.contracts.scene_graph import Notice

ALL_FRAMES_UP_TO = 1000
KEYFRAME_GAP_M = 0.08  # of walking and turning
MAX_KEYFRAMES = 3000
MAX_DRIFT_FRAMES = 1500
PHONE_RANGE_M = 5.0
RANGE_IN_USUAL_DEPTHS = 2.5  # for a sensor that is not known to be a phone's
SUSPECT_DEPTH_M = 4.0  # rooms are seldom seen from this far, so the unit may be feet


@dataclass(frozen=True)
class Keyframes:
    """The depth that is used, in memory and in the poses' unit."""

    cameras: list[Camera]  # every posed frame, in the order of the walk
    listed: Ints  # those for cameras.json
    chosen: Ints
    depths: list[DepthView]  # one for each that is chosen
    notes: list[Notice]


def reconstruct_rgbd(capture: Capture, options: Options, progress: Progress) -> Scan:
    progress("checking depth", 0.0)
    agreement = check_depth(capture, options)
    keyframes = _keyframes(capture, agreement)
    hint = capture.up if options.up is None else stated_up(options)
    units = Units(agreement.pose_metres)
    usual_depth = agreement.usual_depth / units.metres
    # Where depth and poses share a unit that is not the metre, only the rooms' height gives it away.
    if capture.up is None and not options.units and (options.ceiling_height or agreement.usual_depth > SUSPECT_DEPTH_M):
        rough = fuse(keyframes.depths, part(progress, 0.1, 0.2), metres_per_unit=2 / usual_depth)
        poses = np.array([view.camera.pose for view in keyframes.depths])
        units = find_units(rough, find_up(rough, poses, hint), options, units.metres)
    progress("removing drift", 0.2)
    cameras, drift_notes = _without_drift(keyframes, units.metres, hint)
    views = [
        replace(view, camera=replace(view.camera, pose=cameras[index].pose))
        for index, view in zip(keyframes.chosen, keyframes.depths, strict=True)
    ]
    reach = max(PHONE_RANGE_M, RANGE_IN_USUAL_DEPTHS * usual_depth * units.metres * (capture.up is None))
    samples = fuse(views, part(progress, 0.45, 0.95), metres_per_unit=units.metres, max_depth_m=reach)
    return place(
        samples,
        find_up(samples, np.array([view.camera.pose for view in views]), hint),
        units.metres,
        units.scale,
        cameras=[cameras[index] for index in keyframes.listed],
        warnings=[*keyframes.notes, *agreement.notes, *units.notes, *drift_notes],
        engines={
            "poses": "given, with drift removed" if drift_notes else "given",
            "depth": "sensor",
            "surface": "fusion",
        },
    )


def check_depth(capture: Capture, options: Options) -> Agreement:
    views = [DepthView(_camera(frame), partial(_depth_or_none, frame)) for frame in capture.frames if frame.read_depth]
    return check_agreement(views, METRES_PER_UNIT[options.units] if options.units else None)


def _camera(frame: Frame) -> Camera:
    assert frame.intrinsics is not None and frame.pose is not None  # readers give depth only with both
    return Camera(frame.name, frame.intrinsics, frame.pose, frame.time)


def _depth_or_none(frame: Frame, failures: list[str] | None = None) -> Floats:
    """An empty map in place of a damaged one."""
    try:
        if frame.read_depth:
            return frame.read_depth()
    except CaptureRejected as error:
        if failures is not None:
            failures.append(error.message.partition(". Export")[0])
    return np.zeros((8, 8), np.float32)


def _keyframes(capture: Capture, agreement: Agreement) -> Keyframes:
    frames = capture.frames
    poses = agreement.corrected(np.array([frame.pose for frame in frames]))
    cameras = [replace(_camera(frame), pose=pose) for frame, pose in zip(frames, poses, strict=True)]
    chosen = np.flatnonzero([frame.read_depth is not None for frame in frames])
    if len(chosen) > ALL_FRAMES_UP_TO:
        distances = walked(_scaled(poses[chosen], agreement.pose_metres))
        gap = max(KEYFRAME_GAP_M, distances[-1] / MAX_KEYFRAMES)
        chosen = chosen[np.unique(distances // gap, return_index=True)[1]]
    failures: list[str] = []

    def loaded(index: int) -> DepthView:
        depth, lens = pinhole_depth(_depth_or_none(frames[index], failures), cameras[index].intrinsics)
        depth = depth * np.float32(agreement.depth_metres / agreement.pose_metres)
        return DepthView(replace(cameras[index], intrinsics=lens), lambda: depth)

    depths = list(in_threads(loaded, chosen))
    if len(failures) == len(chosen):
        raise no_room(min(failures))
    message = f"{len(failures)} depth maps were left out. {'. '.join(sorted(failures)[:20])}."
    is_video = frames[0].time is not None
    listed = np.array([i for i in (chosen if is_video else range(len(frames))) if frames[i].has_picture], int)
    return Keyframes(
        cameras, listed, chosen, depths, [Notice(code="files_skipped", message=message)] if failures else []
    )


def _without_drift(keyframes: Keyframes, metres: float, hint: Floats | None) -> tuple[Sequence[Camera], list[Notice]]:
    some = spread(len(keyframes.chosen), MAX_DRIFT_FRAMES)
    small = thumbnails([keyframes.depths[index] for index in some]).scaled(metres)
    poses = _scaled(np.array([camera.pose for camera in keyframes.cameras]), metres)
    frames = keyframes.chosen[some]
    better = remove_drift(poses, find_up(_glimpse(small, poses[frames]), poses[frames], hint), small, frames)
    if better is None:
        return keyframes.cameras, []
    moved = np.linalg.norm(better[:, :3, 3] - poses[:, :3, 3], axis=1).max()
    message = (
        f"The recorded poses had drifted. They were moved by up to {moved:.2f} m, so that surfaces seen twice meet."
    )
    cameras = [replace(c, pose=pose) for c, pose in zip(keyframes.cameras, _scaled(better, 1 / metres), strict=True)]
    return cameras, [Notice(code="drift_removed", message=message)]


def _glimpse(small: Thumbnails, poses: Floats) -> Samples:
    """Enough of the surfaces to tell which way is up."""
    turn, known = poses[:, :3, :3].transpose(0, 2, 1), small.probes[..., 2] > 0
    if not known.any():
        raise no_room("Its depth maps are empty")
    points = small.probes[..., :3] @ turn + poses[:, None, :3, 3]
    return Samples(points[known], (small.probes[..., 3:] @ turn)[known], True, spacing=0.08, noise=0.02)


def _scaled(poses: Floats, factor: float) -> Floats:
    scaled = poses.copy()
    scaled[:, :3, 3] *= factor
    return scaled
