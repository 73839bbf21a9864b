"""Levels, and storeys: the sets of levels that lie side by side and so share one plan."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from houselayout.geometry.arrays import Floats, Mask
from houselayout.layout.site import Site
from houselayout.model.prototype import Polygon

SAME_LEVEL_M = 0.3  # a step or two does not make a level
SAME_HEIGHT_M = 0.08
STOREY_M = 1.9
MIN_FLOOR_M2 = 0.8


@dataclass(frozen=True, eq=False)
class Floor:
    """The floor polygons at one height, give or take a carpet."""

    height: float
    elevation: float  # of the level that it belongs to
    polygons: list[Polygon]
    plan: Mask


@dataclass(frozen=True, eq=False)
class Storey:
    floors: list[Floor]
    seen: Mask  # where the scan has points on them
    base: Floats  # at each raster cell, the height of the nearest floor
    top: Floats  # the next storey's base, or infinity

    @cached_property
    def floored(self) -> Mask:
        """With the floor that is taken to run on under objects."""
        return np.asarray(np.logical_or.reduce([floor.plan for floor in self.floors]))


def find_storeys(site: Site) -> list[Storey]:
    stacks: list[list[Floor]] = []
    for floor in sorted(_floors(site), key=lambda f: f.height):
        if stacks and floor.height - stacks[-1][0].height < STOREY_M:
            stacks[-1].append(floor)
        else:
            stacks.append([floor])
    bases = [_nearest_height(stack) for stack in stacks] + [np.full(site.raster.shape, np.inf)]
    seen = [np.logical_or.reduce([site.seen_floors[p] for f in stack for p in f.polygons]) for stack in stacks]
    return [Storey(stack, seen[k], bases[k], bases[k + 1]) for k, stack in enumerate(stacks)]


def _floors(site: Site) -> list[Floor]:
    floors: list[Floor] = []
    for polygon in sorted(site.prototype.of("floor"), key=lambda p: -p.seen.area):
        height = polygon.plane.offset
        floor = next((f for f in floors if abs(f.height - height) < SAME_HEIGHT_M + site.skeleton.noise), None)
        if floor is None:
            if polygon.shape.area < MIN_FLOOR_M2:
                continue
            elevation = next((f.elevation for f in floors if abs(f.elevation - height) < SAME_LEVEL_M), height)
            floor = Floor(height, elevation, [], np.zeros(site.raster.shape, bool))
            floors.append(floor)
        floor.polygons.append(polygon)
        floor.plan.flat[site.covered[polygon][0]] = True
    return floors


def _nearest_height(floors: list[Floor]) -> Floats:
    distances = [cv2.distanceTransform((~f.plan).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_3) for f in floors]
    return np.asarray(np.array([f.height for f in floors])[np.argmin(distances, axis=0)])
