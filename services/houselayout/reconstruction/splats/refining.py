"""Paper 4.1: splats are trained on the pictures and their depth, and what they render becomes a Poisson surface."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial import cKDTree

from houselayout.geometry.arrays import Floats, Mask
from houselayout.geometry.transforms import affine, transform_points, transform_poses, unit
from houselayout.geometry.voxels import facing_sides, sorted_groups, voxel_keys
from houselayout.model.progress import Progress
from houselayout.reconstruction.learned.engines import SplatTrainer
from houselayout.reconstruction.learned.memory import Ladder
from houselayout.reconstruction.learned.settings import gpu_memory_gib
from houselayout.reconstruction.learned.weights import ModelUnavailable
from houselayout.reconstruction.meshes import sample_mesh
from houselayout.reconstruction.poses.posed import Shot
from houselayout.reconstruction.rgbd.pixels import pixel_rays
from houselayout.reconstruction.samples import Samples
from houselayout.reconstruction.splats.folders import read_rendering, write_part
from houselayout.reconstruction.splats.parts import split
from houselayout.reconstruction.splats.poisson import poisson_surface
from houselayout.reconstruction.stereo.agreement import DepthMap
from houselayout.reconstruction.stereo.eyes import pinhole

VIEWS_PER_PART = 250
SPLATS_PER_GIB = 125_000
SPLATS = (500_000, 3_000_000)  # the least and the most that a part starts with room for
SHRINKING = (1, 2, 4)  # after running out of memory
SAME_DEPTH = 0.03  # as a fraction
NEARBY_PX = 15
MIN_AGREEING_SHARE = 0.7  # of the stereo points: nearby, in a picture, and in the whole
POINT_SPACING_M = 0.02
SAME_SURFACE_M = 0.06


def refine(
    train: SplatTrainer,
    shots: Sequence[Shot],
    matched: Sequence[DepthMap],
    depths: Sequence[DepthMap],
    samples: Samples,
    metres_per_unit: float,
    progress: Progress,
) -> Samples:
    """The samples, replaced by the splats' surface wherever that agrees with the stereo points."""
    middle = np.median([shot.camera.pose[:3, 3] for shot in shots], axis=0)
    to_metres = affine(metres_per_unit * np.eye(3), -metres_per_unit * middle)
    shots = [replace(s, camera=replace(s.camera, pose=transform_poses(to_metres, s.camera.pose))) for s in shots]
    found, agreeing = [], 0
    for row, rendered in _renderings(train, shots, [view.depth * metres_per_unit for view in depths], progress):
        stereo = matched[row].depth * metres_per_unit
        rendered = np.asarray(cv2.resize(rendered, stereo.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT), float)
        trusted = _trusted(rendered[..., 0], stereo, depths[row].depth * metres_per_unit)
        agreeing += bool(trusted.any())
        found.append(_merged(_points_of(shots[row], rendered, trusted & rendered[..., 1:].any(axis=2))))
    if agreeing < MIN_AGREEING_SHARE * len(shots):
        raise ModelUnavailable("they disagree with the stereo points")
    progress("meshing splats", 0.9)
    cloud = _merged(np.concatenate(found))
    surface = sample_mesh(*poisson_surface(cloud[:, :3], unit(cloud[:, 3:])), samples.spacing * metres_per_unit)
    return _overlaid(
        samples, transform_points(np.linalg.inv(to_metres), surface.points), surface.normals, metres_per_unit
    )


def _renderings(
    train: SplatTrainer, shots: Sequence[Shot], depths: Sequence[Floats], progress: Progress
) -> Iterator[tuple[int, Floats]]:
    most = int(np.clip(SPLATS_PER_GIB * gpu_memory_gib(), *SPLATS))
    ladder = Ladder([most // factor for factor in SHRINKING])
    parts = split(np.array([shot.camera.pose[:3, 3] for shot in shots]), lambda part: len(part) <= VIEWS_PER_PART)

    def trained(folder: Path, rows: list[int], max_splats: int) -> None:
        write_part(folder, [shots[row] for row in rows], [depths[row] for row in rows], max_splats // 2)
        train(folder, max_splats)

    for done, rows in enumerate(parts):
        progress("training splats", 0.9 * done / len(parts))
        with tempfile.TemporaryDirectory(prefix="houselayout-splats-") as folder:
            ladder.run(partial(trained, Path(folder), rows.tolist()))
            yield from ((row, read_rendering(Path(folder), index)) for index, row in enumerate(rows.tolist()))


def _trusted(depth: Floats, stereo: Floats, prior: Floats) -> Mask:
    """Where the stereo points around a pixel bear the rendering out, or, with none around, its prior does."""
    measured, right = stereo > 0, np.abs(depth - stereo) < SAME_DEPTH * stereo
    if right.sum() < MIN_AGREEING_SHARE * measured.sum():
        return np.zeros(depth.shape, bool)
    around, right_around = (cv2.blur(mask.astype(np.float32), (NEARBY_PX, NEARBY_PX)) for mask in (measured, right))
    return np.asarray(
        (right_around + 1e-4 > MIN_AGREEING_SHARE * around) & (np.abs(depth - prior) < 2 * SAME_DEPTH * prior)
    )


def _points_of(shot: Shot, rendered: Floats, trusted: Mask) -> Floats:
    """(n, 6) places and normals."""
    pose, lens = shot.camera.pose, pinhole(shot.camera).intrinsics.resized(*trusted.shape[::-1])
    points = transform_points(pose, pixel_rays(lens)[trusted] * rendered[trusted][:, :1])
    return np.asarray(np.c_[points, rendered[trusted][:, 1:] @ pose[:3, :3].T], np.float32)


def _merged(cloud: Floats) -> Floats:
    if not len(cloud):
        return cloud
    order, starts = sorted_groups(voxel_keys(cloud[:, :3], POINT_SPACING_M) << 3 | facing_sides(cloud[:, 3:]))
    return np.asarray(np.add.reduceat(cloud[order], starts) / np.diff(starts, append=len(cloud))[:, None], np.float32)


def _overlaid(samples: Samples, points: Floats, normals: Floats, metres_per_unit: float) -> Samples:
    """The new surface refines the old. It adds none that fusion threw out, and where it has none the old one stays."""
    reach = SAME_SURFACE_M / metres_per_unit
    new = np.isfinite(cKDTree(samples.points).query(points, distance_upper_bound=reach)[0])
    points, normals = points[new], normals[new]
    old = np.isinf(cKDTree(points).query(samples.points, distance_upper_bound=reach)[0])
    points, normals = np.concatenate([points, samples.points[old]]), np.concatenate([normals, samples.normals[old]])
    if lines := samples.sightlines:  # each must still end on a point, or carving drops it
        lines = replace(lines, ends=points[cKDTree(points).query(lines.ends)[1]])
    return replace(samples, points=points, normals=normals, sightlines=lines)
