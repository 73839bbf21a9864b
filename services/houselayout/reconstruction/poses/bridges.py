"""Links along a walk: firm inside each piece of odometry, loose across the turns and blank walls between pieces."""

import numpy as np

from houselayout.geometry.arrays import Floats, Ints
from houselayout.reconstruction.poses.odometry import MIN_SHARED, NARROWING_PX, SETTLED_PARALLAX_RAD
from houselayout.reconstruction.poses.pose_graph import Links, PoseGraph
from houselayout.reconstruction.poses.resection import Resection, refined
from houselayout.reconstruction.poses.sparse import USUAL_DEPTH_M, SparseModel

# Standard deviations of rotation (rad), shift (share of the scene's depth) and log scale, from one keyframe to the next
FIRM = np.array([0.0015, 0.002, 0.004])
BRIDGE = np.array([0.01, 0.015, 0.1])
BLIND_BRIDGE = np.array([0.04, 0.05, 0.4])  # no depth is known on either side
USUAL_SUPPORT = 100  # settled points; a firm link with fewer is that much looser
END = 2  # keyframes; a piece ends because its parallax was failing
END_LOOSENESS = 5.0
MIN_ZOOM_POINTS = 10


def scene_depths(model: SparseModel) -> tuple[Floats, Floats]:
    """Each observation's distance within its own piece, NaN without parallax; and each picture's median."""
    split = model.by_piece()
    seen = split.tracks
    distances = np.linalg.norm(split.points[seen.point] - split.centres[seen.picture], axis=1)
    posed = np.isfinite(distances)
    depths = np.full(len(model.piece), USUAL_DEPTH_M)
    for picture, rows in enumerate(seen.rows_by_picture(len(depths))):
        if posed[rows].any():
            depths[picture] = np.nanmedian(distances[rows])
    distances[np.flatnonzero(posed)[split.parallax(seen[posed]) < SETTLED_PARALLAX_RAD / 2]] = np.nan
    return distances, depths


def link_walk(model: SparseModel) -> tuple[PoseGraph, Links]:
    """A graph in which all pictures that flow joins lie in one frame, and the links that put them there."""
    distances, depths = scene_depths(model)
    graph = PoseGraph(model.rotations.copy(), model.centres.copy(), depths.copy())
    rows, parts = model.tracks.rows_by_picture(len(depths)), []
    for first in range(len(depths) - 1):
        ends, second = np.array([[first, first + 1]]), first + 1
        _, ours, theirs = np.intersect1d(*(model.tracks.point[rows[end]] for end in ends[0]), return_indices=True)
        here, there = rows[first][ours], rows[second][theirs]
        if model.together(first, second):
            looseness = np.clip(USUAL_SUPPORT / max(np.isfinite(distances[here]).sum(), 1), 1, 8)
            inside = all(model.together(first, row) for row in (first - END, second + END) if 0 <= row < len(depths))
            parts.append(graph.links(ends, max(looseness, 1 if inside else END_LOOSENESS) * FIRM[None]))
        elif link := _bridge(model, here, there, distances / depths[model.tracks.picture]):
            following = (model.piece == model.piece[second]) & (model.piece >= 0)
            following[second] = True
            graph.move(following, link)
            parts.append(link)
    return graph, Links.joined(parts)


def _bridge(model: SparseModel, here: Ints, there: Ints, distances: Floats) -> Links | None:
    """From the rows of the corners that two keyframes share. Distances are in each picture's depth of scene."""
    if len(here) < MIN_SHARED:
        return None
    backward = np.isfinite(distances[there]).sum() > np.isfinite(distances[here]).sum()
    near, far = (there, here) if backward else (here, there)
    first, second = (int(model.tracks.picture[rows[0]]) for rows in (near, far))
    known = np.isfinite(distances[near])
    rays = model.rays(first, model.tracks.xy[near])
    points = rays * (np.where(known, distances[near], 1) / np.linalg.norm(rays, axis=1))[:, None]
    start = Resection(np.eye(3), np.zeros(3), known)
    found = refined(model, second, points, model.tracks.xy[far], start, np.outer(NARROWING_PX, np.where(known, 1, 5)))
    if found.inliers.sum() < MIN_SHARED:
        return None
    ratios = np.log(np.linalg.norm(points - found.centre, axis=1) / distances[far])
    sigmas = (BRIDGE if (known & found.inliers).sum() >= MIN_SHARED else BLIND_BRIDGE).copy()
    if np.isfinite(ratios[known]).sum() >= MIN_ZOOM_POINTS:
        zoom = float(np.nanmedian(ratios[known]))
    else:
        zoom, sigmas[2] = float(np.nanmedian(ratios)) if np.isfinite(ratios).any() else 0.0, BLIND_BRIDGE[2]
    link = Links(np.array([[first, second]]), found.rotation[None], found.centre[None], np.array([zoom]), sigmas[None])
    return link.reversed() if backward else link
