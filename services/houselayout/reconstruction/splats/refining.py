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
from houselayout.geometry.transforms import affine, transform_poses
from houselayout.model.progress import Progress
from houselayout.reconstruction.learned.engines import SplatTrainer
from houselayout.reconstruction.learned.memory import Ladder
from houselayout.reconstruction.learned.settings import gpu_memory_gib
from houselayout.reconstruction.learned.weights import ModelUnavailable
from houselayout.reconstruction.poses.posed import Shot
from houselayout.reconstruction.samples import Samples
from houselayout.reconstruction.splats.folders import read_rendering, write_part
from houselayout.reconstruction.splats.parts import split
from houselayout.reconstruction.splats.poisson import poisson_surface
from houselayout.reconstruction.stereo.agreement import DepthMap

VIEWS_PER_PART = 250
SPLATS_PER_GIB = 125_000
SPLATS = (500_000, 3_000_000)  # the least and the most that a part starts with room for
SHRINKING = (1, 2, 4)  # after running out of memory
SAME_DEPTH = 0.03  # as a fraction
NEARBY_PX = 15
MIN_AGREEING_SHARE = 0.7  # of the stereo points: nearby, in a picture, and in the whole
SAME_SURFACE_M = 0.06


def rendered_depths(
    train: SplatTrainer,
    shots: Sequence[Shot],
    matched: Sequence[DepthMap],
    depths: Sequence[DepthMap],
    metres_per_unit: float,
    progress: Progress,
) -> list[DepthMap]:
    """The depths, replaced by the splats' wherever those agree with the stereo points."""
    middle = np.median([shot.camera.pose[:3, 3] for shot in shots], axis=0)
    to_metres = affine(metres_per_unit * np.eye(3), -metres_per_unit * middle)
    shots = [replace(s, camera=replace(s.camera, pose=transform_poses(to_metres, s.camera.pose))) for s in shots]
    refined, agreeing = list(depths), 0
    for row, metres in _renderings(train, shots, [view.depth * metres_per_unit for view in depths], progress):
        prior = depths[row].depth
        resized = cv2.resize(metres, prior.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        depth = np.asarray(resized / metres_per_unit, np.float32)
        trusted = _trusted(depth, matched[row].depth, prior)
        agreeing += bool(trusted.any())
        refined[row] = replace(depths[row], depth=np.where(trusted, depth, prior))
    if agreeing < MIN_AGREEING_SHARE * len(shots):
        raise ModelUnavailable("they disagree with the stereo points")
    return refined


def on_poisson_surface(samples: Samples, metres_per_unit: float) -> Samples:
    """Each is moved onto it, and keeps its normal: those of the surface's small triangles are much noisier."""
    metres = (samples.points - samples.points.mean(axis=0)) * metres_per_unit
    vertices, triangles = poisson_surface(metres, samples.normals)
    centres = vertices[triangles].mean(axis=1)
    gaps, nearest = cKDTree(centres).query(metres)
    rises = ((centres[nearest] - metres) * samples.normals).sum(axis=1) * (gaps < SAME_SURFACE_M)
    points = samples.points + rises[:, None] * samples.normals / metres_per_unit
    if lines := samples.sightlines:  # each must still end on a point, or carving drops it
        lines = replace(lines, ends=points[cKDTree(samples.points).query(lines.ends)[1]])
    return replace(samples, points=points, sightlines=lines)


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
        progress("training splats", done / len(parts))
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
