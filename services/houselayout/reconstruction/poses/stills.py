"""Poses for photos in no order, and for panoramas: the pairs are chosen here, and COLMAP maps them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from houselayout.geometry.arrays import Ints
from houselayout.model.capture import Frame
from houselayout.model.progress import Progress, part
from houselayout.reconstruction.pictures import in_parallel
from houselayout.reconstruction.poses.calibration import estimate_focal
from houselayout.reconstruction.poses.colmap import map_with_colmap
from houselayout.reconstruction.poses.description import describe_picture
from houselayout.reconstruction.poses.features import Features, match, verified_matches
from houselayout.reconstruction.poses.joining import join_pieces
from houselayout.reconstruction.poses.landmarks import Matches
from houselayout.reconstruction.poses.lookalikes import without_patterns
from houselayout.reconstruction.poses.posed import Posed, lenses_of
from houselayout.reconstruction.poses.retrieval import best_pairs, likeness
from houselayout.reconstruction.poses.shortcuts import find_shortcuts
from houselayout.reconstruction.poses.sparse import SparseModel, Tracks

ENGINE = "COLMAP with checked loops"
FEATURE_SIDE_PX = 1024
FEATURES = 3000
GLANCES = 12_000  # pairs that look alike, tried on their largest features only
MIN_GLANCES_EACH = 30
GLANCE_FEATURES = 500
MIN_GLANCE_MATCHES = 4
MATCHED = 10  # the best of those, matched in full
WANTED_MATCHES = 200  # a pair that promises more is matched on fewer features; the mapper's time goes with them
LEAST_FEATURES = 800
MIN_PARTNERS = 5  # a picture left with fewer is matched in full with more
MORE_MATCHED = 20


def pose_stills(frames: Sequence[Frame], panorama_of: Ints, scratch: Path, progress: Progress) -> Posed:
    """`panorama_of` numbers the panorama that each frame is a face of, or is -1."""
    if not frames:
        return Posed([], np.zeros((0, 3)), Tracks.joined([]), [], [], ENGINE)
    described = list(
        in_parallel(
            lambda frame: describe_picture(frame.read_image(FEATURE_SIDE_PX), FEATURES),
            frames,
            "finding features",
            part(progress, 0, 0.25),
        )
    )
    features = [each.features for each in described]
    matches = without_patterns(_matches(features, panorama_of, part(progress, 0.25, 0.55)), features)
    model = SparseModel.unposed(*lenses_of(frames), Tracks.joined([]))
    for lens in np.flatnonzero(np.isnan(model.lenses[:, 0])):
        own = [(pair, rows) for pair, rows in matches.items() if (model.lens_of[[*pair]] == lens).all()]
        model.lenses[lens, 0] = estimate_focal(
            [(features[a].xy[m[:, 0]], features[b].xy[m[:, 1]]) for (a, b), m in own]
        )
    pairs = np.array(list(matches), int).reshape(-1, 2)
    spare = find_shortcuts(matches, described)
    model, matches = map_with_colmap(model, features, matches, spare, panorama_of, scratch, part(progress, 0.55, 0.85))
    if (model.piece < 0).all() or (panorama_of >= 0).any():  # only COLMAP keeps a panorama's faces together
        return Posed.of(model, frames, "COLMAP")

    order = np.argsort(model.piece, kind="stable")
    place = np.argsort(order)
    loops = place[pairs[spare | (np.ptp(model.piece[pairs], axis=1) > 0)]]
    matches = {(int(place[first]), int(place[second])): rows for (first, second), rows in matches.items()}
    model = replace(
        model,
        rotations=model.rotations[order],
        centres=model.centres[order],
        piece=model.piece[order],
        lens_of=model.lens_of[order],
        tracks=replace(model.tracks, picture=place[model.tracks.picture]),
    )
    model = join_pieces(model, [described[row] for row in order], matches, loops, part(progress, 0.85, 1))
    return Posed.of(model, [frames[row] for row in order], ENGINE)


def _matches(features: Sequence[Features], panorama_of: Ints, progress: Progress) -> Matches:
    scores = likeness(features)
    rows = np.arange(len(features) - 1)
    scores[rows, rows + 1] += 1  # neighbours by name were often taken side by side
    scores[(panorama_of[:, None] == panorama_of) & (panorama_of >= 0)] = -np.inf
    retrieved = best_pairs(scores, max(MIN_GLANCES_EACH, GLANCES // len(scores)))
    glances = in_parallel(
        lambda pair: len(match(features[pair[0]], features[pair[1]], GLANCE_FEATURES)),
        retrieved.tolist(),
        "choosing pairs",
        part(progress, 0, 0.25),
    )
    promise = np.full(scores.shape, -np.inf)
    promise[tuple(retrieved.T)] = list(glances)
    promise = np.maximum(promise, promise.T)
    promise[promise < MIN_GLANCE_MATCHES] = -np.inf

    def verified(pair: tuple[int, int]) -> Ints:
        count = int(GLANCE_FEATURES * WANTED_MATCHES / max(promise[pair], 1))
        return verified_matches(features[pair[0]], features[pair[1]], max(count, LEAST_FEATURES))

    def matched(pairs: list[tuple[int, int]], progress: Progress) -> Matches:
        return dict(zip(pairs, in_parallel(verified, pairs, "matching", progress), strict=True))

    tried = matched([(a, b) for a, b in best_pairs(promise, MATCHED).tolist()], part(progress, 0.25, 0.8))
    good = np.array([pair for pair, found in tried.items() if len(found)], int)
    lonely = np.bincount(good.ravel(), minlength=len(features)) < MIN_PARTNERS
    more = [
        (a, b)
        for a, b in best_pairs(np.where(lonely[:, None], scores, -np.inf), MORE_MATCHED).tolist()
        if (a, b) not in tried
    ]
    return {pair: found for pair, found in (tried | matched(more, part(progress, 0.8, 1))).items() if len(found)}
