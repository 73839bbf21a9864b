"""A Scan from posed depth maps: check them, take out the drift, fuse them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from houselayout.geometry.arrays import Floats
from houselayout.geometry.transforms import scaled_poses
from houselayout.geometry.voxels import spread
from houselayout.model.capture import Capture
from houselayout.model.progress import Progress, part
from houselayout.model.rejections import no_room
from houselayout.model.scan import Scan
from houselayout.model.views import Camera
from houselayout.reconstruction.fusion import fuse
from houselayout.reconstruction.gravity import find_up
from houselayout.reconstruction.learned.sensed import label_frames
from houselayout.reconstruction.placing import place, stated_up
from houselayout.reconstruction.rgbd.drift import remove_drift
from houselayout.reconstruction.rgbd.keyframes import Keyframes, check_depth, choose_keyframes
from houselayout.reconstruction.rgbd.overlap import Thumbnails, thumbnails
from houselayout.reconstruction.samples import Samples
from houselayout.reconstruction.units import METRES_PER_UNIT, Units, find_units
from houselayout_shared.contracts.options import Options
from houselayout_shared.contracts.scene_graph import Notice, Scale

MAX_DRIFT_FRAMES = 1500
FITTED_SCALE = Scale(source="sensor", uncertainty=0.02)  # of poses that took their scale from the depth
PHONE_RANGE_M = 5.0
RANGE_IN_USUAL_DEPTHS = 2.5  # for a sensor that is not known to be a phone's
SUSPECT_DEPTH_M = 4.0  # rooms are seldom seen from this far, so the unit may be feet


def reconstruct_rgbd(capture: Capture, options: Options, progress: Progress) -> Scan:
    progress("checking depth", 0.0)
    agreement = check_depth(capture, options)
    keyframes = choose_keyframes(capture, agreement)
    hint = capture.up if options.up is None else stated_up(options)
    is_round = agreement.pose_metres in METRES_PER_UNIT.values()
    units = Units(agreement.pose_metres) if is_round else Units(agreement.pose_metres, FITTED_SCALE)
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
    up = find_up(samples, np.array([view.camera.pose for view in views]), hint)
    sightings, labeller = label_frames(capture.frames, views, up, part(progress, 0.95, 1))
    return place(
        samples,
        up,
        units.metres,
        units.scale,
        cameras=[cameras[index] for index in keyframes.listed],
        sightings=sightings,
        warnings=[*keyframes.notes, *agreement.notes, *units.notes, *drift_notes],
        engines={
            "poses": "given, with drift removed" if drift_notes else "given",
            "depth": "sensor",
            "surface": "fusion",
            **labeller,
        },
    )


def _without_drift(keyframes: Keyframes, metres: float, hint: Floats | None) -> tuple[Sequence[Camera], list[Notice]]:
    some = spread(len(keyframes.chosen), MAX_DRIFT_FRAMES)
    small = thumbnails([keyframes.depths[index] for index in some]).scaled(metres)
    poses = scaled_poses(np.array([camera.pose for camera in keyframes.cameras]), metres)
    frames = keyframes.chosen[some]
    better = remove_drift(poses, find_up(glimpse(small, poses[frames]), poses[frames], hint), small, frames)
    if better is None:
        return keyframes.cameras, []
    moved = np.linalg.norm(better[:, :3, 3] - poses[:, :3, 3], axis=1).max()
    message = (
        f"The recorded poses had drifted. They were moved by up to {moved:.2f} m, so that surfaces seen twice meet."
    )
    cameras = [
        replace(c, pose=pose) for c, pose in zip(keyframes.cameras, scaled_poses(better, 1 / metres), strict=True)
    ]
    return cameras, [Notice(code="drift_removed", message=message)]


def glimpse(small: Thumbnails, poses: Floats) -> Samples:
    """Enough of the surfaces to tell which way is up, and roughly what was seen. In metres."""
    turn, known = poses[:, :3, :3].transpose(0, 2, 1), small.probes[..., 2] > 0
    if not known.any():
        raise no_room("Its depth maps are empty")
    points = small.probes[..., :3] @ turn + poses[:, None, :3, 3]
    return Samples(points[known], (small.probes[..., 3:] @ turn)[known], True, spacing=0.08, noise=0.02)
