"""Which upward faces are floors, and not tables, beds, landings or the garden."""

from dataclasses import dataclass

import numpy as np

from houselayout.geometry.arrays import Floats, Mask
from houselayout.geometry.raster import Raster, components
from houselayout.skeleton.patches import Patch

CELL_M = 0.1
SAME_FLOOR_M = 0.07
STOREY_M = 1.9  # floors closer than this cannot lie above one another
HEADROOM_M = 1.5
ROOFED_SHARE = 0.2
WELL_ROOFED_SHARE = 0.8  # in a scan that looked up this well, a floor with no ceiling is outdoors
MIN_FLOOR_M2 = 1.0
MIN_FLOOR_WIDTH_M = 0.7
SINGLE_STEP_M = 0.26  # nothing this low is furniture, if one can stand on it
STEP_FLOOR_WIDTH_M = 1.3
SPLIT_LEVEL_WIDTH_M = 2.15  # wider than any bed, table or landing
SPLIT_LEVEL_M2 = 6.0
LANDING_M2 = 12.0
RIVAL_SHARE = 0.2  # of a face's area: a lower face this large is the floor that it stands on
OUTDOOR_GAP_M = 1.5


@dataclass(frozen=True, eq=False)
class Floor:
    """All the patches at one height."""

    height: float
    patches: list[Patch]
    plan: Mask
    area: float
    width: float


def find_floors(patches: list[Patch], viewpoints: Floats, raster: Raster, noise: float) -> list[Floor]:
    """The building's floors, from the lowest up."""
    overhead = np.concatenate([np.zeros((0, 3))] + [p.points for p in patches if p.plane.normal[2] < -0.3])
    candidates, roofed = [], {}
    for group in _by_height([p for p in patches if p.faces_up], SAME_FLOOR_M + noise):
        if sum(p.area for p in group) > MIN_FLOOR_M2 / 2 and (indoor := _indoors(group, overhead, viewpoints, raster)):
            plan = raster.close(raster.mark(np.concatenate([p.points[:, :2] for p in indoor])), CELL_M)
            area, width = float(plan.sum() * raster.cell**2), raster.widest(_without_blind_spots(plan))
            if area > MIN_FLOOR_M2 and width >= MIN_FLOOR_WIDTH_M:
                candidates.append(Floor(group[0].height, indoor, plan, area, width))
                roofed[candidates[-1]] = raster.mark(overhead[overhead[:, 2] > group[0].height + HEADROOM_M, :2])[
                    plan
                ].mean()
    if any(share > WELL_ROOFED_SHARE and floor.area > SPLIT_LEVEL_M2 for floor, share in roofed.items()):
        candidates = [floor for floor in candidates if roofed[floor] > ROOFED_SHARE / 2]
    floors: list[Floor] = []
    for floor in sorted(candidates, key=lambda f: -f.area):
        rivals = [f for f in candidates if f.area > RIVAL_SHARE * floor.area and f.height < floor.height]
        gap = min((abs(f.height - floor.height) for f in floors + rivals), default=np.inf)
        wide = floor.area > SPLIT_LEVEL_M2 and (floor.width > SPLIT_LEVEL_WIDTH_M or floor.patches[0].area > LANDING_M2)
        step = floor.width > STEP_FLOOR_WIDTH_M and any(abs(f.height - floor.height) < SINGLE_STEP_M for f in floors)
        if gap > STOREY_M or ((wide or step) and not _covers_a_floor(floor, floors)):
            floors.append(floor)
    return sorted(floors, key=lambda f: f.height)


def _without_blind_spots(plan: Mask) -> Mask:
    regions = components(~plan)[1]
    return np.asarray(regions != regions[0, 0])


def _by_height(patches: list[Patch], tolerance: float) -> list[list[Patch]]:
    groups: list[list[Patch]] = []
    for patch in sorted(patches, key=lambda p: -p.area):
        near = min(groups, key=lambda g: abs(g[0].height - patch.height), default=None)
        if near is not None and abs(near[0].height - patch.height) < tolerance:
            near.append(patch)
        else:
            groups.append([patch])
    return groups


def _indoors(group: list[Patch], overhead: Floats, viewpoints: Floats, raster: Raster) -> list[Patch]:
    """Those with a roof and headroom, those that somebody stood on, and their close neighbours."""
    rise = overhead[:, 2] - group[0].height
    cramped = raster.mark(overhead[(rise > 0.1) & (rise < HEADROOM_M), :2])
    roofed = raster.mark(overhead[rise >= HEADROOM_M, :2]) & ~cramped
    eye = viewpoints[:, 2] - group[0].height
    visited = raster.grow(raster.mark(viewpoints[(eye > 0.3) & (eye < 2.2), :2]), OUTDOOR_GAP_M) & ~cramped
    return [p for p in group if raster.read(roofed | visited, p.sample(2000)[:, :2]).mean() > ROOFED_SHARE]


def _covers_a_floor(face: Floor, floors: list[Floor]) -> bool:
    """A large table has floor under it; a raised floor does not."""
    below = [f.plan for f in floors if 0 < face.height - f.height < STOREY_M]
    return any((face.plan & plan).sum() > 0.3 * face.plan.sum() for plan in below)
