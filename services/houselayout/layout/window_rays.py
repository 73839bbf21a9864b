"""Paper 4.4, window detection: window pixels are cast onto the walls, filtered, and clustered with DBSCAN."""

from collections.abc import Iterator

import numpy as np
import shapely
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from houselayout.geometry.arrays import Floats, Ints, Mask
from houselayout.geometry.raster import groups
from houselayout.geometry.voxels import first_of_each, voxel_keys
from houselayout.layout.apertures import Aperture
from houselayout.layout.extrusion import Face
from houselayout.layout.holes import MIN_SIDE_M, Hole
from houselayout.layout.spaces import Space
from houselayout.layout.walls import Backs
from houselayout.model.votes import Category, Votes

GLASS = (Category.WINDOW, Category.OUTDOOR)
STOREY_M = 2.5  # a viewpoint less than this above a room's floor is in that room
IN_FRONT_M = 0.5  # a vote that ends farther than this before a wall was not cast on it
NEIGHBOURS = 24
MIN_VIEWS = 3
THINNED_M = 0.03
DBSCAN_RADIUS_M = 0.1
DBSCAN_CORE = 5
MIN_POINTS = 10
MIN_GLASS_SHARE = 0.1  # of a cluster; with less the curtains are drawn, and they give the outline
MIN_FILLED_SHARE = 0.6
BLANK_SHARE = 0.8


def with_voted_windows(apertures: list[Aperture], walls: list[Face], votes: Votes) -> list[Aperture]:
    """Adds the windows that only the pictures show, and drops unlined ones where they show a mirror or bare wall."""
    if not len(votes):
        return apertures
    found = list(apertures)
    backs = Backs(walls)
    for face, flat, cast in _cast(votes, walls):
        found = [each for each in found if not (each.hole.face is face and _is_blank(each, flat, cast))]
        taken = [each.shape_on(face) for each in found if face in (each.hole.face, each.far_face)]
        for hole in _windows(face, flat, cast):
            if not any(map(hole.shape.intersects, taken)) and backs.behind_most_of(face, hole.shape)[0] is None:
                found.append(Aperture("window", hole, None, 0.0))
    return found


def _cast(votes: Votes, walls: list[Face]) -> Iterator[tuple[Face, Floats, Votes]]:
    """Each wall, where on it rays from within its room fall, and their votes."""
    for room in dict.fromkeys(face.room for face in walls):
        own, faces = votes[_inside(room, votes.viewpoints)[votes.views]], [f for f in walls if f.room is room]
        origins = own.viewpoints[own.views]
        rays, reach, nearest = own.points - origins, np.full(len(own), np.inf), np.full(len(own), -1)
        for number, face in enumerate(faces):
            near, far = face.plane.distance(origins), face.plane.distance(own.points)
            rows = np.flatnonzero((near > 0) & (far < near) & (~own.landed | (far < IN_FRONT_M)))
            share = near[rows] / (near[rows] - far[rows])
            flat = face.plane.flatten(origins[rows] + share[:, None] * rays[rows])
            hit = shapely.contains_xy(face.shape, *flat.T) & (share < reach[rows])
            reach[rows[hit]], nearest[rows[hit]] = share[hit], number
        for number, on in groups(nearest).items():
            yield faces[number], faces[number].plane.flatten(origins[on] + reach[on, None] * rays[on]), own[on]


def _inside(room: Space, viewpoints: Floats) -> Mask:
    rise = viewpoints[:, 2] - room.height
    return np.asarray(shapely.contains_xy(room.air, *viewpoints[:, :2].T) & (rise > 0) & (rise < STOREY_M))


def _is_blank(aperture: Aperture, flat: Floats, votes: Votes) -> bool:
    if aperture.kind != "window" or aperture.hole.lined:
        return False
    within = votes[shapely.contains_xy(aperture.hole.shape, *flat.T)]
    blank = np.isin(within.categories, (Category.WALL, Category.SURFACE, Category.MIRROR))
    return len(np.unique(within.views[blank])) >= MIN_VIEWS and bool(blank.mean() > BLANK_SHARE)


def _windows(face: Face, flat: Floats, votes: Votes) -> Iterator[Hole]:
    glass = np.isin(votes.categories, GLASS)
    kept = _inliers(flat, glass | (votes.categories == Category.CURTAIN), votes.views)
    panes = _inliers(flat, glass, votes.views)
    for cluster in groups(dbscan(flat[kept], DBSCAN_RADIUS_M, DBSCAN_CORE)).values():
        rows = kept[cluster]
        clear = panes[((flat[panes] >= flat[rows].min(axis=0)) & (flat[panes] <= flat[rows].max(axis=0))).all(axis=1)]
        rows = clear if len(clear) > MIN_GLASS_SHARE * len(rows) else rows
        low, high = np.quantile(flat[rows], [0.005, 0.995], axis=0)
        if len(rows) >= MIN_POINTS and (high - low).min() > MIN_SIDE_M:
            within = ((flat > low) & (flat < high)).all(axis=1)
            if np.isin(votes.categories[within], (*GLASS, Category.CURTAIN)).mean() > MIN_FILLED_SHARE:
                yield Hole(face, float(low[0]), float(high[0]), float(low[1]), float(high[1]))


def _inliers(flat: Floats, wanted: Mask, views: Ints) -> Ints:
    """An even sample of the wanted points around which most votes, from several pictures, are wanted too."""
    rows = np.flatnonzero(wanted)
    if len(rows) < NEIGHBOURS:
        return rows[:0]
    rows = rows[first_of_each(voxel_keys(flat[rows], THINNED_M))]
    near = cKDTree(flat).query(flat[rows], NEIGHBOURS)[1]
    backers = np.sort(np.where(wanted[near], views[near], -1), axis=1)
    pictures = (np.diff(backers, prepend=-1) > 0).sum(axis=1)
    return np.asarray(rows[(wanted[near].mean(axis=1) > 0.5) & (pictures >= MIN_VIEWS)])


def dbscan(points: Floats, radius: float, core_size: int) -> Ints:
    """Each point's cluster, or -1 for noise."""
    pairs = cKDTree(points).query_pairs(radius, output_type="ndarray")
    first, second = np.vstack([pairs, pairs[:, ::-1]]).T
    core = np.bincount(first, minlength=len(points)) + 1 >= core_size
    both, border = core[first] & core[second], core[first] & ~core[second]
    links = sparse.coo_array((np.ones(both.sum()), (first[both], second[both])), (len(points),) * 2)
    clusters = np.where(core, connected_components(links, directed=False)[1], -1)
    clusters[second[border]] = clusters[first[border]]
    return clusters
