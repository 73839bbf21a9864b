"""The last adjustment of everything, with straight edges held to the building's axes and floors held flat."""

from collections.abc import Sequence

import numpy as np

from houselayout.geometry.arrays import Floats
from houselayout.model.progress import Progress
from houselayout.reconstruction.poses.adjustment import adjust
from houselayout.reconstruction.poses.floors import downward, floor_planes
from houselayout.reconstruction.poses.lines import MIN_LINES, Lines, along_axes, building_axes
from houselayout.reconstruction.poses.sparse import SparseModel, Tracks
from houselayout.reconstruction.poses.storeys import match_storeys

MAX_TRACKS_PER_PICTURE = 200
ROUNDS = ((6.0, 4.0, 4), (2.0, 2.5, 4), (1.0, 1.5, 6))  # tolerance in px, reach of the axes in degrees, steps
OUTLIER_TOLERANCES = 4


def straighten(model: SparseModel, edges: Sequence[Floats], progress: Progress) -> None:
    posed = model.piece >= 0
    seen = _longest(model.usable(model.tracks))
    axes = None
    for done, (tolerance_px, reach_deg, steps) in enumerate(ROUNDS):
        progress("taking out drift", done / len(ROUNDS))
        lines = Lines.of(model, edges)
        lines, priors, planes = lines[posed[lines.picture]], [], None
        if len(lines.picture) >= MIN_LINES:
            axes = building_axes(lines, model.rotations)
            priors = [along_axes(lines, axes, model.rotations, np.radians(reach_deg))]
            planes = floor_planes(model, seen, downward(model.rotations[posed], axes)) if done else None
        adjust(model, seen, posed, steps=steps, tolerance_px=tolerance_px, lenses=True, priors=priors, planes=planes)
        seen = model.usable(seen[model.errors(seen) < OUTLIER_TOLERANCES * tolerance_px])
    model.tracks = model.usable(model.tracks)
    model.triangulate(model.tracks[~np.isin(model.tracks.point, seen.point)])
    model.tracks = model.usable(model.tracks[model.errors(model.tracks) < OUTLIER_TOLERANCES * tolerance_px])
    if axes is not None:
        match_storeys(model, axes)


def _longest(seen: Tracks) -> Tracks:
    """Short tracks add more time than accuracy, except where a picture has no others."""
    _, first, slot, counts = np.unique(seen.point, return_index=True, return_inverse=True, return_counts=True)
    last = np.zeros(len(first), int)
    np.maximum.at(last, slot, seen.picture)
    reach = (last - seen.picture[first] + counts)[slot] + seen.point * 0.618 % 1
    wanted = np.zeros(len(first), bool)
    for rows in seen.rows_by_picture(seen.picture.max(initial=0) + 1):
        wanted[slot[rows[np.argsort(-reach[rows])[:MAX_TRACKS_PER_PICTURE]]]] = True
    return seen[wanted[slot]]
