"""A first focal length, from pairs of pictures taken through one lens."""

import numpy as np

from houselayout.geometry.arrays import Floats
from houselayout.reconstruction.poses.sparse import SIDE_PX
from houselayout.reconstruction.poses.two_views import fit_fundamental, fit_homography

USUAL_FOCAL = 0.8  # of the longest side: a phone's main camera
FOCALS = np.geomspace(0.3, 2.0, 96)
MIN_MATCHES = 40
MIN_PAIRS = 3
MAX_PAIRS = 200
MAX_FLAT_SHARE = 0.8  # where one homography explains more, the pair says nothing about the lens


def estimate_focal(pairs: list[tuple[Floats, Floats]]) -> float:
    """In pixels: the one that makes most fundamental matrices essential, with two equal singular values."""
    lenses = np.stack([FOCALS * SIDE_PX, FOCALS * SIDE_PX, np.ones(len(FOCALS))], axis=1)
    costs = []
    for here, there in pairs[:: len(pairs) // MAX_PAIRS + 1]:
        if len(here) < MIN_MATCHES:
            continue
        fundamental, _ = fit_fundamental(here, there, 1.0, 300)
        if fundamental is not None and fit_homography(here, there, 2.0)[1].mean() < MAX_FLAT_SHARE:
            values = np.linalg.svd(lenses[:, :, None] * fundamental * lenses[:, None], compute_uv=False)
            costs.append(np.log(1 - values[:, 1] / values[:, 0] + 0.005))
    return SIDE_PX * float(FOCALS[np.sum(costs, axis=0).argmin()] if len(costs) >= MIN_PAIRS else USUAL_FOCAL)
