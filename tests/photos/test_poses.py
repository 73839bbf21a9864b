"""The solvers, on made-up cameras and points."""

from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np
import pytest

from houselayout.geometry.transforms import rotation_from_vector
from houselayout.reconstruction.poses import adjustment
from houselayout.reconstruction.poses.adjustment import adjust
from houselayout.reconstruction.poses.bridges import BRIDGE, FIRM
from houselayout.reconstruction.poses.closing import close_loops
from houselayout.reconstruction.poses.description import describe_picture
from houselayout.reconstruction.poses.features import describe, verified_matches
from houselayout.reconstruction.poses.lookalikes import without_patterns
from houselayout.reconstruction.poses.loops import SIGMAS, Loop
from houselayout.reconstruction.poses.panoramas import wraps_around
from houselayout.reconstruction.poses.pose_graph import Links, PoseGraph
from houselayout.reconstruction.poses.shortcuts import find_shortcuts
from houselayout.reconstruction.poses.sparse import SparseModel, Tracks
from houselayout.reconstruction.poses.storeys import match_storeys

LENS = np.array([500, -0.04, 3, -5, 0, 0.15])


def scene(rng, count=12):
    model = SparseModel.unposed(np.zeros(count, int), LENS[:1], Tracks.joined([]))
    model.lenses[0], model.piece[:] = LENS, 0
    model.rotations = rotation_from_vector(rng.normal(0, 0.2, (count, 3)))
    model.centres = rng.normal(0, 0.5, (count, 3))
    model.motions[:, :, 2] = rng.normal(0, 40, (count, 2))
    model.points = rng.uniform((-2, -2, 3), (2, 2, 6), (200, 3))
    picture, point = np.indices((count, len(model.points))).reshape(2, -1)
    seen = Tracks(picture, point, model.project(picture, model.in_camera(picture, model.points[point])))
    model.tracks = model.usable(seen[(np.abs(seen.xy) < (320, 240)).all(1)])
    return model


def test_rays_undo_projection():
    model = scene(np.random.default_rng(0))
    seen = model.tracks
    assert np.abs(model.project(seen.picture, model.rays(seen.picture, seen.xy)) - seen.xy).max() < 1.0


@pytest.mark.parametrize("most_dense", [0, 6000])
def test_adjustment_finds_the_lens_and_the_shutter_among_outliers(monkeypatch, most_dense):
    monkeypatch.setattr(adjustment, "MAX_DENSE_UNKNOWNS", most_dense)
    rng = np.random.default_rng(1)
    model = scene(rng)
    exact, wrong = model.tracks, rng.random(len(model.tracks)) < 0.05
    model.tracks = replace(exact, xy=exact.xy + wrong[:, None] * rng.normal(0, 30, exact.xy.shape))
    model.lenses[0] = (470, 0, 0, 0, 0, 0)
    model.centres += rng.normal(0, 0.02, model.centres.shape)
    for tolerance in (6, 1):
        adjust(model, model.tracks, model.piece == 0, steps=15, tolerance_px=tolerance, lenses=True)
    assert np.median(model.errors(exact)) < 0.05
    assert (np.abs(model.lenses[0] - LENS) < (2, 0.005, 0.7, 0.7, 0.01, 0.01)).all()


def round_a_house(count=120):
    """The true graph of a walk round a circle, and links that drift in heading and scale."""
    angles = np.linspace(0, 2 * np.pi, count)
    centres = 4 * np.column_stack([np.cos(angles), np.sin(angles), np.zeros(count)])
    true = PoseGraph(rotation_from_vector(np.outer(angles, (0, 0, 1))), centres, np.full(count, 2.5))
    walk = true.links(np.column_stack([np.arange(count - 1), np.arange(1, count)]), np.tile(2 * FIRM, (count - 1, 1)))
    drift = rotation_from_vector(np.array([0, 0, 0.0005]))
    return true, replace(walk, rotations=walk.rotations @ drift, zooms=walk.zooms + 0.001)


def loop(true, ends, claimed=None, relief=30):
    link = replace(true.links(np.array([ends]), SIGMAS[None]), ends=np.array([claimed or ends]))
    return Loop(link, np.zeros((50, 2), int), 0.95, relief)


def worst_error(graph, true):
    ends = np.column_stack([np.zeros(len(true.depths) - 1, int), np.arange(1, len(true.depths))])
    return 2.5 * np.linalg.norm(graph.residuals(true.links(ends, np.ones((len(ends), 3))))[:, 3:6], axis=1).max()


def test_a_true_loop_takes_out_drift_and_a_look_alike_room_is_refused():
    true, walk = round_a_house()
    graph = true.copy()
    graph.solve(walk, steps=10)
    drifted = worst_error(graph, true)
    alike = [loop(true, (20 + step, 21 + step), claimed=(20 + step, 80 + step)) for step in range(6)]
    accepted = close_loops(graph, walk, [loop(true, (1, 118)), *alike], np.zeros(120, int))
    assert accepted.tolist() == [True] + [False] * 6
    assert worst_error(graph, true) < drifted / 4


