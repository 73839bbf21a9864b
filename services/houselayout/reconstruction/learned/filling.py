"""A depth model fills the holes that stereo leaves, where it is borne out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import cv2
import numpy as np

from houselayout.geometry.arrays import Floats, Ints
from houselayout.model.progress import Progress, part
from houselayout.model.votes import Category
from houselayout.reconstruction.learned.anchoring import anchor
from houselayout.reconstruction.learned.asking import ask
from houselayout.reconstruction.learned.engines import DepthModel
from houselayout.reconstruction.learned.weights import ModelUnavailable
from houselayout.reconstruction.poses.posed import Posed
from houselayout.reconstruction.scale.estimate import Estimate
from houselayout.reconstruction.stereo.agreement import DepthMap
from houselayout.reconstruction.stereo.depth import cross_checked
from houselayout.reconstruction.stereo.partners import Partners

DEPTH_RANGE_M = (0.1, 30.0)
MIN_WITNESSES = 2
SAME_PLANE = 0.03  # as a fraction of depth
# A model takes glass for a surface, and would wall up the windows.
SEE_THROUGH = (Category.WINDOW, Category.MIRROR, Category.OUTDOOR)
MAX_SEE_THROUGH_SHARE = 0.5  # of a picture; labels that say more are wrong, or it holds little else


def model_depths(
    model: DepthModel,
    posed: Posed,
    partners: Sequence[Partners],
    matched: Sequence[DepthMap],
    labels: Mapping[int, Ints],
    up: Floats,
    progress: Progress,
) -> tuple[list[DepthMap], Estimate]:
    """One map for each of `partners`, in the poses' unit; and the scale that the model gives. `labels` is by row."""
    guesses = []
    for row, (each, view) in enumerate(zip(partners, matched, strict=True)):
        progress("estimating depth", 0.7 * row / len(partners))
        size = (view.depth.shape[1], view.depth.shape[0])
        depth = ask(model, posed.shots[each.shot], up, size)
        usable = (depth > DEPTH_RANGE_M[0]) & (depth < DEPTH_RANGE_M[1])
        if row in labels:
            glass = np.isin(cv2.resize(labels[row], size, interpolation=cv2.INTER_NEAREST_EXACT), SEE_THROUGH)
            usable &= ~glass | (glass.mean() > MAX_SEE_THROUGH_SHARE)
        guesses.append(replace(view, depth=np.where(usable, depth, 0).astype(np.float32)))
    progress("anchoring depth", 0.7)
    row_of = {each.shot: row for row, each in enumerate(partners)}
    anchored = anchor(guesses, matched, [[row_of[shot] for shot in each.witnesses] for each in partners])
    if anchored is None:
        raise ModelUnavailable("it disagrees with the stereo points")
    against = filled(matched, anchored.maps)
    maps = cross_checked(anchored.maps, against, partners, MIN_WITNESSES, part(progress, 0.9, 1))
    return maps, Estimate(anchored.metres_per_unit, model.scale_sigma, "the depth model")


def overruled(depths: Sequence[DepthMap], matched: Sequence[DepthMap], guessed: Sequence[DepthMap]) -> list[DepthMap]:
    """Without the planes that the model contradicts, as where one ran past a faint corner. What was measured stays."""
    kept = []
    for view, measured, guess in zip(depths, matched, guessed, strict=True):
        wrong = (guess.depth > 0) & (np.abs(view.depth - guess.depth) > SAME_PLANE * guess.depth)
        kept.append(replace(view, depth=np.where(wrong, measured.depth, view.depth)))
    return kept


def filled(maps: Sequence[DepthMap], fillers: Sequence[DepthMap]) -> list[DepthMap]:
    return [
        replace(view, depth=np.where(view.depth > 0, view.depth, filler.depth))
        for view, filler in zip(maps, fillers, strict=True)
    ]
