"""Poses for videos and for photos taken in order, with any loose photos placed among them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from houselayout.geometry.arrays import Ints
from houselayout.geometry.transforms import affine
from houselayout.model.capture import Frame
from houselayout.model.progress import Progress, part
from houselayout.reconstruction.pictures import in_parallel
from houselayout.reconstruction.poses.calibration import estimate_focal
from houselayout.reconstruction.poses.description import describe_picture
from houselayout.reconstruction.poses.features import Features, match
from houselayout.reconstruction.poses.joining import join_pieces, known_pairs
from houselayout.reconstruction.poses.keyframes import Keyframes
from houselayout.reconstruction.poses.landmarks import Matches, epipolar_errors
from houselayout.reconstruction.poses.odometry import MIN_SHARED, NARROWING_PX, START_GAP, Odometry
from houselayout.reconstruction.poses.posed import Posed, camera_of, lenses_of
from houselayout.reconstruction.poses.resection import Resection, refined
from houselayout.reconstruction.poses.retrieval import best_pairs, likeness
from houselayout.reconstruction.poses.sparse import SIDE_PX, SparseModel, Tracks

ENGINE = "optical-flow odometry with checked loops"
FEATURES = 1200
MAX_ALL_DESCRIBED = 300  # keyframes; of a longer walk, every second one gets features
MAX_EPIPOLAR_PX = 2.0
RETRIEVED_LOOPS = 8


def pose_walks(keyframes: Keyframes, loose: Sequence[Frame], progress: Progress) -> Posed:
    frames = [*keyframes.frames, *loose]
    model = SparseModel.unposed(*lenses_of(frames), Tracks.joined(keyframes.corners))
    model.motions[: len(keyframes.frames)] = keyframes.motions
    wanted = (np.arange(len(frames)) % 2 == 0) | (len(frames) <= MAX_ALL_DESCRIBED)
    wanted[len(keyframes.frames) :] = True
    describing = in_parallel(
        lambda row: describe_picture(frames[row].read_image(SIDE_PX), FEATURES * int(wanted[row])),
        range(len(frames)),
        "finding features",
        part(progress, 0.15, 0.5),
    )
    # The first result sets all the others going, on the cores that odometry leaves idle.
    described = list(islice(describing, 1))
    _follow(model, part(progress, 0.15, 0.2))
    if (model.piece < 0).all():
        return Posed.of(model, frames, ENGINE)

    described += describing
    features = [each.features for each in described]
    matches = _neighbour_matches(model, features, part(progress, 0.5, 0.55))
    alike = best_pairs(np.where(known_pairs(model.piece, matches), -np.inf, likeness(features)), RETRIEVED_LOOPS)
    model = join_pieces(model, described, matches, alike, part(progress, 0.55, 1))
    return _with_the_photos_between(Posed.of(model, frames, ENGINE), model, keyframes)


def _follow(model: SparseModel, progress: Progress) -> None:
    odometry = Odometry(model, progress)
    for lens in np.flatnonzero(np.isnan(model.lenses[:, 0])):
        pairs = [odometry.shared(row) for row in np.flatnonzero(model.lens_of[:-START_GAP] == lens).tolist()]
        model.lenses[lens, 0] = estimate_focal([(one.xy, other.xy) for one, other in pairs])
    odometry.run()


def _neighbour_matches(model: SparseModel, features: Sequence[Features], progress: Progress) -> Matches:
    rows = [row for row, each in enumerate(features) if len(each.xy) and model.piece[row] >= 0]
    pairs = [pair for gap in (1, 2) for pair in zip(rows, rows[gap:], strict=False) if model.together(*pair)]

    def matched(pair: tuple[int, int]) -> Ints:
        one, other = features[pair[0]], features[pair[1]]
        found = match(one, other)
        return found[epipolar_errors(model, *pair, one.xy[found[:, 0]], other.xy[found[:, 1]]) < MAX_EPIPOLAR_PX]

    return dict(zip(pairs, in_parallel(matched, pairs, "matching features", progress), strict=True))


def _with_the_photos_between(posed: Posed, model: SparseModel, keyframes: Keyframes) -> Posed:
    cameras, missed = list(posed.cameras), list(posed.missed)
    placed = np.zeros(len(model.points), bool)
    placed[model.tracks.point] = True
    for photo, keyframe, followed in keyframes.between:
        known = np.flatnonzero(followed.ids < len(placed))
        known = known[placed[followed.ids[known]]]
        if model.piece[keyframe] < 0 or len(known) < MIN_SHARED:
            missed.append(photo)
            continue
        start = Resection(model.rotations[keyframe], model.centres[keyframe], placed[followed.ids[known]])
        points = model.points[followed.ids[known]]
        found = refined(model, keyframe, points, followed.xy[known], start, NARROWING_PX[:, None])
        cameras.append(replace(camera_of(model, keyframe, photo), pose=affine(found.rotation, found.centre)))
    return replace(posed, cameras=cameras, missed=missed)