@pytest.mark.parametrize("rise", [1.5, 3, 6])
def test_a_storey_like_the_one_below_is_not_laid_on_it(rise):
    true, _ = round_a_house()
    piece = np.arange(240) // 120
    below = PoseGraph(*(np.concatenate([each, each]) for each in (true.rotations, true.centres, true.depths)))
    true = below.copy()
    true.centres[:, 2] = np.interp(np.arange(240), (100, 140), (0, rise))
    ends = np.column_stack([np.arange(239), np.arange(1, 240)])
    walk = true.links(ends, np.where(ends[:, :1] == 119, BRIDGE, FIRM))
    graph = true.copy()
    assert not close_loops(graph, walk, [loop(below, (row, row + 121)) for row in range(30, 60)], piece).any()
    assert worst_error(graph, true) < 0.01


def test_loops_put_right_a_bridge_that_turned_the_wrong_way():
    true, walk = round_a_house()
    walk.sigmas[59] = BRIDGE
    walk.rotations[59] = walk.rotations[59] @ rotation_from_vector(np.array([0, 0, 0.4]))
    graph = true.copy()
    loops = [loop(true, (step, 115 + step)) for step in range(4)]
    assert close_loops(graph, walk, loops, np.arange(120) // 60).all()
    assert worst_error(graph, true) < 0.3


@pytest.mark.parametrize(("relief", "joined"), [(30, True), (0, False)])
def test_separate_walks_are_joined_but_never_by_a_flat_pattern(relief, joined):
    true, walk = round_a_house()
    piece = (np.arange(120) >= 60).astype(int)
    graph = PoseGraph(
        true.rotations.copy(), true.centres * (1 + piece[:, None]) + 9 * piece[:, None], 2.5 + 2.5 * piece
    )
    loops = [loop(true, (57 + step, 60 + step), relief=relief) for step in range(3)]
    accepted = close_loops(graph, Links.joined([walk[walk.ends[:, 0] != 59]]), loops, piece)
    assert accepted.tolist() == [joined] * 3
    assert (worst_error(graph, true) < 1) == joined


@pytest.mark.parametrize(("drift", "lifted", "setback"), [(1.04, 1, 1), (1, 1.04, 1), (1, 1, 1.04)])
def test_a_storey_is_resized_only_if_its_walls_and_the_cameras_height_both_ask(drift, lifted, setback):
    rng = np.random.default_rng(0)
    ring = 1.5 * np.column_stack([np.cos(np.arange(30)), np.sin(np.arange(30)), np.ones(30)])
    room = rng.uniform((-4, -3, 0), (5, 3.5, 2.5), (900, 3))
    room[:300, 0], room[300:600, 1], room[600:, 2] = rng.choice([-4, 5], 300), rng.choice([-3, 3.5], 300), 0
    true = np.vstack([ring, ring * (1, 1, lifted) + (0, 0, 3), [(0, 0, 3)]])
    points = np.vstack([room, room * (setback, setback, 1) + (0, 0, 3)])
    picture, point = np.nonzero(np.arange(61)[:, None] // 30 == np.arange(1800) // 900)
    model = SparseModel.unposed(np.zeros(61, int), LENS[:1], Tracks.joined([]))
    model.piece[:], model.centres, model.points = 0, true.copy(), points
    model.rotations[:] = [[1, 0, 0], [0, 0, 1], [0, -1, 0]]
    for upper in (model.centres[30:60], model.points[900:]):
        upper[:] = true[60] + drift * (upper - true[60])
    model.tracks = Tracks(picture, point, model.project(picture, model.in_camera(picture, model.points[point])))
    model.tracks = model.tracks[(np.abs(model.tracks.xy) < 1000).all(1)]
    match_storeys(model, np.eye(3))
    assert np.abs(model.centres - true).max() < 0.015


def test_a_wide_photo_is_no_panorama(film):
    assert not wraps_around(film.image(5)[60:300])


def test_a_poster_that_hangs_in_two_places_does_not_join_them(film):
    pictures = [film.image(index).copy() for index in range(0, 32, 2)]
    poster = cv2.resize(np.random.default_rng(0).integers(255, size=(20, 20, 3), dtype=np.uint8), (160, 160))
    pictures[0][100:260, 160:320] = pictures[-1][110:270, 150:310] = poster
    described = [describe_picture(picture, 800) for picture in pictures]
    pairs = [*pairwise(range(len(pictures))), (0, len(pictures) - 1)]
    matches = {pair: verified_matches(*(described[end].features for end in pair)) for pair in pairs}
    assert min(map(len, matches.values())) > 20
    assert find_shortcuts(matches, described).tolist() == [False] * (len(pairs) - 1) + [True]


def test_photos_that_share_only_a_pattern_are_not_paired(film):
    rng = np.random.default_rng(0)
    tile = cv2.resize(rng.integers(255, size=(10, 10, 3), dtype=np.uint8), (50, 50), interpolation=cv2.INTER_CUBIC)
    features = [describe(picture, 1500) for picture in (np.tile(tile, (6, 8, 1)), film.image(10), film.image(12))]
    same_spots = np.repeat(np.arange(200)[:, None], 2, axis=1)
    matches = {(0, 0): same_spots, (1, 2): verified_matches(features[1], features[2])}
    assert list(without_patterns(matches, features)) == [(1, 2)]
