"""Rays through a grid of voxels."""

import numpy as np

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.kernels.compiling import compiled


@compiled("Tuple((i8, f8, f8, i8, i8))(f8, f4, i8, i8)")
def _along(start: float, direction: float, size: int, stride: int) -> tuple[int, float, float, int, int]:
    """A ray along one axis: its part of the key, how far to the next cell, how far through one, cells left, step."""
    index, forward = min(max(int(start), 0), size - 1), direction > 0
    delta = 1 / max(abs(direction), 1e-9)
    left, step = (size - 1 - index, stride) if forward else (index, -stride)
    return index * stride, abs(index + forward - start) * delta, delta, left, step


@compiled("i4[:,::1](i4[::1], i8[::1], i8[::1], f8[:,::1], f4[:,:,::1], f8)")
def cast(occupant: Ints, shape: Ints, strides: Ints, starts: Floats, directions: Floats, reach: float) -> Ints:
    """The axes are written out, so that a ray stays in registers."""
    hits = np.zeros(directions.shape[:2], np.int32)
    for v in range(len(starts)):
        for d in range(directions.shape[1]):
            x, due_x, delta_x, left_x, step_x = _along(starts[v, 0], directions[v, d, 0], shape[0], strides[0])
            y, due_y, delta_y, left_y, step_y = _along(starts[v, 1], directions[v, d, 1], shape[1], strides[1])
            z, due_z, delta_z, left_z, step_z = _along(starts[v, 2], directions[v, d, 2], shape[2], strides[2])
            key = x + y + z
            while occupant[key] == 0:
                if due_x <= due_y and due_x <= due_z:
                    if left_x == 0 or due_x > reach:
                        break
                    left_x, key, due_x = left_x - 1, key + step_x, due_x + delta_x
                elif due_y <= due_z:
                    if left_y == 0 or due_y > reach:
                        break
                    left_y, key, due_y = left_y - 1, key + step_y, due_y + delta_y
                else:
                    if left_z == 0 or due_z > reach:
                        break
                    left_z, key, due_z = left_z - 1, key + step_z, due_z + delta_z
            hits[v, d] = occupant[key]
    return hits
