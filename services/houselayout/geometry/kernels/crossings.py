"""Segments through a rectangle."""

import numpy as np

from houselayout.geometry.arrays import Floats
from houselayout.geometry.kernels.compiling import compiled

BUNDLE = 32  # segments that share one bounding box


@compiled("f8[:,::1](f4[:,::1], f4[:,::1], f4[:,::1], f4[:,::1], f8[:,::1], f8[:,::1], f8[::1])")
def cross(
    origins: Floats, ends: Floats, low: Floats, high: Floats, box: Floats, frame: Floats, window: Floats
) -> Floats:
    found = np.empty((len(origins), 4))
    count = 0
    for bundle in range(len(low)):
        apart = False
        for axis in range(3):
            apart |= low[bundle, axis] > box[1, axis] or high[bundle, axis] < box[0, axis]
        if apart:
            continue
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
