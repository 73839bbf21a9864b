"""Segments through a rectangle."""

import numpy as np

from houselayout.geometry.arrays import Floats
from houselayout.geometry.kernels.compiling import compiled

BUNDLE = 32  # segments that share one bounding box, and bundles that share a larger one


@compiled("b1(f4[:,:,::1], i8, f8[:,::1])")
def _apart(boxes: Floats, row: int, box: Floats) -> bool:
    apart = False
    for axis in range(3):
        apart |= boxes[row, 0, axis] > box[1, axis] or boxes[row, 1, axis] < box[0, axis]
    return apart


@compiled("f8[:,::1](f4[:,::1], f4[:,::1], f4[:,:,::1], f4[:,:,::1], f8[:,::1], f8[:,::1], f8[::1])")
def cross(
    origins: Floats, ends: Floats, bundles: Floats, sheaves: Floats, box: Floats, frame: Floats, window: Floats
) -> Floats:
    """(k, 4) u, v, the segment, and its origin's distance. `window` is low u, v; high u, v; offset; margin."""
    near, segments = np.empty(len(bundles), np.int64), 0
    for sheaf in range(len(sheaves)):
        if not _apart(sheaves, sheaf, box):
            for bundle in range(sheaf * BUNDLE, min((sheaf + 1) * BUNDLE, len(bundles))):
                if not _apart(bundles, bundle, box):
                    near[segments // BUNDLE] = bundle
                    segments += BUNDLE
    found, count = np.empty((segments, 4)), 0
    for bundle in near[: segments // BUNDLE]:
        for s in range(bundle * BUNDLE, min((bundle + 1) * BUNDLE, len(origins))):
            start = end = -window[4]
            for axis in range(3):
                start += origins[s, axis] * frame[2, axis]
                end += ends[s, axis] * frame[2, axis]
            if start * end > 0 or min(abs(start), abs(end)) <= window[5]:
                continue
            u = v = 0.0
            for axis in range(3):
                at = origins[s, axis] + (ends[s, axis] - origins[s, axis]) * start / (start - end)
                u += at * frame[0, axis]
                v += at * frame[1, axis]
            if window[0] <= u <= window[2] and window[1] <= v <= window[3]:
                found[count, 0], found[count, 1], found[count, 2], found[count, 3] = u, v, s, start
                count += 1
    return found[:count].copy()
