"""Scale from the usual sizes of things, for a capture that has nothing better."""

from dataclasses import replace

import numpy as np

from houselayout.geometry.arrays import Floats
from houselayout.reconstruction.heights import LEVEL_COSINE, floor_heights
from houselayout.reconstruction.samples import Samples
from houselayout.reconstruction.scale.estimate import Estimate, combined

# Metres, and the standard deviation between buildings as a fraction
CAMERA = (1.5, 0.09)
CEILING = (2.6, 0.11)
DOOR = (2.08, 0.04)  # to the outside of its frame, or nearly
TABLE = (0.75, 0.06)
UNKNOWN_SIGMA = 0.4  # of a scale from the depth of the scene alone
LEAST_SIGMA = 0.04  # tall doors go with high ceilings, so the errors do not average out
MAX_SURPRISE = 2.0  # in sigmas of the scale so far; past this it is another kind of thing
MIN_TABLE_AREA_M2 = 0.7
LEVEL_THICKNESS_M = 0.03


def assumed_scale(camera_height: float | None, ceiling_height: float | None, rough_metres_per_unit: float) -> Estimate:
    heights = ((camera_height, CAMERA, "camera height"), (ceiling_height, CEILING, "ceiling height"))
    found = [Estimate(usual / height, sigma, basis) for height, (usual, sigma), basis in heights if height]
    return combined(found or [Estimate(rough_metres_per_unit, UNKNOWN_SIGMA, "room size")])


def with_furnishings(so_far: Estimate, samples: Samples, up: Floats, outlines: Floats) -> Estimate:
    """Doors and tables vary less than people and ceilings do, but it takes a rough scale to recognise them."""
    floors = floor_heights(samples, up, min_share=0.45)
    if not len(floors):
        return so_far

    def above_floor(points: Floats) -> Floats:
        heights = points @ up * so_far.metres_per_unit
        levels = floors * so_far.metres_per_unit
        return np.asarray(heights - levels[np.maximum(np.searchsorted(levels, heights + 0.3) - 1, 0)])

    def like(heights: Floats, kind: tuple[float, float]) -> Floats:
        return np.asarray(heights[np.abs(heights / kind[0] - 1) < MAX_SURPRISE * np.hypot(so_far.sigma, kind[1])])

    found = [so_far]
    sills = above_floor(outlines[:, 0])
    doors = like((sills + (outlines[:, 3] - outlines[:, 0]) @ up * so_far.metres_per_unit)[np.abs(sills) < 0.15], DOOR)
    if len(doors):
        sigma = DOOR[1] * np.sqrt(1 + 1 / len(doors))
        found.append(Estimate(so_far.metres_per_unit * DOOR[0] / float(np.median(doors)), sigma, "door height"))
    tops = np.sort(like(above_floor(samples.points[samples.normals @ up > LEVEL_COSINE]), TABLE))
    counts = np.searchsorted(tops, tops + LEVEL_THICKNESS_M) - np.searchsorted(tops, tops - LEVEL_THICKNESS_M)
    if counts.max(initial=0) * (samples.spacing * so_far.metres_per_unit) ** 2 > MIN_TABLE_AREA_M2:
        found.append(
            Estimate(so_far.metres_per_unit * TABLE[0] / float(tops[counts.argmax()]), TABLE[1], "table height")
        )
    mean = combined(found)
    return replace(mean, sigma=max(mean.sigma, LEAST_SIGMA))
