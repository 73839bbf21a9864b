"""Pillars: small things in the open that reach from floor to ceiling, often seen from one side only."""

import numpy as np
import shapely

from houselayout.geometry.arrays import Floats
from houselayout.geometry.raster import Raster, components
from houselayout.geometry.regions import Region, grown
from houselayout.layout.site import Site
from houselayout.layout.spaces import Space
from houselayout.model.skeleton import Label

CLEARANCE_M = 0.35  # from the walls, where curtains hang
BAND_M = 0.3
CELL_M = 0.06
FILLED_SHARE = 0.85
WIDTH_M = (0.16, 1.0)
MEETS_CEILING_M = 0.15
MIN_POINTS = 30
SQUARE_SHARE = 0.7
SQUARE_COSINE = 0.96
ROUND_SIDES = 3  # for each quarter


def find_pillars(site: Site, room: Space, ceiling: Floats, keep_clear: Region) -> list[shapely.Polygon]:
    skeleton, middle = site.skeleton, grown(room.air, -CLEARANCE_M).difference(keep_clear)
    heights = ceiling.flat[site.raster.cells_in(middle)]
    if not np.isfinite(heights).any():
        return []
    low, high = np.reshape(middle.bounds, (2, 2))
    near = skeleton.index.within(np.append(low, room.height), np.append(high, np.nanmax(heights)))
    near = near[np.isin(skeleton.labels[near], (Label.WALL, Label.RECESS, Label.OBJECT))]
    near = near[(np.abs(skeleton.normals[near, 2]) < 0.3) & shapely.contains_xy(middle, *skeleton.points[near, :2].T)]
    if not len(near):
        return []
    points, raster = skeleton.points[near], Raster.around(np.array([low, high]), CELL_M)
    bands = ((points[:, 2] - room.height) / BAND_M).astype(int)
    filled = sum(raster.grow(raster.mark(points[bands == band, :2]), CELL_M).astype(int) for band in np.unique(bands))
    count, regions = components(np.asarray(filled > FILLED_SHARE * (np.nanmin(heights) - room.height) / BAND_M))
    pillars = []
    for region in range(1, count + 1):
        own = near[raster.read(regions == region, points[:, :2]) & (points[:, 2] > room.height + 1)]
        built = len(own) > MIN_POINTS and (skeleton.labels[own] != Label.OBJECT).mean() > 0.3
        shape = _section(skeleton.points[own, :2], skeleton.normals[own, :2], site.turn) if built else None
        if shape and middle.contains(grown(shape, CELL_M / 2)):
            above = ceiling.flat[site.raster.cells_in(grown(shape, CLEARANCE_M))]
            if np.isfinite(above).any() and skeleton.points[own, 2].max() > np.nanmin(above) - MEETS_CEILING_M:
                pillars.append(shape)
    return pillars


def _section(points: Floats, normals: Floats, turn: float) -> shapely.Polygon | None:
    frame = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    flat, facing = points @ frame.T, normals @ frame.T
    low, high = np.quantile(flat, [0.02, 0.98], axis=0)
    if not WIDTH_M[0] < (high - low).max() < WIDTH_M[1]:
        return None
    if (np.abs(facing).max(axis=1) > SQUARE_COSINE).mean() < SQUARE_SHARE:
        fit = np.linalg.lstsq(np.c_[2 * points, np.ones(len(points))], (points.astype(float) ** 2).sum(axis=1))[0]
        distances = np.linalg.norm(points - fit[:2], axis=1)
        is_round = WIDTH_M[0] < 2 * distances.mean() < WIDTH_M[1] and distances.std() < 0.1 * distances.mean()
        return shapely.Point(fit[:2]).buffer(distances.mean(), ROUND_SIDES) if is_round else None
    thin = int((high - low).argmin())
    if high[thin] - low[thin] < WIDTH_M[0]:
        # Of one face, all that can be said is that pillars are square.
        depth = (high - low).max()
        if depth > WIDTH_M[1] / 2:
            return None
        low[thin], high[thin] = sorted(flat[:, thin].mean() - np.array([0, depth]) * np.sign(facing[:, thin].mean()))
    return shapely.transform(shapely.box(*low, *high), lambda xy: xy @ frame)
