"""Paper 4.2: labelled pixels vote on the superpoints. They settle only what geometry leaves open."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial import cKDTree

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.raster import groups
from houselayout.geometry.voxels import spread, voxel_keys
from houselayout.model.scan import Sightings, Sightlines
from houselayout.model.skeleton import Label, Skeleton
from houselayout.model.votes import NO_VOTES, Category, Votes
from houselayout.skeleton.floors import Floor
from houselayout.skeleton.patches import Patch

VOTE_REACH_M = 0.1
MAJORITY = 2 / 3
MIN_VIEWS = 3  # a model's mistakes cover whole regions of one picture
MIN_AGREEMENT = 0.4  # of the votes on the walls, and of those on the floors, that geometry found
TALLEST_FURNITURE_M = 2.0
FURNITURE_TOP_M = (0.3, 1.2)
MIN_WALL_M2 = 1.0  # a model calls linings and scraps of noise wall too
BEYOND_M = 0.3
OBJECT_CELL_M = 0.4
MIN_OBJECT_M2 = 0.05
MAX_KEPT_VOTES = 600_000
ON_WALLS = (Category.WALL, Category.SURFACE, Category.WINDOW, Category.CURTAIN, Category.MIRROR, Category.OUTDOOR)


def with_votes(skeleton: Skeleton, patches: list[Patch], floors: list[Floor]) -> Skeleton:
    """The result keeps only the votes that the layout casts onto its walls."""
    if not len(skeleton.sightings.votes):
        return skeleton
    tree = cKDTree(skeleton.points, balanced_tree=False)
    votes, nearest = _on_scan(skeleton.sightings.votes, tree)
    model = skeleton.engines.get("segmentation", "the model")
    if not _agrees(votes.categories, skeleton.labels[nearest]):
        engines = skeleton.engines | {"segmentation": f"{model}: not used, as it disagrees with the geometry"}
        return replace(skeleton, sightings=replace(skeleton.sightings, votes=NO_VOTES), engines=engines)

    labels, by_id = skeleton.labels.copy(), {patch.id: patch for patch in patches}
    walls = [p for p in patches if p.area > MIN_WALL_M2 and labels[p.members[0]] == Label.WALL]
    broad = replace(votes, categories=np.minimum(votes.categories, Category.OBJECT))
    for id_, category, views in _majorities(broad, skeleton.superpoints[nearest]):
        if patch := by_id.get(id_):
            held = Label(int(np.bincount(labels[patch.members]).argmax()))
            if (label := _decide(patch, held, category, floors, votes.viewpoints[views], walls)) != held:
                labels[patch.members] = label

    lines, ghosts = skeleton.sightlines, (labels == Label.REFLECTION) & (skeleton.labels != Label.REFLECTION)
    if ghosts.any():
        real = ~ghosts[tree.query(lines.ends)[1]]
        lines = Sightlines(lines.origins[real], lines.ends[real])
    sightings = _with_objects(skeleton.sightings, votes, nearest, skeleton.spacing)
    on_walls = np.flatnonzero(np.isin(sightings.votes.categories, ON_WALLS))
    return replace(
        skeleton,
        labels=labels,
        sightlines=lines,
        sightings=replace(sightings, votes=sightings.votes[on_walls[spread(len(on_walls), MAX_KEPT_VOTES)]]),
        engines=skeleton.engines | {"labels": "geometry and votes"},
    )


def _on_scan(votes: Votes, tree: cKDTree) -> tuple[Votes, Ints]:
    """The votes that fall on the scan, and the point nearest to each."""
    votes = votes[votes.landed]
    distance, nearest = tree.query(votes.points, distance_upper_bound=VOTE_REACH_M, workers=-1)
    return votes[np.isfinite(distance)], nearest[np.isfinite(distance)]


def _agrees(categories: Ints, labels: Ints) -> bool:
    """A model that cannot tell these walls from these floors is not heard on anything else."""
    pairs = ((Label.WALL, Category.WALL), (Label.FLOOR, Category.FLOOR))
    return all(
        (categories[labels == label] == category).sum() > MIN_AGREEMENT * (labels == label).sum()
        for label, category in pairs
    )


def _majorities(votes: Votes, constituencies: Ints) -> Iterator[tuple[int, Category, Ints]]:
    """Each constituency that has a clear winner, the winner, and the views that voted for it."""
    for id_, rows in groups(constituencies).items():
        winner = np.bincount(votes.categories[rows]).argmax()
        backers = rows[votes.categories[rows] == winner]
        if len(backers) > MAJORITY * len(rows) and len(views := np.unique(votes.views[backers])) >= MIN_VIEWS:
            yield id_, Category(int(winner)), views


def _decide(patch: Patch, held: Label, voted: Category, floors: list[Floor], eyes: Floats, walls: list[Patch]) -> Label:
    """The voted label if the patch's shape and place allow it, and else the one that it holds."""
    below = [floor.height for floor in floors if floor.height < patch.top - FURNITURE_TOP_M[0]]
    rise = patch.top - below[-1] if below else 0.0
    if voted in (Category.MIRROR, Category.OUTDOOR) and held != Label.STAIRS:
        if _is_seen_through_a_wall(patch, eyes, walls):
            return Label.REFLECTION if voted == Category.MIRROR else Label.OUTDOOR
    elif voted == Category.WALL and held == Label.OBJECT:
        if patch.upright and patch.area > MIN_WALL_M2 and rise > TALLEST_FURNITURE_M:
            return Label.WALL
    elif voted == Category.OBJECT and (
        (held == Label.WALL and rise < TALLEST_FURNITURE_M)
        or (held == Label.FLOOR and FURNITURE_TOP_M[0] < rise < FURNITURE_TOP_M[1])
    ):
        return Label.OBJECT
    return held


def _is_seen_through_a_wall(patch: Patch, eyes: Floats, walls: list[Patch]) -> bool:
    """As a reflection and the view from a window are: from most of these places, it lies beyond a wall's extent."""
    through = np.zeros(len(eyes), bool)
    for wall in walls:
        near, far = wall.plane.distance(eyes), wall.plane.distance(patch.centre)
        if far < -BEYOND_M:
            at = wall.plane.flatten(eyes + (near / np.maximum(near - far, BEYOND_M))[:, None] * (patch.centre - eyes))
            through |= (near > 0) & ((at > wall.flat.min(axis=0)) & (at < wall.flat.max(axis=0))).all(axis=1)
    return bool(through.mean() > MAJORITY)


def _with_objects(sightings: Sightings, votes: Votes, nearest: Ints, spacing: float) -> Sightings:
    """An object stands wherever several pictures agree that it covers some of the scan."""
    named = votes.categories >= Category.OBJECT
    keys = voxel_keys(votes.points, OBJECT_CELL_M)
    near = np.isin(keys, keys[named])
    votes, nearest, cells = votes[near], nearest[near], np.unique(keys[near], return_inverse=True)[1]
    members = groups(cells)
    found = [
        (votes.points[members[cell]].mean(axis=0), category.name.lower().replace("_", " "))
        for cell, category, _ in _majorities(votes, cells)
        if category > Category.OBJECT and len(np.unique(nearest[members[cell]])) * spacing**2 > MIN_OBJECT_M2
    ]
    return replace(
        sightings,
        object_points=np.vstack([sightings.object_points, *(point for point, _ in found)]),
        object_names=(*sightings.object_names, *(name for _, name in found)),
    )
