"""Tells loose photos of one place from those that only share a pattern, such as bricks or tiles.

A pattern gives itself away within one picture: its features have twins there.
"""

from collections.abc import Sequence

import numpy as np

from houselayout.geometry.arrays import Floats
from houselayout.model.progress import silent
from houselayout.reconstruction.pictures import in_parallel
from houselayout.reconstruction.poses.features import CHUNK, Features
from houselayout.reconstruction.poses.landmarks import Matches

TWIN_DISTANCE = 0.4  # between descriptors
SAME_SPOT_PX = 6.0
CLEAR_RATIO = 0.6  # of a match's distance to that of its nearest twin
MAX_PATTERN_SHARE = 0.5  # of a pair's matches; with more, it must prove itself
MIN_CLEAR_SHARE = 0.12
MIN_CLEAR_MATCHES = 15


def without_patterns(matches: Matches, features: Sequence[Features]) -> Matches:
    twins = list(in_parallel(_twin_distances, features, "", silent))
    kept = {}
    for (first, second), rows in matches.items():
        twin = np.minimum(twins[first][rows[:, 0]], twins[second][rows[:, 1]])
        pattern = twin < TWIN_DISTANCE
        if pattern.mean() < MAX_PATTERN_SHARE:
            kept[first, second] = rows
            continue
        apart = features[first].descriptors()[rows[:, 0]] - features[second].descriptors()[rows[:, 1]]
        clear = ~pattern & (np.linalg.norm(apart, axis=1) < CLEAR_RATIO * twin)
        if clear.sum() >= max(MIN_CLEAR_MATCHES, MIN_CLEAR_SHARE * len(rows)):
            kept[first, second] = rows[~pattern]
    return kept


def _twin_distances(features: Features) -> Floats:
    """From each descriptor to the nearest one elsewhere in the picture."""
    descriptors, (x, y) = features.descriptors(), features.xy.T.astype(np.float32)
    descriptors /= np.maximum(np.linalg.norm(descriptors, axis=1, keepdims=True), 1e-6)
    closeness = np.zeros(len(x))
    for rows in (slice(start, start + CHUNK) for start in range(0, len(x), CHUNK)):
        elsewhere = np.abs(x[rows, None] - x) + np.abs(y[rows, None] - y) > SAME_SPOT_PX
        closeness[rows] = (descriptors[rows] @ descriptors.T * elsewhere).max(1)
    return np.asarray(np.sqrt(np.maximum(2 - 2 * closeness, 0)))
