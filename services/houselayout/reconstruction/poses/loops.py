"""Measures a loop: the link between two pictures that seem to show one place, and the evidence that they do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from houselayout.geometry.arrays import Floats, Ints
from houselayout.reconstruction.poses.features import Features, match
from houselayout.reconstruction.poses.landmarks import Matches, tracks_of
from houselayout.reconstruction.poses.odometry import MAX_ERROR_PX, SETTLED_PARALLAX_RAD
from houselayout.reconstruction.poses.pose_graph import Links, PoseGraph
from houselayout.reconstruction.poses.resection import resect
from houselayout.reconstruction.poses.sparse import SparseModel
from houselayout.reconstruction.poses.thumbnails import colours_at, likeness

TOLERANCE_PX = 4.0
MIN_INLIERS = 12
MIN_ZOOM_POINTS = 6
SIGMAS = np.array([0.012, 0.02, 0.04])  # rotation, shift and zoom, for a loop with USUAL_INLIERS
USUAL_INLIERS = 50
PLANE_THICKNESS = 0.04  # of the scene's depth


@dataclass(frozen=True)
class Loop:
    link: Links
    matches: Ints  # (m, 2) rows of the features that bear it out
    likeness: float  # share of the whole overlap that has the same colour in both pictures
    relief: int  # matches off the main plane; bricks and tiles repeat, but only within their plane


@dataclass(frozen=True)
class Place:
    """What one picture saw, in its camera's axes and in units of its depth of scene."""

    features: Features
    landmarks: Floats  # (f, 3) NaN where a feature's depth is unknown
    points: Floats  # (p, 3) all that it saw with a known depth, plain surfaces too
    colours: Floats  # (p, 3)
    thumbnail: Floats  # log colours


def places_of(
    model: SparseModel, depths: Floats, features: Sequence[Features], matches: Matches, thumbnails: Sequence[Floats]
) -> list[Place]:
    """`matches` are between pictures of one piece."""
    tracks, rows = tracks_of(features, matches)
    recognised, followed = (_local_points(each.by_piece(), depths) for each in (replace(model, tracks=tracks), model))
    groups = zip(tracks.rows_by_picture(len(depths)), model.tracks.rows_by_picture(len(depths)), strict=True)
    places = []
    for picture, (own, corners) in enumerate(groups):
        landmarks = np.full((len(features[picture].xy), 3), np.nan)
        landmarks[rows[own]] = recognised[own]
        corners = corners[np.isfinite(followed[corners, 0])]
        colours = colours_at(thumbnails[picture], model.tracks.xy[corners])
        places.append(Place(features[picture], landmarks, followed[corners], colours, thumbnails[picture]))
    return places


def measure_loop(
    model: SparseModel, places: Sequence[Place], first: int, second: int, graph: PoseGraph | None
) -> Loop | None:
    """With a graph, a feature is sought only near where that expects it, and is then told from far fewer others."""
    expected = None
    if graph is not None:
        if np.isfinite(places[second].landmarks).sum() > np.isfinite(places[first].landmarks).sum():
            first, second = second, first
        link = graph.links(np.array([[first, second]]), SIGMAS[None])
        expected = model.project(second, (places[first].landmarks - link.shifts[0]) @ link.rotations[0])
    pairs = match(places[first].features, places[second].features, expected=expected)
    known = [np.isfinite(places[end].landmarks[pairs[:, side], 0]) for side, end in enumerate((first, second))]
    if known[1].sum() > known[0].sum():
        first, second, pairs, known = second, first, pairs[:, ::-1], known[::-1]
    one, other, pairs = places[first], places[second], pairs[known[0]]
    points = one.landmarks[pairs[:, 0]]
    found = resect(model, second, points, other.features.xy[pairs[:, 1]], TOLERANCE_PX, MIN_INLIERS)
    if found is None:
        return None
    pairs, points = pairs[found.inliers], points[found.inliers]
    ratios = np.linalg.norm(points - found.centre, axis=1) / np.linalg.norm(other.landmarks[pairs[:, 1]], axis=1)
    sigmas = SIGMAS * np.sqrt(max(USUAL_INLIERS / len(pairs), 0.3)) * (1 + np.linalg.norm(found.centre))
    zoom = float(np.log(np.nanmedian(ratios))) if np.isfinite(ratios).any() else 0.0
    if np.isfinite(ratios).sum() < MIN_ZOOM_POINTS:
        sigmas[2] = 0.7
    link = Links(np.array([[first, second]]), found.rotation[None], found.centre[None], np.array([zoom]), sigmas[None])
    there = model.project(second, (one.points - found.centre) @ found.rotation)
    return Loop(link, pairs, likeness(one.colours, other.thumbnail, there), _relief(points))


def _local_points(model: SparseModel, depths: Floats) -> Floats:
    seen = model.tracks
    local = model.in_camera(seen.picture, model.points[seen.point]) / depths[seen.picture, None]
    rows = np.flatnonzero(np.isfinite(local[:, 0]))
    unsure = (model.parallax(seen[rows]) < SETTLED_PARALLAX_RAD) | (model.errors(seen[rows]) > MAX_ERROR_PX)
    local[rows[unsure]] = np.nan
    return np.asarray(local)


def _relief(points: Floats) -> int:
    corners = points[np.random.default_rng(0).integers(len(points), size=(3, 40))]
    normals = np.cross(corners[1] - corners[0], corners[2] - corners[0])
    reach = PLANE_THICKNESS * np.linalg.norm(normals, axis=1)
    return int((np.abs(points @ normals.T - (corners[0] * normals).sum(1)) >= reach).sum(0).min())
