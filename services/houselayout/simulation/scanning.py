"""A tripod scanner's cloud, and a headset's mesh."""

from dataclasses import dataclass

import numpy as np

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.transforms import affine, rotation_from_vector, transform_points
from houselayout.geometry.voxels import thin
from houselayout.simulation.building import Building
from houselayout.simulation.faults import Faults, Holes, misplaced
from houselayout.simulation.scenery import Label
from houselayout.simulation.ways import GRID_M

TRIPOD_HEIGHT_M = 1.5
RANGE_M = 12.0
RANGE_NOISE_M = 0.004
MESH_NOISE_M = 0.005
MESH_EDGE_M = 0.12
MESH_VIEW_SPACING_M = 1.5
LOWEST_RAY_SINE = -0.87  # the tripod hides the floor below
DENSE_WITHIN_M = 4.0  # this near, neighbouring rays land at most the cloud's spacing apart


@dataclass(frozen=True)
class Scanned:
    """In the capture's coordinates."""

    points: Floats  # (n, 3)
    triangles: Ints | None
    labels: Ints  # (n,) of `Label`; a mirror's ghosts have the label of what they show
    stations: Floats  # (v, 3)
    capture_from_truth: Floats


def scan_cloud(building: Building, faults: Faults | None = None, spacing: float = 0.03) -> Scanned:
    faults, rng = faults or Faults(), np.random.default_rng([building.seed, 4])
    placement, stations = faults.placement(rng), _stations(building)
    poses = affine(rotation_from_vector(rng.normal(size=stations.shape)), stations)
    sphere = _sphere(int(4 * np.pi * (DENSE_WITHIN_M / spacing) ** 2))
    holes, clouds, labels = Holes(building, faults), [], []
    for pose, reported in zip(poses, faults.drifted(poses, rng), strict=True):
        rays = sphere @ pose[:3, :3].T.astype(np.float32)
        reach, hit = building.scenery.cast(pose[:3, 3], rays)
        seen = np.flatnonzero((reach < RANGE_M) & (rays[:, 2] > LOWEST_RAY_SINE))
        points = pose[:3, 3] + rays[seen] * rng.normal(reach[seen], RANGE_NOISE_M * faults.noise)[:, None]
        kept = thin(points, spacing)
        kept = kept[holes.spare(points[kept])]
        clouds.append(misplaced(points[kept], pose, reported))
        labels.append(building.scenery.labels[hit[seen[kept]]])
    mixed = rng.permutation(sum(map(len, clouds)))  # so that no station wins where they overlap
    cloud = np.concatenate(clouds)[mixed]
    kept = thin(cloud, spacing)
    cloud, stations = transform_points(placement, cloud[kept]), transform_points(placement, stations)
    return Scanned(cloud, None, np.concatenate(labels)[mixed[kept]], stations, placement)


def scan_mesh(building: Building, faults: Faults | None = None) -> Scanned:
    """The surfaces that can be seen from indoors, in rough triangles."""
    faults, rng = faults or Faults(), np.random.default_rng([building.seed, 5])
    placement, stations, scenery = faults.placement(rng), _stations(building), building.scenery
    indoors = np.flatnonzero((scenery.labels < Label.GRASS) & (scenery.labels != Label.MIRROR))
    corners, sources = _bisected(scenery.triangles[indoors], indoors)
    centres = corners.mean(axis=1)
    unseen = Holes(building, faults).spare(centres)
    seen = np.zeros_like(unseen)
    for eye in np.concatenate(
        [stations, building.ways.points[:: round((MESH_VIEW_SPACING_M / GRID_M) ** 2)] + np.array([0, 0, 1.6])]
    ):
        facing = np.flatnonzero(unseen)
        facing = facing[np.einsum("ni,ni->n", eye - centres[facing], scenery.normals[sources[facing]]) > 0]
        visible = facing[scenery.first_hits(eye, centres[facing] - eye)[0] > 0.999]
        seen[visible], unseen[visible] = True, False
    points, first, welded = np.unique(
        corners[seen].reshape(-1, 3).round(5), return_index=True, return_inverse=True, axis=0
    )
    points = transform_points(placement, rng.normal(points, MESH_NOISE_M * faults.noise))
    labels = scenery.labels[sources[seen][first // 3]]
    return Scanned(points, welded.reshape(-1, 3), labels, transform_points(placement, stations), placement)


def _stations(building: Building) -> Floats:
    """At every spot, and half-way up each stair."""
    middles = [flight.treads[len(flight.treads) // 2] for flight in building.plan.flights]
    feet = [spot.point for _, spot in building.ways.tour()] + [(*t.centroid.coords[0], z) for t, z in middles]
    return np.asarray(np.array(feet) + np.array([0, 0, TRIPOD_HEIGHT_M]))


def _sphere(count: int) -> Floats:
    z, around = np.linspace(-1, 1, count), np.arange(count) * np.pi * (3 - np.sqrt(5))
    level = np.sqrt(1 - z * z)
    return np.column_stack([level * np.cos(around), level * np.sin(around), z]).astype(np.float32)


def _bisected(triangles: Floats, sources: Ints) -> tuple[Floats, Ints]:
    """Halves each triangle's longest side until it is short enough. Neighbours split a shared side alike."""
    done = []
    while len(triangles):
        sides = np.linalg.norm(np.roll(triangles, -1, axis=1) - triangles, axis=2)
        small = sides.max(axis=1) <= MESH_EDGE_M
        done.append((triangles[small], sources[small]))
        large = np.flatnonzero(~small)
        a, b, c = (triangles[large, (sides[large].argmax(axis=1) + i) % 3] for i in range(3))
        triangles = np.concatenate([np.stack([a, (a + b) / 2, c], axis=1), np.stack([(a + b) / 2, b, c], axis=1)])
        sources = np.tile(sources[large], 2)
    return np.concatenate([corners for corners, _ in done]), np.concatenate([origin for _, origin in done])
