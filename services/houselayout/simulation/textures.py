"""Procedural paint. It looks the same from every viewpoint, and fades out detail that is finer than a pixel."""

import numba
import numpy as np

from houselayout.geometry.arrays import Floats, Ints, Pixels
from houselayout.geometry.transforms import unit
from houselayout.simulation.design import Finish
from houselayout.simulation.scenery import Label, Scenery

COARSEST_M = 0.55
OCTAVES = 6
OCTAVE_RATIO = 2.13
TILE_M = (0.5, 0.25)
LIGHT = np.array([0.45, 0.28, 0.85])
SKY = (205, 222, 245)
_LATTICE = np.random.default_rng(0).uniform(-1, 1, (512, 512)).astype(np.float32)


def mix_paints(scenery: Scenery, finish: Finish, seed: int) -> Floats:
    """(t, 6) for each triangle: red, green, blue, contrast, place in the noise, and whether it repeats."""
    rng = np.random.default_rng([seed, 2])
    draws = rng.random((scenery.parts.max() + 1, 5))[scenery.parts]
    things = scenery.labels > Label.CEILING  # the parts of one thing should look alike
    draws[things, :4] = 0.3 * draws[things, :4] + 0.7 * rng.random((len(Label), 4))[scenery.labels[things]]
    bare = np.isin(scenery.labels, (Label.WALL, Label.CEILING))
    colours = np.where(bare[:, None], 150 + 35 * draws[:, :3], 60 + 60 * draws[:, 3:4] + 60 * draws[:, :3])
    colours[np.isin(scenery.labels, (Label.GRASS, Label.TREE))] *= (0.7, 1.1, 0.5)
    colours *= 0.86 + 0.1 * (scenery.normals @ LIGHT)[:, None] + 0.06 * np.abs(scenery.normals[:, :1])
    contrast = np.where(bare, 0.004 if finish == "plain" else 0.17, 0.24)
    repeats = np.isin(scenery.labels, (Label.WALL, Label.FLOOR)) & (finish == "repeating")
    return np.column_stack([colours, contrast, np.where(repeats, 0, 400 * draws[:, 4]), repeats]).astype(np.float32)


def paint_axes(scenery: Scenery) -> Floats:
    """(t, 3, 3) for each triangle: a level direction on it, the direction across that, and its normal."""
    normals = scenery.normals.round(6)
    level = unit(np.cross([0, 0, 1], normals) + np.array([1e-4, 0, 0]))
    return np.stack([level, np.cross(normals, level), normals], axis=1).astype(np.float32)


def paint(points: Floats, pixel_widths: Floats, triangles: Ints, axes: Floats, paints: Floats) -> Pixels:
    """(n, 3) RGB of points (n, 3) on triangles (-1 for sky), whose planes have the axes (t, 3, 3)."""
    colours = np.empty((len(points), 3), np.uint8)
    _paint(points, pixel_widths, triangles, axes, paints, _LATTICE, colours)
    return colours


@numba.njit(cache=True, fastmath=True, nogil=True)  # type: ignore[untyped-decorator]
def _paint(
    points: Floats, widths: Floats, triangles: Ints, axes: Floats, paints: Floats, lattice: Floats, colours: Pixels
) -> None:
    for i in range(len(points)):
        t = triangles[i]
        if t < 0:
            colours[i, 0], colours[i, 1], colours[i, 2] = SKY
            continue
        u = points[i, 0] * axes[t, 0, 0] + points[i, 1] * axes[t, 0, 1] + points[i, 2] * axes[t, 0, 2]
        v = points[i, 0] * axes[t, 1, 0] + points[i, 1] * axes[t, 1, 1] + points[i, 2] * axes[t, 1, 2]
        shade = 0.0
        if paints[t, 5]:
            u, v = (u + TILE_M[0] / 2 * np.floor(v / TILE_M[1])) % TILE_M[0], v % TILE_M[1]
            to_joint = min(u, TILE_M[0] - u, v, TILE_M[1] - v)
            shade -= 2.5 * max(0.0, 1 - to_joint / (0.01 + widths[i])) * 0.01 / (0.01 + widths[i])
        u, v, size = u / COARSEST_M + paints[t, 4], v / COARSEST_M, COARSEST_M
        for _ in range(OCTAVES):
            visible = min(1.0, size / widths[i] / 1.5 - 0.7)
            if visible <= 0:
                break
            column, row = np.floor(u), np.floor(v)
            a, b, x, y = u - column, v - row, int(column), int(row)
            a, b = a * a * (3 - 2 * a), b * b * (3 - 2 * b)
            near = lattice[y & 511, x & 511] * (1 - a) + lattice[y & 511, (x + 1) & 511] * a
            far = lattice[(y + 1) & 511, x & 511] * (1 - a) + lattice[(y + 1) & 511, (x + 1) & 511] * a
            shade += visible * (near * (1 - b) + far * b)
            u, v = OCTAVE_RATIO * (0.8 * u - 0.6 * v) + 17.3, OCTAVE_RATIO * (0.6 * u + 0.8 * v)
            size /= OCTAVE_RATIO
        for channel in range(3):
            colours[i, channel] = min(255.0, max(0.0, paints[t, channel] * (1 + paints[t, 3] * shade)))
