"""Pictures that came with their poses. Stereo still needs to know which of them see the same things."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from houselayout.geometry.arrays import Ints
from houselayout.geometry.transforms import affine, transform_points, transform_poses
from houselayout.model.progress import Progress, part
from houselayout.reconstruction.pictures import in_parallel, lens_matrix
from houselayout.reconstruction.poses.features import Features, describe, match
from houselayout.reconstruction.poses.keyframes import MAX_KEYFRAMES, Keyframes, is_walk
from houselayout.reconstruction.poses.landmarks import epipolar_errors, tracks_of
from houselayout.reconstruction.poses.posed import Posed, Shot
from houselayout.reconstruction.poses.retrieval import best_pairs
from houselayout.reconstruction.poses.sparse import SIDE_PX, SparseModel, Tracks
from houselayout.reconstruction.poses.walks import pose_walks

ENGINE = "given"
MIN_FOLLOWED_SHARE = 0.98
MAX_MISFIT_M = 0.1
FEATURE_SIDE_PX = 400
FEATURES = 500
PARTNERS = 6
MAX_TURN_COSINE = np.cos(np.radians(45))
MIN_TURN_COSINE = np.cos(np.radians(5))
MIN_STEP = 0.015  # of the capture's spread; a picture nearer than this to the last one kept adds nothing
MAX_ERROR_PX = 6.0  # phones' poses are not exact


def with_given_poses(shots: Sequence[Shot], progress: Progress) -> Posed:
    """A phone's poses are too rough for stereo, so a walk is followed again. It keeps their coordinates and unit."""
    frames = [shot.frame for shot in shots]
    if len(frames) <= MAX_KEYFRAMES and is_walk(frames):
        keyframes = Keyframes()
        keyframes.add_photos(frames, part(progress, 0, 0.2))
        if followed := _laid_on(pose_walks(keyframes, [], part(progress, 0.2, 0.9)), shots):
            return followed
        progress = part(progress, 0.9, 1)
    return _as_given(shots, progress)


def _laid_on(walk: Posed, given: Sequence[Shot]) -> Posed | None:
    """None where the walk lacks pictures, or differs from the given poses."""
    if walk.share < MIN_FOLLOWED_SHARE or not len(walk.seen):
        return None
    pose_of = {id(shot.frame): shot.camera.pose for shot in given}
    ours = np.array([shot.camera.pose for shot in walk.shots])
    theirs = np.array([pose_of[id(shot.frame)] for shot in walk.shots])
    turn = Rotation.from_matrix(theirs[:, :3, :3] @ ours[:, :3, :3].transpose(0, 2, 1)).mean().as_matrix()
    here, there = ours[:, :3, 3] @ turn.T, theirs[:, :3, 3]
    zoom = float(np.linalg.norm(there.std(0)) / np.linalg.norm(here.std(0)))
    offsets = there - zoom * here
    misfit = np.quantile(np.linalg.norm(offsets - offsets.mean(0), axis=1), 0.95) * walk.rough_metres_per_unit
    if not misfit < MAX_MISFIT_M * zoom:
        return None
    onto = affine(zoom * turn, offsets.mean(0))
    shots = [replace(s, camera=replace(s.camera, pose=transform_poses(onto, s.camera.pose))) for s in walk.shots]
    return Posed(shots, transform_points(onto, walk.points), walk.seen, [shot.camera for shot in given], [], ENGINE)


def _as_given(shots: Sequence[Shot], progress: Progress) -> Posed:
    kept = _thinned(shots)
    poses = np.array([shot.camera.pose for shot in kept])
    features = list(in_parallel(_ideal_features, kept, "finding features", part(progress, 0, 0.8)))
    model = SparseModel.unposed(np.zeros(len(kept), int), np.array([float(SIDE_PX)]), Tracks.joined([]))
    model.rotations, model.centres, model.piece[:] = poses[:, :3, :3], poses[:, :3, 3], 0
    gaps = np.linalg.norm(model.centres[:, None] - model.centres, axis=2)
    facing = poses[:, :3, 2] @ poses[:, :3, 2].T
    nearness = np.where((facing > MAX_TURN_COSINE) & (gaps > 0), -gaps * (1.2 - facing), -np.inf)
    pairs = [(first, second) for first, second in best_pairs(nearness, PARTNERS).tolist()]

    def matched(pair: tuple[int, int]) -> Ints:
        one, other = features[pair[0]], features[pair[1]]
        found = match(one, other)
        return found[epipolar_errors(model, *pair, one.xy[found[:, 0]], other.xy[found[:, 1]]) < MAX_ERROR_PX]

    matches = dict(zip(pairs, in_parallel(matched, pairs, "matching features", part(progress, 0.8, 1)), strict=True))
    model.tracks = tracks_of(features, matches)[0]
    model.points = np.full((len(model.tracks), 3), np.nan)
    model.triangulate(model.tracks, usual_depth=float(gaps.mean()) or 1.0)
    seen = model.usable(model.tracks[model.errors(model.tracks) < MAX_ERROR_PX])
    return Posed(kept, model.points, seen, [shot.camera for shot in shots], [], ENGINE)


def _thinned(shots: Sequence[Shot]) -> list[Shot]:
    centres = np.array([shot.camera.pose[:3, 3] for shot in shots])
    least = MIN_STEP * float(np.linalg.norm(centres.std(0)))
    kept = [shots[0]]
    for shot in shots[1:]:
        pose, last = shot.camera.pose, kept[-1].camera.pose
        if np.linalg.norm(pose[:3, 3] - last[:3, 3]) > least or pose[:3, 2] @ last[:3, 2] < MIN_TURN_COSINE:
            kept.append(shot)
    return kept


def _ideal_features(shot: Shot) -> Features:
    """As seen through one plain lens with a focal length of `SIDE_PX`, whatever the shot's own."""
    features = describe(shot.frame.read_image(FEATURE_SIDE_PX), FEATURES)
    if not len(features.xy):
        return features
    lens = shot.camera.intrinsics
    pixels = features.xy * max(lens.width, lens.height) / SIDE_PX + (lens.width / 2 - 0.5, lens.height / 2 - 0.5)
    flat = cv2.undistortPoints(pixels[:, None], *lens_matrix(lens))
    return replace(features, xy=SIDE_PX * np.asarray(flat, float).reshape(-1, 2))
