"""Rays through a grid of voxels."""

import numpy as np

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.kernels.compiling import compiled


@compiled("i4[:,::1](i4[::1], i8[::1], i8[::1], f8[:,::1], f4[:,:,::1], f8)")
def cast(occupant: Ints, shape: Ints, strides: Ints, starts: Floats, directions: Floats, reach: float) -> Ints:
    hits = np.zeros(directions.shape[:2], np.int32)
    left, step = np.empty(3, np.int64), np.empty(3, np.int64)
    due, delta = np.empty(3), np.empty(3)
    for v in range(len(starts)):
        for d in range(directions.shape[1]):
            key = 0
            for axis in range(3):
                index = min(max(int(starts[v, axis]), 0), shape[axis] - 1)
                forward = directions[v, d, axis] > 0
                key += index * strides[axis]
                delta[axis] = 1 / max(abs(directions[v, d, axis]), 1e-9)
                due[axis] = abs(index + forward - starts[v, axis]) * delta[axis]
                left[axis] = shape[axis] - 1 - index if forward else index
                step[axis] = strides[axis] if forward else -strides[axis]
            while occupant[key] == 0:
                axis = 0 if due[0] <= due[1] and due[0] <= due[2] else 1 if due[1] <= due[2] else 2
                if left[axis] == 0 or due[axis] > reach:
                    break
                left[axis] -= 1
                key += step[axis]
                due[axis] += delta[axis]
            hits[v, d] = occupant[key]
    return hits
