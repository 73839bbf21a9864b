from dataclasses import replace

import numpy as np
import pytest
import shapely

from benchmarks.model_stand_ins import StandInLabels
from houselayout.geometry.planes import Plane
from houselayout.layout.apertures import Aperture
from houselayout.layout.extrusion import Face
from houselayout.layout.holes import Hole
from houselayout.layout.spaces import Space
from houselayout.layout.window_rays import dbscan, with_voted_windows
from houselayout.model.progress import silent
from houselayout.model.votes import Category, Votes
from houselayout.reconstruction.learned import sensed
from houselayout.reconstruction.learned.engines import Engines
from houselayout.reconstruction.scan import reconstruct_scan
from houselayout.skeleton.extraction import extract_skeleton
from houselayout_shared.contracts.options import Options

ROOM = Space(None, 0.0, 0.0, shapely.box(0, -3, 4, 0))
WALL = Face(ROOM, "wall", Plane(np.array([0.0, -1, 0]), 0.0), shapely.box(0, 0, 4, 2.5))
PANE = (1.0, 0.9, 2.2, 2.1)


def votes_on_wall(*areas, views=6, liars=0):
    """Each area is a category and a rectangle. The first `liars` views take the whole wall for a window."""
    rng = np.random.default_rng(0)
    flat, view = rng.random((3000 * views, 2)) * (4, 2.5), np.arange(3000 * views) % views
    categories = np.full(len(flat), Category.WALL, np.uint8)
    for category, bounds in areas:
        categories[shapely.contains_xy(shapely.box(*bounds), *flat.T)] = category
    categories[view < liars] = Category.WINDOW
    eyes = np.c_[np.linspace(1, 3, views), np.full(views, -2), np.full(views, 1.5)]
    beyond = eyes[view] + 1.7 * (WALL.plane.lift(flat) - eyes[view])
    return Votes(eyes, view, beyond, np.zeros(len(flat), bool), categories)


def found(votes, apertures=(), walls=(WALL,)):
    return [each.hole.shape.bounds for each in with_voted_windows(list(apertures), list(walls), votes)]


@pytest.mark.parametrize("category", [Category.WINDOW, Category.OUTDOOR, Category.CURTAIN])
def test_window_pixels_become_a_rectangle_despite_a_wrong_picture(category):
    np.testing.assert_allclose(found(votes_on_wall((category, PANE), liars=1)), [PANE], atol=0.05)


def test_open_curtains_do_not_widen_a_window():
    votes = votes_on_wall((Category.CURTAIN, (0.6, 0, 2.6, 2.3)), (Category.WINDOW, PANE))
    np.testing.assert_allclose(found(votes), [PANE], atol=0.05)


def test_mirrors_specks_and_single_pictures_make_no_window():
    assert not found(votes_on_wall((Category.MIRROR, PANE), (Category.WINDOW, (3, 1, 3.25, 2))))
    assert not found(votes_on_wall((Category.WINDOW, PANE), views=2))


def test_a_wall_between_rooms_gets_none():
    beyond = Space(None, 0.0, 0.0, shapely.box(0, 0.1, 4, 3))
    back = Face(beyond, "wall", Plane(np.array([0.0, 1, 0]), 0.1), shapely.box(-4, 0, 0, 2.5))
    assert not found(votes_on_wall((Category.WINDOW, PANE)), walls=(WALL, back))


def test_measured_windows_stand_and_only_doubtful_ones_yield():
    lined = Aperture("window", Hole(WALL, 1.1, 2.1, 1.0, 2.0, lined=True), None, 0.0)
    bare = replace(lined, hole=replace(lined.hole, lined=False))
    assert found(votes_on_wall((Category.WINDOW, PANE)), [bare]) == [bare.hole.shape.bounds]
    assert found(votes_on_wall((Category.MIRROR, PANE)), [lined]) == [lined.hole.shape.bounds]
    assert not found(votes_on_wall((Category.MIRROR, PANE)), [bare])


def test_dbscan_has_cores_borders_and_noise():
    points = np.c_[[0, 0.1, 0.2, 0.34, 1.0, 2, 2.1, 2.2], np.zeros(8)]
    clusters = dbscan(points, 0.15, 3)
    assert len({*clusters[:4]}) == len({*clusters[5:]}) == 1
    assert clusters[4] == -1
    assert -1 != clusters[0] != clusters[5] != -1


def test_an_rgbd_capture_is_labelled_too(film, monkeypatch, tmp_path):
    engines = Engines(labels=StandInLabels(film), names={"labels": "stand-in"})
    monkeypatch.setattr(sensed, "load_engines", lambda _: engines)
    skeleton = extract_skeleton(reconstruct_scan(film.capture(depth=True), Options(), tmp_path, silent))
    assert (skeleton.engines["labels"], skeleton.engines["segmentation"]) == ("geometry and votes", "stand-in")
    assert "couch" in skeleton.sightings.object_names
