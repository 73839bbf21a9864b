"""Where a storey's plan is seen to be indoors: it has floor, ceiling, or air that sightlines ran through."""

import numpy as np

from houselayout.geometry.arrays import Floats, Mask
from houselayout.geometry.raster import components
from houselayout.layout.site import Site
from houselayout.layout.storeys import Storey
from houselayout.model.skeleton import Label

SEEN_SHARE = 0.1
BEYOND_SEEN_M = 0.4  # in a scan that has its floors and ceilings, air with neither is outdoors
SIGHTLINES = 40_000
EYE_HEIGHT_M = (0.2, 2.3)
OUTDOOR_M = 0.2


def inside_evidence(site: Site, storey: Storey, ceiling: Floats, walls: Mask, voids: Mask | None) -> Mask:
    """`voids` is given where the scan has most of its ceilings, and marks the places that rightly have none."""
    raster, seen = site.raster, storey.seen | np.isfinite(ceiling)
    # Floor under objects, and air, count only on the near side of a wall: past a window lies the garden.
    reached = components((seen | storey.floored | _seen_air(site, storey, walls)) & ~raster.grow(walls, raster.cell))[1]
    backed = np.bincount(reached.ravel(), seen.ravel()) > SEEN_SHARE * np.bincount(reached.ravel())
    inside = seen | raster.grow(backed[reached] & (reached > 0), raster.cell)
    if voids is None:
        return inside
    # Far from a scanner, a ceiling's points are too sparse to make a patch.
    points = site.skeleton.points
    sparse = raster.mark(points[np.abs(points[:, 2] - np.nanmedian(ceiling)) < site.margin, :2])
    return inside & raster.close(raster.grow(seen | voids | sparse, BEYOND_SEEN_M), 2 * BEYOND_SEEN_M)


def _seen_air(site: Site, storey: Storey, walls: Mask) -> Mask:
    """Where sightlines ran at a person's height, each as far as the first wall: past a window lies the garden."""
    raster, sightlines = site.raster, site.skeleton.sightlines
    eye = sightlines.origins[:, 2] - storey.base.take(raster.index(sightlines.origins[:, :2])[0])
    own = np.flatnonzero((eye > EYE_HEIGHT_M[0]) & (eye < EYE_HEIGHT_M[1]))
    own = np.random.default_rng(0).permutation(own)[:SIGHTLINES]
    at, ends = sightlines.origins[own].astype(float), sightlines.ends[own]
    lengths = np.linalg.norm((ends - at)[:, :2], axis=1)
    step = (ends - at) * (raster.cell / np.maximum(lengths, 1e-6))[:, None]
    rays = np.vstack([at.T, (lengths - site.margin) // raster.cell])  # x, y, z, and the steps left
    steps = np.vstack([step.T, np.full(len(at), -1)])
    stops, count = raster.grow(walls, raster.cell), np.zeros(raster.shape, np.int32)
    while rays.size:
        pixels, on_grid = raster.index(rays[:2].T)
        going = on_grid & (rays[3] > 0) & ~stops.take(pixels) & (rays[2] > storey.base.take(pixels))
        count.ravel()[pixels[going & (rays[2] < storey.top.take(pixels))]] += 1
        rays, steps = (rays + steps).compress(going, axis=1), steps.compress(going, axis=1)
    outdoors = raster.grow(raster.mark(site.skeleton.labelled(Label.OUTDOOR)[:, :2]), OUTDOOR_M)
    return (count > 1) & ~(outdoors & ~storey.floored)
