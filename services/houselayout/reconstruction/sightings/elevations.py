"""Walls as flat pictures, put together from the views that saw each best."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from houselayout.geometry.arrays import Floats, Mask, Pixels
from houselayout.geometry.transforms import unit
from houselayout.reconstruction.heights import floor_heights
from houselayout.reconstruction.samples import Samples
from houselayout.reconstruction.stereo.agreement import DepthMap
from houselayout.reconstruction.stereo.plain import surface_directions

CELL_M = 0.02
HEIGHT_M = 3.0
MARGIN_M = 1.2  # beyond a wall's last points, where a window with no depth may lie
MAX_GAP_M = 3.0
MIN_WALL_AREA_M2 = 0.8
MIN_WALL_TOP_M = 1.5
WALL_THICKNESS_M = 0.04
OWN_LAYER_M = 0.16  # frames and leaves this near are not walls of their own
MIN_STOREY_M = 2.0
IN_FRONT_M = 0.2
BEHIND_M = 0.15
MAX_DISTANCE_M = 7.0
MIN_FACING_COSINE = 0.35
PROBE_CELLS = 12
VIEWS_PER_METRE = 4


@dataclass(frozen=True)
class Wall:
    corner: Floats  # (3,) at the floor, on the left as seen from the room
    steps: Floats  # (2, 3) one cell up, and one to the right
    columns: int

    def at(self, rows: Floats, columns: Floats) -> Floats:
        return np.asarray(self.corner + rows[..., None] * self.steps[0] + columns[..., None] * self.steps[1])

    def cells(self, stride: int) -> Floats:
        rows, columns = np.mgrid[0.5 : HEIGHT_M / CELL_M : stride, 0.5 : self.columns : stride]
        return self.at(rows, columns)


@dataclass(frozen=True)
class Elevation:
    """Arrays are indexed [height, along]."""

    wall: Wall
    colours: Floats  # (h, w, 3) 0 to 255
    seen: Mask
    behind: Mask  # stereo saw past the wall
    solid: Mask  # stereo saw the wall itself


def find_walls(samples: Samples, up: Floats, metres_per_unit: float) -> Iterator[Wall]:
    floors = floor_heights(samples, up, min_share=0.3) * metres_per_unit
    points, least = samples.points * metres_per_unit, MIN_WALL_AREA_M2 / (samples.spacing * metres_per_unit) ** 2
    heights = points @ up
    directions = [unit(way - up * (way @ up)) for way in surface_directions(samples.normals) if abs(way @ up) < 0.2]
    for floor in floors[np.diff(floors, prepend=-np.inf) > MIN_STOREY_M]:
        for normal in (*directions, *-np.reshape(directions, (-1, 3))):
            own = (samples.normals @ normal > 0.9) & (heights > floor) & (heights < floor + MIN_STOREY_M + 0.4)
            right = np.cross(up, normal)
            local = points[own] @ np.array([right, up, normal]).T - (0, floor, 0)
            for start, end, offset in _stretches(local, least):
                corner = (start * right + floor * up + offset * normal) / metres_per_unit
                yield Wall(corner, np.array([up, right]) * CELL_M / metres_per_unit, int((end - start) / CELL_M))


def _stretches(local: Floats, least: float) -> Iterator[tuple[float, float, float]]:
    """Start, end and offset of each wall among points given as (along, height, offset)."""
    local = local[np.argsort(local[:, 2])]
    while len(local) > least:
        starts, stops = (np.searchsorted(local[:, 2], local[:, 2] + side * WALL_THICKNESS_M) for side in (-1, 1))
        best = np.argmax(stops - starts)
        if stops[best] - starts[best] < least:
            return
        layer = local[starts[best] : stops[best]]
        layer = layer[np.argsort(layer[:, 0])]
        spent = np.abs(local[:, 2] - local[best, 2]) <= WALL_THICKNESS_M
        for part in np.split(layer, np.flatnonzero(np.diff(layer[:, 0]) > MAX_GAP_M) + 1):
            if len(part) > least and np.percentile(part[:, 1], 95) > MIN_WALL_TOP_M:
                (start, end), offset = np.percentile(part[:, 0], [0.5, 99.5]), float(np.median(part[:, 2]))
                spent |= (np.abs(local[:, 2] - offset) < OWN_LAYER_M) & (local[:, 0] > start) & (local[:, 0] < end)
                yield start - MARGIN_M, end + MARGIN_M, offset
        local = local[~spent]


def elevation_of(
    wall: Wall, maps: Sequence[DepthMap], centres: Floats, picture: Callable[[int], Pixels], metres_per_unit: float
) -> Elevation:
    cells = wall.cells(1)
    sums = np.zeros((*cells.shape[:2], 6), np.float32)
    for row in _best_views(wall, maps, centres, metres_per_unit):
        places, weights, beyond = _look(wall, cells, maps[row], centres[row], metres_per_unit)
        image = picture(row)
        x, y = ((places + 1) * np.array(image.shape[1::-1], np.float32) / 2 - 0.5).transpose(2, 0, 1)
        colours = cv2.remap(image, x.copy(), y.copy(), cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        # Views fade out at their borders, which would otherwise look like edges.
        weights = weights * np.clip(6 * (1 - np.abs(places).max(2)), 0, 1)
        sums += weights[..., None] * np.dstack(
            [colours, beyond > BEHIND_M, np.abs(beyond) < BEHIND_M / 2, np.ones_like(x)]
        )
    total = np.maximum(sums[..., 5], 1e-9)
    behind, solid = sums[..., 3] / total, sums[..., 4] / total
    return Elevation(wall, sums[..., :3] / total[..., None], total > 1e-3, behind > np.maximum(solid, 0.1), solid > 0.4)


def _best_views(wall: Wall, maps: Sequence[DepthMap], centres: Floats, metres_per_unit: float) -> list[int]:
    probes, normal = wall.cells(PROBE_CELLS), unit(np.cross(wall.steps[1], wall.steps[0]))
    out = (centres - wall.corner) @ normal * metres_per_unit
    rise = (centres - wall.corner) @ unit(wall.steps[0]) * metres_per_unit
    rows = np.flatnonzero((out > IN_FRONT_M) & (out < MAX_DISTANCE_M) & (rise > 0) & (rise < HEIGHT_M))
    worth = np.zeros((len(rows), *probes.shape[:2]))
    for slot, row in enumerate(rows.tolist()):
        _, weights, beyond = _look(wall, probes, maps[row], centres[row], metres_per_unit)
        # Where depth is missing, a view from another room would not know that it is hidden.
        worth[slot] = weights * (np.count_nonzero((weights > 0) & (beyond > -IN_FRONT_M)) > 0.1 * (weights > 0).sum())
    chosen, covered = [], np.zeros(probes.shape[:2])
    for _ in range(min(len(rows), round(VIEWS_PER_METRE * wall.columns * CELL_M))):
        gains = (worth / (0.1 + covered)).sum((1, 2))
        if gains[best := gains.argmax()] < 1:
            break
        chosen.append(int(rows[best]))
        covered += worth[best]
        worth[best] = 0
    return chosen


def _look(
    wall: Wall, cells: Floats, view: DepthMap, centre: Floats, metres_per_unit: float
) -> tuple[Floats, Floats, Floats]:
    """Where cells are in the view; how well it sees them; how far past the wall its depth is in metres, or NaN."""
    offsets = (cells - centre).astype(np.float32)
    local = offsets @ view.projection[:3, :3].T.astype(np.float32)
    z = np.maximum(local[..., 2], 1e-6)
    places = np.clip(local[..., :2] / z[..., None], -1, 1)
    x, y = ((places + 1) * (np.array(view.depth.shape[::-1]) - 0.01) / 2).astype(int).transpose(2, 0, 1)
    out = float((centre - wall.corner) @ unit(np.cross(wall.steps[1], wall.steps[0])))
    beyond = np.where(view.depth[y, x] > 0, (view.depth[y, x] / z - 1) * out * metres_per_unit, np.nan)
    distances = np.linalg.norm(offsets, axis=2)
    clear = (np.abs(places).max(2) < 1) & (out > MIN_FACING_COSINE * distances) & ~(beyond < -IN_FRONT_M)
    return places, clear * (out / distances) ** 2 * np.minimum(2 / (distances * metres_per_unit), 1) ** 2, beyond
