"""Which way is up. Six directions are possible, along a building's three axes, and several signs vote among them."""

from dataclasses import replace

import numpy as np

from houselayout.geometry.arrays import Floats, Mask
from houselayout.geometry.transforms import unit
from houselayout.geometry.voxels import spread
from houselayout.reconstruction.axes import dominant_axes, flat_patches, level_frame
from houselayout.reconstruction.heights import LEVEL_COSINE, clear_spans, level_planes, usual_lengths
from houselayout.reconstruction.samples import Samples

MAX_POINTS = 120_000
MAX_HINT_ERROR_DEG = 25

# Each sign is worth from -1 to 1, times its weight.
AXIS_WEIGHTS = {"one height": 2.0, "large floor": 1.5, "as exported": 2.0, "level walk": 6.0}
SENSE_WEIGHTS = {"furniture": 1.0, "doors": 1.0, "tops seen": 1.5, "open above": 0.7, "held upright": 1.5}
EXPORTED_SENSE_WEIGHT = 0.4


def find_up(samples: Samples, poses: Floats | None = None, hint: Floats | None = None) -> Floats:
    """(3,) in the samples' frame, whatever their unit. A `hint` is believed, and only made exact."""
    if hint is None:
        directions, scores = score_directions(samples, poses)
        up = directions[np.argmax([sum(score.values()) for score in scores])]
    else:
        axes = dominant_axes(samples.normals)
        cosines = axes @ unit(hint)
        best = np.argmax(np.abs(cosines))
        near = abs(cosines[best]) > np.cos(np.radians(MAX_HINT_ERROR_DEG))
        up = axes[best] * np.sign(cosines[best]) if near else unit(hint)
    return np.asarray(level_frame(samples, flat_patches(samples), up)[2])


def score_directions(samples: Samples, poses: Floats | None) -> tuple[Floats, list[dict[str, float]]]:
    some = spread(len(samples.points), MAX_POINTS)
    spacing = samples.spacing * float(np.sqrt(len(samples.points) / len(some)))
    axes = dominant_axes(samples.normals)
    points, normals = (
        (samples.points[some] - samples.points[some].mean(axis=0)) @ axes.T,
        samples.normals[some] @ axes.T,
    )
    local = replace(samples, points=points, normals=normals, spacing=spacing)
    thickness = 0.5 * spacing + 2 * samples.noise
    planes = [_plane_sizes(points[:, axis], np.abs(normals[:, axis]) > LEVEL_COSINE, thickness) for axis in range(3)]
    largest = np.array([sizes.max() for sizes in planes])
    scores = []
    for index, axis in enumerate(axes):
        along = {
            "one height": _one_height(local, index),
            "large floor": largest[index] / max(largest.max(), 1),
            "as exported": _as_exported(axis),
            "level walk": 0.0 if poses is None else _level_walk(poses, axis),
        }
        sense = _sense(local, index, planes, thickness)
        sense["held upright"] = (
            0.0 if poses is None else float(-(poses[:, :3, 1] + 0.5 * poses[:, :3, 2]).mean(0) @ axis)
        )
        for sign in (1, -1):
            score = {name: AXIS_WEIGHTS[name] * value for name, value in along.items()}
            score |= {name: sign * SENSE_WEIGHTS[name] * value for name, value in sense.items()}
            score["exported sense"] = (
                sign * EXPORTED_SENSE_WEIGHT * float(axis[1] ** 3 + axis[2] ** 3) * (poses is None)
            )
            scores.append(score)
    return np.stack([axes, -axes], axis=1).reshape(6, 3), scores


def _plane_sizes(offsets: Floats, across: Mask, thickness: float) -> Floats:
    """For each point that faces along the axis, how many others share its plane; 0 for the rest."""
    ordered = np.sort(offsets[across])
    sizes = np.zeros(len(offsets))
    sizes[across] = np.searchsorted(ordered, offsets[across] + thickness) - np.searchsorted(
        ordered, offsets[across] - thickness
    )
    return sizes


def _one_height(local: Samples, axis: int) -> float:
    """Rooms differ in width and depth, but most share a height."""
    lengths = clear_spans(local, np.eye(3)[axis]).lengths
    return usual_lengths(lengths)[0][1] / float(lengths.sum()) if len(lengths) else 0.0


def _as_exported(axis: Floats) -> float:
    """Most files are Z up and most others Y up, exactly where a sensor levelled them and otherwise roughly."""
    angles = np.degrees(np.arccos(np.minimum(np.abs(axis), 1)))
    closeness = 0.5 * np.exp(-((angles / 1.5) ** 2)) + 0.5 * np.exp(-((angles / 25) ** 2))
    return float(closeness @ [0.3, 0.75, 1.0])


def _level_walk(poses: Floats, axis: Floats) -> float:
    """People move across gravity, and hold one side of the picture across it too."""
    centres = poses[:, :3, 3]
    stride = max(1, min(len(poses) // 10, 10))
    steps = unit(centres[stride:] - centres[:-stride])
    climbing = np.abs(steps @ axis).mean() if len(steps) else 0.0
    rolling = np.abs(axis @ poses[:, :3, :2]).min(axis=1).mean()
    steady = np.abs((axis @ poses[:, :3, :2]).mean(axis=0)).max()
    return float(steady - climbing - rolling) / 2


def _sense(local: Samples, axis: int, planes: list[Floats], thickness: float) -> dict[str, float]:
    """Signs that this axis points up rather than down."""
    heights, facing = local.points[:, axis], local.normals[:, axis]
    level = np.abs(facing) > LEVEL_COSINE
    slabs = level_planes(heights[level], thickness, 0.35)
    if not len(slabs):
        return {}
    floor_size = planes[axis].max()
    wall_sizes = np.maximum(planes[axis - 1], planes[axis - 2])
    walls = wall_sizes > 0.15 * wall_sizes.max()
    # How far up its storey each point is, from 0 to 1.
    storeys = np.diff(np.r_[-np.inf, slabs, np.inf])
    storey = np.searchsorted(slabs, heights)
    inside = np.isfinite(storeys[storey]) & (storeys[storey] > 0.4 * np.diff(slabs).max(initial=0))
    rise = np.full(len(heights), np.nan)
    rise[inside] = (heights[inside] - slabs[storey[inside] - 1]) / storeys[storey[inside]]

    def lower_less_upper(chosen: Mask, start: float, end: float) -> tuple[int, int]:
        lower, upper = (np.count_nonzero(chosen & (part > start) & (part < end)) for part in (rise, 1 - rise))
        return int(lower - upper), int(lower + upper)

    clutter, all_clutter = lower_less_upper(~walls, 0.1, 0.4)
    wall, all_wall = lower_less_upper(walls, 0.04, 0.14)
    beyond = np.count_nonzero(heights > slabs[-1] + 4 * thickness) - np.count_nonzero(
        heights < slabs[0] - 4 * thickness
    )
    small = level & (planes[axis] < 0.35 * floor_size)
    return {
        "furniture": clutter / (all_clutter + 0.15 * floor_size),  # it stands on the floor
        "doors": float(np.tanh(-8 * wall / (all_wall + 100))),  # they reach the floor, and furniture hides skirting
        "open above": float(np.tanh(beyond / floor_size)),  # a roof, or a ceiling that was not scanned
        "tops seen": float(np.sign(facing[small]).sum() / (small.sum() + 0.05 * floor_size)) * local.oriented,
    }
