"""Which way is up. Signs in the surfaces and the cameras vote among a building's three axes, and then for a sense."""

from dataclasses import dataclass, replace

import numpy as np

from houselayout.geometry.arrays import Floats, Mask
from houselayout.geometry.transforms import unit
from houselayout.geometry.voxels import sorted_groups, spread, voxel_keys
from houselayout.reconstruction.axes import dominant_axes, flat_patches, level_frame
from houselayout.reconstruction.heights import LEVEL_COSINE, clear_spans, level_planes, usual_lengths
from houselayout.reconstruction.samples import Samples
from houselayout.reconstruction.units import storey_likeness

MAX_POINTS = 120_000
MAX_HINT_ERROR_DEG = 25
STANDARD_SENSE = 2.0  # a format's own up counts this many times as much as the habit of +Y or +Z
DOOR_HEADS = (0.7, 0.93)  # shares of the storey's height; any lower, and a window's parapet is one upside down
BARE_CLUTTER = 0.1  # sills and lintels make an empty building this lopsided, either way

# Each sign is worth from -1 to 1, times its weight.
AXIS_WEIGHTS = {"one height": 1.5, "storey high": 1.5, "large floor": 1.5, "as exported": 2.0, "level walk": 6.0}
SENSE_WEIGHTS = {
    "furniture": 2.0,
    "doors": 1.8,
    "skirting": 0.4,
    "open above": 0.7,
    "tops seen": 1.5,
    "held upright": 1.5,
    "as exported": 0.45,
}
SENSE_IN_AXIS = 0.7  # a building is lopsided along its other axes too, but less


@dataclass(frozen=True)
class Candidate:
    axis: Floats
    vertical: dict[str, float]  # signs that the axis is the vertical one
    upward: dict[str, float]  # signs that it points up rather than down

    @property
    def sense(self) -> float:
        return sum(SENSE_WEIGHTS[name] * value for name, value in self.upward.items())

    @property
    def score(self) -> float:
        return sum(AXIS_WEIGHTS[name] * value for name, value in self.vertical.items()) + SENSE_IN_AXIS * abs(
            self.sense
        )


def find_up(
    samples: Samples, poses: Floats | None = None, hint: Floats | None = None, standard: Floats | None = None
) -> Floats:
    """(3,) in the samples' frame, whatever their unit.

    A `hint` is believed, and only made exact. The format's `standard` up holds unless the surfaces speak against it.
    """
    if hint is None:
        best = max(candidates(samples, poses, standard), key=lambda candidate: candidate.score)
        up = best.axis if best.sense >= 0 else -best.axis
    else:
        axis = max(dominant_axes(samples.normals), key=lambda axis: abs(axis @ hint))
        cosine = axis @ unit(hint)
        up = axis * np.sign(cosine) if abs(cosine) > np.cos(np.radians(MAX_HINT_ERROR_DEG)) else unit(hint)
    return np.asarray(level_frame(samples, flat_patches(samples), up)[2])


def candidates(samples: Samples, poses: Floats | None, standard: Floats | None) -> list[Candidate]:
    axes, some = dominant_axes(samples.normals), spread(len(samples.points), MAX_POINTS)
    points, normals = (samples.points[some] - samples.points[0]) @ axes.T, samples.normals[some] @ axes.T
    spacing = samples.spacing * float(np.sqrt(len(samples.points) / len(some)))
    local = replace(samples, points=points, normals=normals, spacing=spacing)
    planes = [_plane_sizes(local, index) for index in range(3)]
    found = []
    for index, axis in enumerate(axes):
        height, share = _usual_span(local, index)
        vertical = {
            "one height": share,  # rooms differ in width and depth, but most share a height
            "large floor": planes[index].max() / max(np.max(planes), 1),
            "as exported": _as_exported(axis, standard),
        }
        upward = _upward_signs(local, index, planes)
        if poses is None:
            vertical["storey high"] = storey_likeness(height)
            upward["as exported"] = float(
                axis[1] ** 3 + axis[2] ** 3 if standard is None else STANDARD_SENSE * (axis @ standard) ** 3
            )
        else:
            vertical["level walk"] = _level_walk(poses, axis)
            # Most pictures are upright, and more look down than up.
            upward["held upright"] = float(-(poses[:, :3, 1] + 0.5 * poses[:, :3, 2]).mean(axis=0) @ axis)
        found.append(Candidate(axis, vertical, upward))
    return found


def _thickness(local: Samples) -> float:
    return 0.5 * local.spacing + 2 * local.noise


def _plane_sizes(local: Samples, axis: int) -> Floats:
    """For each point that faces along the axis, how many share its plane; 0 for the rest."""
    across = np.abs(local.normals[:, axis]) > LEVEL_COSINE
    offsets = local.points[across, axis]
    bins = np.minimum((offsets - offsets.min(initial=0)) / _thickness(local) * 1.5, 1e6).astype(int)
    sizes = np.zeros(len(across))
    sizes[across] = np.convolve(np.bincount(bins, minlength=3), np.ones(3), "same")[bins]
    return sizes


