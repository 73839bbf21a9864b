"""From a triangle mesh to even samples, with normals from its winding where that can be trusted."""

import numpy as np

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.neighbours import nearest_neighbours
from houselayout.geometry.normals import alike_neighbours, neighbourhood_sums
from houselayout.geometry.transforms import unit
from houselayout.geometry.voxels import facing_sides, thin
from houselayout.reconstruction.axes import dominant_axes
from houselayout.reconstruction.heights import clear_spans
from houselayout.reconstruction.samples import MAX_POINTS, MIN_NOISE_M, SPACING_M, Samples, measure_grain

OVERSAMPLING = 2.0  # before thinning, so that small triangles leave no gaps
MIN_AGREEMENT = 0.6  # share of the building's air that the faces on both sides must look into

_PLASTIC_RATIOS = np.array([0.7548776662466927, 0.5698402909980532])  # multiples of these cover a square evenly


def sample_mesh(vertices: Floats, triangles: Ints, spacing: float = SPACING_M) -> Samples:
    """The normals follow the winding, which is not checked here."""
    corners = vertices[triangles].astype(np.float32)
    edges = corners[:, 1:] - corners[:, :1]
    crosses = np.cross(edges[:, 0], edges[:, 1])
    areas = np.linalg.norm(crosses, axis=1).astype(np.float64) / 2
    spacing = max(spacing, float(np.sqrt(areas.sum() / MAX_POINTS)))
    counts = np.diff(np.r_[0, np.cumsum(areas) * OVERSAMPLING / spacing**2].astype(np.int64))
    owner = np.repeat(np.arange(len(triangles)), counts)
    weights = (np.arange(len(owner))[:, None] * _PLASTIC_RATIOS % 1).astype(np.float32)
    # Sliding along the far edge, and out from the first corner, is even in area and suits slivers too.
    outward = np.sqrt(weights[:, :1])
    points = corners[owner, 0] + outward * (edges[owner, 0] * weights[:, 1:] + edges[owner, 1] * (1 - weights[:, 1:]))
    kept = thin(points, spacing * 0.92, facing_sides(crosses)[owner])
    points, normals = points[kept], unit(crosses)[owner[kept]]
    if np.median(counts[owner[kept]]) < 2 * OVERSAMPLING:  # triangles as small as the noise tilt at random
        near = alike_neighbours(normals, nearest_neighbours(points, 12, 2 * spacing))
        normals = unit(neighbourhood_sums(normals, near))
    noise = max(measure_grain(points, 10 * spacing).noise, MIN_NOISE_M * spacing / SPACING_M)
    return Samples(points, normals, True, spacing, noise, mesh=(vertices, triangles))


def winding(samples: Samples) -> int:
    """1 where the faces look into the air, -1 where they look away from it, and 0 where they disagree.

    The long gaps between surfaces are rooms, and the short ones walls.
    """
    facing = backs = total = 0.0
    for axis in dominant_axes(samples.normals):
        spans = clear_spans(samples, axis)
        below, above = (samples.normals[rows] @ axis > 0 for rows in (spans.lower, spans.upper))
        facing += spans.lengths[below & ~above].sum()
        backs += spans.lengths[~below & above].sum()
        total += spans.lengths.sum()
    return 1 if facing >= MIN_AGREEMENT * total else -1 if backs >= MIN_AGREEMENT * total else 0
