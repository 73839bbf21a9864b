"""The first polygons: the outline of the points on each plane."""

import shapely

from houselayout.geometry.raster import Raster
from houselayout.geometry.regions import without_holes
from houselayout.model.prototype import Polygon
from houselayout.prototype.planes import Support

MIN_CELL_M = 0.04
PINHOLE_M2 = 0.03


def trace(support: Support, spacing: float) -> Polygon:
    flat, cell = support.plane.flatten(support.points), max(MIN_CELL_M, spacing)
    raster = Raster.around(flat, cell, 3 * cell)
    shape = without_holes(raster.trace(raster.close(raster.mark(flat), cell), cell), PINHOLE_M2)
    if shape.is_empty:
        shape = shapely.box(*flat.min(axis=0), *(flat.max(axis=0) + cell))
    return Polygon(support.kind, support.plane, shape, shape)
