"""Makes one model of the pieces: loops, then the building's own regularity, then one adjustment of everything."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.ndimage import maximum_filter1d

from houselayout.geometry.arrays import Floats, Ints, Mask
from houselayout.model.progress import Progress, part
from houselayout.reconstruction.pictures import in_parallel
from houselayout.reconstruction.poses.bridges import link_walk, scene_depths
from houselayout.reconstruction.poses.closing import close_loops, components
from houselayout.reconstruction.poses.description import Description
from houselayout.reconstruction.poses.landmarks import Matches, tracks_of
from houselayout.reconstruction.poses.lines import MIN_LINES, Lines, building_axes
from houselayout.reconstruction.poses.loops import Loop, Place, measure_loop, places_of
from houselayout.reconstruction.poses.pose_graph import Links, PoseGraph
from houselayout.reconstruction.poses.regularity import regular_links
from houselayout.reconstruction.poses.retrieval import best_pairs
from houselayout.reconstruction.poses.sparse import USUAL_DEPTH_M, SparseModel, Tracks
from houselayout.reconstruction.poses.straightening import straighten

NEAR_KEYFRAMES = 12  # along one piece; nearer pairs are no loop
EXPECTED_LOOPS = 5
MIN_OVERLAP = 0.15
MAX_VIEW_CHANGE_RAD = np.radians(50)


def join_pieces(
    model: SparseModel, described: Sequence[Description], matches: Matches, alike: Ints, progress: Progress
) -> SparseModel:
    """The largest whole that the pieces make. Its pictures are piece 0, and the others have no pose.

    A piece's pictures must follow one another, and `matches` are within pieces, and `alike` (p, 2) may be loops.
    """
    features = [each.features for each in described]
    distances, depths = scene_depths(model)
    places = places_of(model, depths, features, matches, [each.thumbnail for each in described])
    graph, walk = link_walk(model)
    loops = _measured(model, places, alike, None, part(progress, 0.1, 0.4))
    true = close_loops(graph, walk, loops, model.piece)
    main = _largest(walk, loops, true, model.piece)

    lines = Lines.of(model, [each.edges for each in described])
    if main[lines.picture].sum() >= MIN_LINES:
        axes = building_axes(lines[main[lines.picture]], graph.rotations)
        cues = regular_links(model, distances / depths[model.tracks.picture], graph, lines, axes, main)
        walk = Links.joined([walk, cues])
        true = close_loops(graph, walk, loops, model.piece, true)
    pairs = best_pairs(
        np.where(known_pairs(model.piece, matches), -np.inf, _overlaps(model, graph, places)), EXPECTED_LOOPS
    )
    loops += _measured(model, places, pairs, graph, part(progress, 0.4, 0.6))
    true = close_loops(graph, walk, loops, model.piece, np.pad(true, (0, len(loops) - len(true))))
    main = _largest(walk, loops, true, model.piece)

    for loop in (loop for loop, kept in zip(loops, true, strict=True) if kept):
        matches[int(loop.link.ends[0, 0]), int(loop.link.ends[0, 1])] = loop.matches
    landmarks = tracks_of(features, matches)[0]
    tracks = Tracks.joined([model.tracks, replace(landmarks, point=landmarks.point + len(model.points))])
    centres = graph.centres * USUAL_DEPTH_M / np.median(graph.depths[main])
    whole = replace(model, rotations=graph.rotations, centres=centres, piece=main - 1).with_tracks(tracks)
    straighten(whole, [each.edges for each in described], part(progress, 0.6, 1))
    return whole


def known_pairs(piece: Ints, matches: Matches) -> Mask:
    """(n, n) the pairs that have matches, or that are near each other within a piece."""
    order = np.arange(len(piece))
    known = (np.abs(order[:, None] - order) <= NEAR_KEYFRAMES) & (piece[:, None] == piece) & (piece >= 0)
    for (first, second), rows in matches.items():
        known[first, second] = known[second, first] = known[first, second] or len(rows) > 0
    return np.asarray(known)


def _overlaps(model: SparseModel, graph: PoseGraph, places: Sequence[Place]) -> Floats:
    """(n, n) how much of what one picture recognises the graph expects the other to see, from a like direction."""
    scores = np.full((len(places), len(places)), -np.inf)
    others = np.flatnonzero([len(place.features.xy) for place in places])
    half_view = np.cos(np.arctan(280 / model.lenses[model.lens_of[others], :1]))
    for picture in others.tolist():
        known = places[picture].landmarks[np.isfinite(places[picture].landmarks[:, 0])]
        if len(known):
            offsets = graph.depths[picture] * known[:: len(known) // 24 + 1] @ graph.rotations[picture].T
            rays = graph.centres[picture] + offsets - graph.centres[others, None]
            nearer = np.linalg.norm(offsets, axis=1) / np.linalg.norm(rays, axis=2)
            rays /= np.linalg.norm(rays, axis=2, keepdims=True)
            ahead = np.einsum("npi,ni->np", rays, graph.rotations[others, :, 2]) > half_view
            alike = (rays * offsets).sum(2) / np.linalg.norm(offsets, axis=1) > np.cos(MAX_VIEW_CHANGE_RAD)
            share = (ahead * alike * np.minimum(nearer, 1 / nearer)).mean(1)
            # The best of each stretch of the walk, so that the partners are not all from one visit.
            best = share >= maximum_filter1d(share, 7)
            scores[picture, others] = np.where(best & (share > MIN_OVERLAP), share, -np.inf)
    return scores


def _measured(
    model: SparseModel, places: Sequence[Place], pairs: Ints, graph: PoseGraph | None, progress: Progress
) -> list[Loop]:
    found = in_parallel(
        lambda pair: measure_loop(model, places, pair[0], pair[1], graph), pairs.tolist(), "closing loops", progress
    )
    return [loop for loop in found if loop]


def _largest(walk: Links, loops: Sequence[Loop], true: Mask, piece: Ints) -> Mask:
    labels = components(Links.joined([walk, Links.joined([loop.link for loop in loops])[true]]), len(piece))
    return np.asarray(labels == np.bincount(labels, piece >= 0).argmax())