def _usual_span(local: Samples, axis: int) -> tuple[float, float]:
    """The commonest distance between surfaces along the axis, and the share of the space that has it."""
    lengths = clear_spans(local, np.eye(3)[axis]).lengths
    length, total = next(iter(usual_lengths(lengths)), (0.0, 0.0))
    return length, total / max(float(lengths.sum()), 1e-30)


def _as_exported(axis: Floats, standard: Floats | None) -> float:
    """A sensor that levels its scan puts gravity exactly on an axis. Otherwise it is most often near Z, then Y."""
    angles = np.degrees(np.arccos(np.minimum(np.abs(axis), 1)))
    habit = np.array([0.0, 0.6, 1.0]) if standard is None else np.abs(standard)
    exact, near = np.exp(-((angles / np.array([[1.5], [25]])) ** 2))
    return float(exact @ (0.5 + 0.15 * habit) + near @ (0.1 + 0.25 * habit))


def _level_walk(poses: Floats, axis: Floats) -> float:
    """People move across gravity, and hold one side of the picture across it too."""
    centres = poses[:, :3, 3]
    stride = max(1, min(len(poses) // 10, 10))
    steps = unit(centres[stride:] - centres[:-stride])
    climbing = np.abs(steps @ axis).mean() if len(steps) else 0.0
    rolling = np.abs(axis @ poses[:, :3, :2]).min(axis=1).mean()
    steady = np.abs((axis @ poses[:, :3, :2]).mean(axis=0)).max()
    return float(steady - climbing - rolling) / 2


def _upward_signs(local: Samples, axis: int, planes: list[Floats]) -> dict[str, float]:
    heights, facing = local.points[:, axis], local.normals[:, axis]
    level, margin = planes[axis] > 0, 4 * _thickness(local)
    slabs = level_planes(heights[level], _thickness(local), 0.35)
    if not len(slabs):
        return {}
    floor_size = planes[axis].max()
    wall_sizes = np.maximum(planes[axis - 1], planes[axis - 2])
    walls = wall_sizes > 0.15 * wall_sizes.max()
    rise = _rise(heights, slabs)
    beyond = np.count_nonzero(heights > slabs[-1] + margin) - np.count_nonzero(heights < slabs[0] - margin)
    small = level & (planes[axis] < 0.35 * floor_size)
    clutter = _lopsided(rise[~walls] % 1, 0.1, 0.4, 0.15 * floor_size)
    return {
        "furniture": clutter - float(np.clip(clutter, -BARE_CLUTTER, BARE_CLUTTER)),  # it stands on the floor
        "doors": _doors(local, axis, planes, rise),
        "skirting": float(np.tanh(-6 * _lopsided(rise[walls] % 1, 0.04, 0.14, 100))),  # furniture hides it
        "open above": float(np.tanh(beyond / floor_size)),  # a roof, or a ceiling that was not scanned
        "tops seen": float(np.sign(facing[small]).sum() / (small.sum() + 0.05 * floor_size)) * local.oriented,
    }


def _rise(heights: Floats, slabs: Floats) -> Floats:
    """Each height's storey plus how far up that storey it is. NaN within a slab, and beyond the outermost."""
    sizes = np.diff(np.r_[-np.inf, slabs, np.inf])
    storeys = np.searchsorted(slabs, heights)
    inside: Mask = (np.isfinite(sizes) & (sizes > 0.4 * np.diff(slabs).max(initial=0)))[storeys]
    return np.where(inside, np.interp(heights, slabs, np.arange(len(slabs))), np.nan)


def _lopsided(rise: Floats, start: float, end: float, doubt: float) -> float:
    """How much more lies in this band of a storey than in the same band measured from its top."""
    lower, upper = (np.count_nonzero((part > start) & (part < end)) for part in (rise, 1 - rise))
    return float((lower - upper) / (lower + upper + doubt))


def _doors(local: Samples, axis: int, planes: list[Floats], rise: Floats) -> float:
    """Over a door a short piece of wall hangs from the ceiling, in line with a whole one. None stands on the floor."""
    hanging = standing = whole = 0
    for facing, along in ((axis - 1, axis - 2), (axis - 2, axis - 1)):
        rows = np.flatnonzero((planes[facing] > 0) & (np.abs(rise % 1 - 0.5) < 0.48))
        storeys, shares = np.divmod(rise[rows], 1)
        keys = voxel_keys(np.c_[storeys + 0.5, local.points[rows][:, [facing, along]] / (2 * local.spacing)], 1.0)
        order, starts = sorted_groups(keys)
        strips, counts = keys[order[starts]], np.diff(np.r_[starts, len(order)])
        lowest, highest = np.minimum.reduceat(shares[order], starts), np.maximum.reduceat(shares[order], starts)
        full = strips[highest - lowest > 0.8]
        in_line = np.isin(strips, full[:, None] + np.arange(-3, 4)) & (counts > 2)
        hanging += int(np.sum(in_line & (lowest > DOOR_HEADS[0]) & (lowest < DOOR_HEADS[1])))
        standing += int(np.sum(in_line & (1 - highest > DOOR_HEADS[0]) & (1 - highest < DOOR_HEADS[1])))
        whole += len(full)
    return float((hanging - standing) / (hanging + standing + 0.03 * whole + 3))
