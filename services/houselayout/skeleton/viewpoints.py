"""Viewpoints for a capture that has none: where a person could stand indoors, and what they would see from there."""

import numpy as np

from houselayout.geometry.arrays import Floats, Ints, Mask
from houselayout.geometry.planes import UP
from houselayout.model.scan import Scan, Sightlines
from houselayout.skeleton.grid import Grid
from houselayout.skeleton.patches import LEVEL_COSINE, UPRIGHT_SINE, Patch

STANDING_AREA_M2 = 0.25
STANDING_GRID_M = 0.9
EYE_HEIGHTS_M = (1.0, 1.7)
SKIRTING_HEIGHT_M = 0.13  # walls meet a floor from above and a ceiling from below, within this
RAYS_PER_VIEWPOINT = 2000
MAX_RAYS = 2_000_000
FLOOR_M2 = 5.0
SLAB_M = 0.9  # with a lowered ceiling
ROOFED_SHARE = 0.6  # of the rays that point steeply up
WALLED_SHARE = 0.5  # of the rays that are nearly level
MAX_BACK_SHARE = 0.2  # from inside a wall or from the garden one sees the backs of surfaces


def infer_sightlines(scan: Scan, grid: Grid, superpoints: Ints, patches: list[Patch]) -> tuple[Sightlines, list[Patch]]:
    """Sightlines from standing places, and the patches turned to face them."""
    occupant = _occupy(scan, grid, patches)
    level = [p for p in patches if abs(p.plane.normal[2]) > LEVEL_COSINE and p.area > STANDING_AREA_M2]
    contacts = {} if scan.oriented else _contacts(scan, grid, level)
    floors = [p for p in level if (p.faces_up if scan.oriented else contacts[p][0] >= contacts[p][1])]
    origins = _standing_places(scan, grid, occupant, floors)
    directions = _directions(len(origins))
    hits = grid.cast(occupant, origins, directions) - 1
    struck = np.where(hits >= 0, superpoints[hits], -1)
    normals = np.array([p.plane.normal for p in patches] + [np.zeros(3)], np.float32)
    facing = -np.einsum("vdk,vdk->vd", normals[struck], directions)
    roofed = _share(hits >= 0, directions[..., 2] > 0.6) > ROOFED_SHARE
    upright = (struck >= 0) & (np.abs(normals[:, 2]) < UPRIGHT_SINE)[struck]
    walled = _share(upright, np.abs(directions[..., 2]) < 0.25) > WALLED_SHARE
    if not scan.oriented:
        voters = roofed if roofed.sum() > 0.3 * walled.sum() else walled
        tally = np.bincount(struck[voters].ravel() + 1, facing[voters].ravel(), len(patches) + 1)[1:]
        votes = _with_lowered_ceilings(tally.astype(float), contacts)
        patches = [p.flipped() if vote < 0 else p for p, vote in zip(patches, votes, strict=True)]
        facing *= np.append(np.where(votes < 0, -1, 1), 1)[struck]
    indoors = (roofed | walled) & (_share(facing < 0, upright) < MAX_BACK_SHARE)
    viewpoint, ray = np.nonzero(indoors[:, None] & (hits >= 0) & (facing >= 0))
    return Sightlines(origins[viewpoint].astype(np.float32), scan.points[hits[viewpoint, ray]]), patches


def _share(flags: Mask, among: Mask) -> Floats:
    return np.asarray((flags & among).sum(axis=1) / np.maximum(among.sum(axis=1), 1))


def _occupy(scan: Scan, grid: Grid, patches: list[Patch]) -> Ints:
    """One more than the index of a point in each voxel. Flat patches are spread out so that no ray slips through."""
    occupant = np.zeros(grid.size, np.int32)
    occupant[grid.keys(scan.points)] = np.arange(1, len(scan.points) + 1)
    members = np.concatenate([p.members for p in patches])
    points = np.concatenate([p.points for p in patches])
    axes = np.array([p.plane.axes for p in patches], np.float32) * scan.spacing * 0.7
    for axis in (0, 1):
        shift = np.repeat(axes[:, axis], [len(p.members) for p in patches], axis=0)
        for sign in (-1, 1):
            keys = grid.keys(points + sign * shift)
            free = occupant[keys] == 0
            occupant[keys[free]] = members[free] + 1
    return occupant


def _standing_places(scan: Scan, grid: Grid, occupant: Ints, floors: list[Patch]) -> Floats:
    feet = np.concatenate([np.zeros((0, 3))] + [_spread_over(p) for p in floors])
    eyes = feet + np.random.default_rng(0).uniform(*EYE_HEIGHTS_M, (len(feet), 1)) * UP
    clear = ~occupant[grid.keys(eyes)[:, None] + grid.neighbour_offsets()].any(axis=1)
    below = grid.cast(occupant, eyes, np.tile(-UP.astype(np.float32), (len(eyes), 1, 1)))[:, 0] - 1
    return np.asarray(eyes[clear & (np.abs(scan.points[below, 2] - feet[:, 2]) < grid.cell)])


def _with_lowered_ceilings(votes: Floats, contacts: dict[Patch, tuple[int, int]]) -> Floats:
    """Through a blind spot in a floor one sees the back of the ceiling below, but walls hang from that."""
    floors = [p.height for p in contacts if p.area > FLOOR_M2 and votes[p.id] * p.plane.normal[2] > 0]
    for patch, (above, below) in contacts.items():
        if below > 2 * above and patch.area > 1 and any(0 < floor - patch.height < SLAB_M for floor in floors):
            votes[patch.id] = -patch.plane.normal[2]
    return votes


def _contacts(scan: Scan, grid: Grid, level: list[Patch]) -> dict[Patch, tuple[int, int]]:
    """How much upright surface there is just above each patch, and just below."""
    upright = np.zeros(grid.size, bool)
    upright[grid.keys(scan.points[np.abs(scan.normals[:, 2]) < UPRIGHT_SINE])] = True

    def contact(patch: Patch, rise: float) -> int:
        keys = np.unique(grid.keys(patch.sample(20_000) + rise * UP))
        return int(upright[keys[:, None] + np.outer([-1, 0, 1], grid.strides[:2]).ravel()].any(axis=1).sum())

    return {p: (contact(p, SKIRTING_HEIGHT_M), contact(p, -SKIRTING_HEIGHT_M)) for p in level}


def _spread_over(patch: Patch) -> Floats:
    """The middle of the patch's part in each square of a grid."""
    points = patch.sample(50_000)
    squares = np.floor(points[:, :2] / STANDING_GRID_M).astype(np.int64) @ np.array([1 << 20, 1])
    _, square, counts = np.unique(squares, return_inverse=True, return_counts=True)
    middles = np.stack([np.bincount(square, points[:, axis]) for axis in range(3)], axis=1) / counts[:, None]
    return np.asarray(middles[counts * patch.area / len(points) > 0.1])


def _directions(viewpoints: int) -> Floats:
    count = min(RAYS_PER_VIEWPOINT, MAX_RAYS // max(viewpoints, 1))
    directions = np.random.default_rng(0).standard_normal((viewpoints, count, 3), np.float32)
    return np.asarray(directions / np.linalg.norm(directions, axis=2, keepdims=True))
