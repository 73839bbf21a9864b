"""Keeps a door, a poster or a wallpaper that two rooms share from joining them.

Loose photos have no walk to trust, so the pairs that are most alike stand in for one. A pair that reaches across
them must prove itself, by matches off one plane and by a likeness of all that the two pictures share.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from houselayout.geometry.arrays import Ints, Mask
from houselayout.geometry.threads import in_threads
from houselayout.reconstruction.poses.description import Description
from houselayout.reconstruction.poses.landmarks import Matches
from houselayout.reconstruction.poses.sparse import SIDE_PX
from houselayout.reconstruction.poses.thumbnails import colours_at, likeness
from houselayout.reconstruction.poses.two_views import fit_homography

PLANE_TOLERANCE_PX = 3.0
MIN_RELIEF = 15  # matches off the plane
MIN_RELIEF_SHARE = 0.25
MIN_LIKENESS = 0.8
AMPLE_MATCHES = 200
_PROBES = np.mgrid[-SIDE_PX / 2 : SIDE_PX / 2 : 32j, -SIDE_PX / 2 : SIDE_PX / 2 : 32j].reshape(2, -1).T


def find_shortcuts(matches: Matches, described: Sequence[Description]) -> Mask:
    """For each pair, whether it reaches across the others without proof."""
    pairs = list(matches)
    judged = list(in_threads(lambda pair: _judged(described[pair[0]], described[pair[1]], matches[pair]), pairs))
    near = [{picture} for picture in range(len(described))]
    parts, kept = DisjointSet(range(len(described))), set()
    # Twice, since a pair that was a shortcut may since have come to close a triangle.
    for (_, proven), (first, second) in 2 * sorted(zip(judged, pairs, strict=True), reverse=True):
        if parts.merge(first, second) or proven or near[first] & near[second]:
            near[first].add(second)
            near[second].add(first)
            kept.add((first, second))
    return np.array([pair not in kept for pair in pairs], bool)


def _judged(one: Description, other: Description, rows: Ints) -> tuple[float, bool]:
    """How strong a pair is, and whether it is beyond doubt."""
    warp, flat = fit_homography(one.features.xy[rows[:, 0]], other.features.xy[rows[:, 1]], PLANE_TOLERANCE_PX)
    colours = colours_at(one.thumbnail, _PROBES)
    inside = np.isfinite(colours[:, 0])
    there = np.asarray(cv2.perspectiveTransform(_PROBES[None, inside], warp)[0], float)
    alike = likeness(colours[inside], other.thumbnail, there)
    has_relief = (~flat).sum() >= max(MIN_RELIEF, MIN_RELIEF_SHARE * len(rows))
    return min(len(rows), AMPLE_MATCHES) * alike**4, bool(has_relief and alike > MIN_LIKENESS)
