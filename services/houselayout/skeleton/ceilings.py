"""Which downward faces are ceilings, and not beams, lintels or the undersides of furniture."""

import numpy as np

from houselayout.geometry.raster import Raster
from houselayout.skeleton.floors import Floor
from houselayout.skeleton.patches import LEVEL_COSINE, Patch

STEEPEST_COSINE = 0.3  # 72 degrees, as in a mansard
LOWEST_CEILING_M = 1.75
LOWEST_SLOPE_TOP_M = 1.3
BEAM_WIDTH_M = 0.5
CELL_M = 0.06
SAME_PLANE_M = 0.04


def find_ceilings(patches: list[Patch], floors: list[Floor], plan: Raster, spacing: float) -> list[Patch]:
    high = [p for p in patches if p.plane.normal[2] < -STEEPEST_COSINE and _is_overhead(p, floors, plan)]
    wide = [p for p in high if p.area > BEAM_WIDTH_M**2 and _width(p, spacing) > BEAM_WIDTH_M]
    if not wide:
        return []
    normals, offsets = np.array([p.plane.normal for p in wide]), np.array([p.plane.offset for p in wide])
    # A narrow piece counts where it continues a wide one, as between beams.
    return [
        p
        for p in high
        if ((np.abs(normals @ p.centre - offsets) < SAME_PLANE_M) & (normals @ p.plane.normal > LEVEL_COSINE)).any()
    ]


def _is_overhead(patch: Patch, floors: list[Floor], plan: Raster) -> bool:
    below = [f for f in floors if f.height < patch.height - 0.1]
    under = [f for f in below if plan.read(f.plan, patch.sample(100)[:, :2]).mean() > 0.1]
    floor = under[-1] if under else below[0] if below else None
    lowest = LOWEST_CEILING_M if patch.plane.normal[2] < -LEVEL_COSINE else LOWEST_SLOPE_TOP_M
    return floor is not None and patch.top > floor.height + lowest


def _width(patch: Patch, spacing: float) -> float:
    raster = Raster.around(patch.flat, max(CELL_M, 1.5 * spacing), 3 * CELL_M)
    return raster.widest(raster.close(raster.mark(patch.flat), raster.cell))
