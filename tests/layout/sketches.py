"""Scans of a few rectangles, for cases whose right answer is plain from the numbers."""

import numpy as np

from houselayout.layout.building import find_building
from houselayout.layout.scene_graph import describe
from houselayout.layout.site import Site
from houselayout.model.parameters import Parameters
from houselayout.model.scan import Scan
from houselayout.prototype.fitting import fit_prototype
from houselayout.skeleton.extraction import extract_skeleton
from houselayout_shared.contracts.scene_graph import Provenance, Scale

SPACING = 0.04
NOISE = 0.002


def box(low, high, facing, sides="xXyYzZ"):
    """Points and normals on some sides of a box (lower case for the low side), facing "in" or "out"."""
    points, normals = [], []
    for side in sides:
        axis, at_high = "xyz".index(side.lower()), side.isupper()
        ticks = [np.arange(a + SPACING / 2, b, SPACING) for a, b in zip(low, high, strict=True)]
        ticks[axis] = [(high if at_high else low)[axis]]
        points.append(np.stack(np.meshgrid(*ticks), axis=-1).reshape(-1, 3))
        normals.append(np.tile(np.eye(3)[axis] * (1 if at_high == (facing == "out") else -1), (len(points[-1]), 1)))
    return np.hstack([np.concatenate(points), np.concatenate(normals)])


def without(samples, low, high):
    return samples[~((samples[:, :3] > low) & (samples[:, :3] < high)).all(axis=1)]


def scan(*parts):
    """As a cloud: the normals have lost their signs, and there are no viewpoints."""
    samples, rng = np.concatenate(parts), np.random.default_rng(0)
    points = samples[:, :3] + samples[:, 3:] * rng.normal(0, NOISE, (len(samples), 1))
    normals = samples[:, 3:] * rng.choice([-1, 1], (len(samples), 1))
    scale = Scale(source="sensor", uncertainty=0.005)
    return Scan(points.astype(np.float32), normals.astype(np.float32), False, SPACING, NOISE, np.eye(4), scale)


def layout(source, **switches):
    skeleton, parameters = extract_skeleton(source), Parameters(**switches)
    site = Site(skeleton, fit_prototype(skeleton, parameters))
    return describe(site, find_building(site, parameters), Provenance(version="test"))


def size(aperture):
    corners = np.array(aperture.corners)
    return np.linalg.norm(corners[1] - corners[0]), corners[2, 2] - corners[1, 2]
