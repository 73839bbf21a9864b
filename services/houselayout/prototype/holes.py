"""What furniture hid: the floor under objects, and walls up to the ceiling and down to the floor."""

from dataclasses import replace

import numpy as np
import shapely

from houselayout.geometry.arrays import Floats, Mask
from houselayout.geometry.crossings import SegmentIndex
from houselayout.geometry.raster import Raster, components
from houselayout.geometry.regions import union
from houselayout.model.prototype import Polygon
from houselayout.model.skeleton import Label, Skeleton, air_margin

CELL_M = 0.06
OBJECT_HEIGHT_M = 2.1  # higher things may hang, or stand on the next floor
OBJECT_REACH_M = 2.0  # from the floor that was seen
IN_FRONT_M = 0.2  # where a wall looks for its floor and ceiling
MAX_EXTENSION_M = 2.5
AIR_GAP_M = 0.12  # between sightlines that pass through one hole


def close_holes(polygons: list[Polygon], skeleton: Skeleton) -> list[Polygon]:
    objects = skeleton.points[(skeleton.labels == Label.OBJECT) | (skeleton.labels == Label.STAIRS)]
    air, margin = skeleton.air, air_margin(skeleton.noise)
    floors = [p for p in polygons if p.kind == "floor"]
    floors = [_close_floor(floor, floors, objects, air, margin) for floor in floors]
    ceilings = [p for p in polygons if p.kind == "ceiling"]
    limits = floors + ceilings
    tree = shapely.STRtree([limit.plan for limit in limits])
    walls = [_extend_wall(p, limits, tree, air, margin) for p in polygons if p.kind == "wall"]
    return walls + limits


def _crossed(polygon: Polygon, raster: Raster, air: SegmentIndex, margin: float) -> Mask:
    return raster.close(raster.mark(air.crossings(polygon.plane, raster.origin, raster.end, margin).flat), AIR_GAP_M)


def _with(polygon: Polygon, raster: Raster, added: Mask) -> Polygon:
    if not added.any():
        return polygon
    return replace(polygon, shape=union([polygon.shape, raster.trace(added, raster.cell)]))


def _close_floor(floor: Polygon, floors: list[Polygon], objects: Floats, air: SegmentIndex, margin: float) -> Polygon:
    raster = Raster.around(np.reshape(floor.shape.bounds, (2, 2)), CELL_M, OBJECT_REACH_M)
    rise = floor.plane.distance(objects)
    under = raster.close(raster.mark(objects[(rise > 0) & (rise < OBJECT_HEIGHT_M), :2]), 2 * CELL_M)
    under &= ~_crossed(floor, raster, air, 2 * margin)
    for other in floors:
        if other is not floor and abs(other.plane.offset - floor.plane.offset) < OBJECT_HEIGHT_M:
            under &= ~raster.fill(other.shape)
    seen = raster.fill(floor.shape)
    _, regions = components(under | raster.grow(seen, CELL_M))
    return _with(floor, raster, raster.grow(under, CELL_M) & (under | seen) & np.isin(regions, regions[seen]))


def _extend_wall(
    wall: Polygon, limits: list[Polygon], tree: shapely.STRtree, air: SegmentIndex, margin: float
) -> Polygon:
    """Fills each upright gap that ends at wall on one side, and at wall, floor or ceiling on the other, unless
    a sightline passed through it."""
    left, bottom, right, top = wall.shape.bounds
    raster = Raster.around(np.array([[left, bottom - MAX_EXTENSION_M], [right, top + MAX_EXTENSION_M]]), CELL_M)
    solid = raster.fill(wall.shape)
    along = raster.centres(0)
    feet = wall.plane.lift(np.c_[along, np.zeros(len(along))])[:, :2]
    front = feet + IN_FRONT_M * wall.plane.normal[:2]
    stops = solid.copy()
    for k in tree.query(shapely.LineString(front[[0, -1]])):
        under = shapely.contains_xy(limits[k].plan, *front.T)
        stops |= raster.mark(np.c_[along[under], limits[k].plane.height_at(feet[under])])
    rows = np.arange(raster.shape[1])
    below = np.maximum.accumulate(np.where(stops, rows, 0), axis=1)
    above = np.minimum.accumulate(np.where(stops, rows, rows[-1])[:, ::-1], axis=1)[:, ::-1]
    passes = np.cumsum(_crossed(wall, raster, air, margin) & ~stops, axis=1)

    stopped, walled, passed = (
        [np.take_along_axis(values.astype(int), ends, axis=1) for ends in (below, above)]
        for values in (stops, solid, passes)
    )
    gaps = raster.open(((stopped[0] & stopped[1] & (walled[0] | walled[1])) > 0) & (passed[0] == passed[1]), CELL_M)
    return _with(wall, raster, gaps & raster.grow(gaps & ~solid, 2 * CELL_M))
