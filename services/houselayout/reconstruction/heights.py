"""Heights of floors, ceilings, doors and cameras, in whatever unit the samples have."""

from dataclasses import dataclass

import numpy as np

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.transforms import frame_about
from houselayout.geometry.voxels import spread, voxel_keys
from houselayout.reconstruction.samples import Samples

LEVEL_COSINE = 0.94
COLUMN_IN_SPACINGS = 3
MAX_COLUMN_POINTS = 400_000
SAME_HEIGHT = 0.025  # as a fraction
MIN_CEILING_SHARE = 0.06  # of the space above the floor, that must lie under a ceiling of one height


@dataclass(frozen=True)
class Spans:
    """Gaps between one surface and the next, straight along an axis."""

    lower: Ints  # the sample at each end
    upper: Ints
    lengths: Floats
    columns: int  # how many were looked through


def clear_spans(samples: Samples, axis: Floats) -> Spans:
    """Between the surfaces that lie across the axis."""
    rows, steps = _columns(samples, axis, COLUMN_IN_SPACINGS, LEVEL_COSINE)
    gaps = np.flatnonzero(steps > max(2 * samples.spacing, 5 * samples.noise))
    return Spans(rows[gaps], rows[gaps + 1], steps[gaps], int(np.isnan(steps).sum()) + 1)


def _columns(samples: Samples, axis: Floats, width: float, min_cosine: float) -> tuple[Ints, Floats]:
    """Samples by column and then height, and the step up from each to the next: NaN at the top of a column."""
    rows = spread(len(samples.points), MAX_COLUMN_POINTS)
    width *= samples.spacing * np.sqrt(len(samples.points) / len(rows))
    rows = rows[np.abs(samples.normals[rows] @ axis) >= min_cosine]
    local = (samples.points[rows] - samples.points[0]) @ frame_about(axis).T
    rising = np.argsort(local[:, 2])
    # The origin may lie on a wall, whose points rounding would then deal out between two columns.
    keys = voxel_keys(local[rising, :2] + width / 2, width)
    by_column = np.argsort(keys, kind="stable")
    order = rising[by_column]
    return rows[order], np.where(np.diff(keys[by_column]) == 0, np.diff(local[order, 2]), np.nan)


def usual_lengths(lengths: Floats) -> list[tuple[float, float]]:
    """The commonest lengths, each with the sum of those like it; the largest sum first."""
    lengths = np.sort(lengths)
    found: list[tuple[float, float]] = []
    while len(lengths) and len(found) < 4:
        totals = np.r_[0, np.cumsum(lengths)]
        starts, stops = (np.searchsorted(lengths, lengths * (1 + side * SAME_HEIGHT)) for side in (-1, 1))
        best = np.argmax(totals[stops] - totals[starts])
        middle = float(np.median(lengths[starts[best] : stops[best]]))
        found.append((middle, float(totals[stops[best]] - totals[starts[best]])))
        lengths = lengths[np.abs(lengths / middle - 1) > 2 * SAME_HEIGHT]
    return found


def ceiling_heights(samples: Samples, up: Floats) -> list[float]:
    """Floor to ceiling: the commonest first, then any other that a good part of the building has."""
    spans = clear_spans(samples, up)
    lengths = spans.lengths
    if samples.oriented:
        lengths = lengths[(samples.normals[spans.lower] @ up > 0) & (samples.normals[spans.upper] @ up < 0)]
    usual = usual_lengths(lengths)
    # A garden is level too, so the floor counts as no larger than the walls.
    upright = np.abs(samples.normals[spread(len(samples.points), 20_000)] @ up)
    floor = spans.columns * min(1.0, int((upright < 0.3).sum()) / max(int((upright > LEVEL_COSINE).sum()), 1))
    if not usual or usual[0][1] < MIN_CEILING_SHARE * floor * min(total_height(samples, up), 2.5 * usual[0][0]):
        return []
    return [height for height, volume in usual if volume > 0.3 * usual[0][1]]


def ceiling_height(samples: Samples, up: Floats) -> float | None:
    return next(iter(ceiling_heights(samples, up)), None)


def total_height(samples: Samples, up: Floats) -> float:
    low, high = np.percentile(samples.points[spread(len(samples.points), 50_000)] @ up, [0.5, 99.5])
    return float(high - low)


def lintel_heights(samples: Samples, up: Floats) -> Floats:
    """For each column of air that stands on something level and ends under a piece of wall, its height."""
    rows, steps = _columns(samples, up, COLUMN_IN_SPACINGS / 1.5, 0.0)
    cosines = np.abs(samples.normals[rows] @ up)
    goes_on = (steps[1:] < 2 * samples.spacing) & (cosines[2:] < 0.5)
    return steps[:-1][(cosines[:-2] > LEVEL_COSINE) & goes_on & (steps[:-1] > 4 * samples.spacing)]


def level_planes(heights: Floats, thickness: float, min_share: float) -> Floats:
    """The heights at which at least `min_share` of the most that lie at any one height lie; rising."""
    if not len(heights):
        return heights
    low, high = heights.min(), heights.max()
    counts, edges = np.histogram(heights, int(min((high - low) / thickness * 2, 100_000)) + 1)
    padded = np.convolve(np.pad(counts, 2), [1, 1.01, 1], "same")
    sums = padded[2:-2]
    peaks = (sums >= padded[1:-3]) & (sums > padded[3:-1]) & (sums >= min_share * sums.max())
    centres = (edges[:-1] + edges[1:])[peaks] / 2
    return np.array([np.median(heights[np.abs(heights - centre) <= thickness]) for centre in centres])


def floor_heights(samples: Samples, up: Floats, min_share: float = 0.2) -> Floats:
    """Large level surfaces along `up`, rising. They include ceilings where the normals have no sign."""
    some = spread(len(samples.points), 200_000)
    cosines = samples.normals[some] @ up
    level = some[(cosines if samples.oriented else np.abs(cosines)) > LEVEL_COSINE]
    return level_planes(samples.points[level] @ up, samples.spacing + 2 * samples.noise, min_share)


def camera_height(samples: Samples, up: Floats, poses: Floats) -> float | None:
    """The usual height of (c, 4, 4) cameras above the floor."""
    floors = floor_heights(samples, up, min_share=0.45)
    drops = (poses[:, :3, 3] @ up)[:, None] - floors
    drops = np.where(drops > 0, drops, np.inf)
    nearest = drops.min(axis=1, initial=np.inf)
    if not np.isfinite(nearest).any():
        return None
    # The nearest may be a bed or a row of desks. The storey below is well over twice as far down as the floor.
    furthest = np.where(drops < 2.3 * nearest[:, None], drops, 0).max(axis=1)
    return float(np.median(furthest[np.isfinite(nearest)]))
