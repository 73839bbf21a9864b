"""Surface samples before they are set upright, and how fine and how noisy a cloud is."""

from dataclasses import dataclass

import numpy as np

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.voxels import sorted_groups, spread, voxel_keys
from houselayout.model.scan import Sightlines

SPACING_M = 0.03
MAX_POINTS = 6_000_000
MAX_SIGHTLINES = 400_000
MIN_NOISE_M = 0.001

PATCHES = 200
PATCH_POINTS = 24  # fewer than this say little, and the patches are made larger
RING = 8  # neighbours by which spacing is measured


@dataclass(frozen=True)
class Samples:
    """In any frame and any one unit of length."""

    points: Floats  # (n, 3)
    normals: Floats  # (n, 3) toward the air where `oriented`, else of either sign
    oriented: bool
    spacing: float
    noise: float
    sightlines: Sightlines | None = None
    mesh: tuple[Floats, Ints] | None = None


@dataclass(frozen=True)
class Grain:
    spacing: float  # between neighbours, where it is typical
    finest: float  # the same in the densest parts
    noise: float  # standard deviation about flat surfaces


def measure_grain(points: Floats, patch_size: float) -> Grain:
    """From a few hundred cubes of the cloud. The flattest are those that hold one face of a wall or a floor."""
    for _ in range(5):
        patches = _patches(points, patch_size)
        if np.median([len(patch) for patch in patches]) >= PATCH_POINTS:
            break
        patch_size *= 2
    spacings, thicknesses = [], []
    for patch in (patch for patch in patches if len(patch) > RING + 3):
        centred = patch - patch.mean(axis=0)
        middle = centred[np.argmin((centred**2).sum(axis=1))]
        ring = np.partition(((centred - middle) ** 2).sum(axis=1), RING)[RING]
        spacings.append(np.sqrt(np.pi * ring / (RING + 0.5)))
        thicknesses.append(np.sqrt(abs(np.linalg.eigvalsh(centred.T @ centred)[0]) / (len(patch) - 3)))
    if not spacings:
        return Grain(patch_size, patch_size, patch_size)
    return Grain(float(np.median(spacings)), float(np.percentile(spacings, 15)), float(np.percentile(thicknesses, 25)))


def sightlines_to(points: Floats, viewpoints: Floats, seen_from: Ints) -> Sightlines:
    """An even sample. `seen_from` is each point's viewpoint, or -1."""
    known = np.flatnonzero(seen_from >= 0)
    chosen = known[spread(len(known), MAX_SIGHTLINES)]
    return Sightlines(viewpoints[seen_from[chosen]], points[chosen])


def _patches(points: Floats, size: float) -> list[Floats]:
    keys = voxel_keys(points, size)
    wanted = np.unique(keys[spread(len(keys), PATCHES)])
    # A table of hashes finds the few members without sorting the cloud.
    modulus = 1_000_003
    table = np.zeros(modulus, bool)
    table[wanted % modulus] = True
    members = np.flatnonzero(table[keys % modulus])
    members = members[np.isin(keys[members], wanted)]
    order, starts = sorted_groups(keys[members])
    return [points[np.sort(part)].astype(np.float64) for part in np.split(members[order], starts[1:])]
