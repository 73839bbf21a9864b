"""A row of jars on a worktop may be all that is seen of the wall behind it. The worktop shows where that wall is."""

from dataclasses import replace

import numpy as np

from houselayout.geometry.planes import Plane
from houselayout.layout.site import Site
from houselayout.model.prototype import Polygon

WORKTOP_M = (0.6, 1.1)  # above the floor
CLUTTER_M = 0.4  # from the worktop to the scrap's middle; a taller one is wall, even where a sill runs on behind it
SURE_WALL_M2 = 1.5
IN_LINE_COSINE = 0.999
RUN_ON_M = 1.2  # of the worktop, to each side
SAME_HEIGHT_M = 0.12
LEVEL_COSINE = 0.8
COLUMN_M = 0.1
MIN_LENGTH_M = 1.2
MIN_DEPTH_M = 0.3  # of the worktop, in front of the jars
MAX_BEHIND_M = 0.3  # any deeper, and it is a table
SEEN_TO_THE_BACK = 0.25  # share of its length


def behind_clutter(site: Site) -> Site:
    polygons = tuple(_set_back(site, p) if p.kind == "wall" else p for p in site.prototype.polygons)
    return replace(site, prototype=replace(site.prototype, polygons=polygons))


def _set_back(site: Site, wall: Polygon) -> Polygon:
    skeleton, (left, foot, right, _) = site.skeleton, wall.seen.bounds
    raised = any(WORKTOP_M[0] < foot - floor.plane.offset < WORKTOP_M[1] for floor in site.prototype.of("floor"))
    if not raised or wall.seen.centroid.y - foot > CLUTTER_M or _in_line_with_a_wall(site, wall):
        return wall
    ends = wall.plane.lift(np.array([[left - RUN_ON_M, foot], [right + RUN_ON_M, foot]]))
    reach = np.array([2 * MAX_BEHIND_M, 2 * MAX_BEHIND_M, SAME_HEIGHT_M])
    near = skeleton.index.within(ends.min(0) - reach, ends.max(0) + reach)
    points = skeleton.points[near[np.abs(skeleton.normals[near, 2]) > LEVEL_COSINE]]
    behind, along = -wall.plane.distance(points), wall.plane.flatten(points)[:, 0] - left + RUN_ON_M
    own = (np.abs(behind) < 2 * MAX_BEHIND_M) & (along > 0) & (along < right - left + 2 * RUN_ON_M)
    columns, behind = (along[own] / COLUMN_M).astype(int), behind[own]
    backs = [behind[columns == column].max() for column in np.unique(columns[behind < -MIN_DEPTH_M])]
    if len(backs) * COLUMN_M < MIN_LENGTH_M:
        return wall
    shift = float(np.quantile(backs, 1 - SEEN_TO_THE_BACK)) - skeleton.noise
    if not skeleton.noise < shift < MAX_BEHIND_M:
        return wall
    return replace(wall, plane=Plane(wall.plane.normal, wall.plane.offset - shift))


def _in_line_with_a_wall(site: Site, scrap: Polygon) -> bool:
    middle = scrap.plane.lift(np.array(scrap.seen.centroid.coords[0]))
    planes = (wall.plane for wall in site.prototype.of("wall") if wall.seen.area > SURE_WALL_M2)
    return any(p.normal @ scrap.plane.normal > IN_LINE_COSINE and abs(p.distance(middle)) < site.margin for p in planes)
