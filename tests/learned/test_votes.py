from dataclasses import replace

import numpy as np
import pytest

from houselayout.model.scan import Scan, Sightings, Sightlines
from houselayout.model.skeleton import Label
from houselayout.model.votes import Category, Votes
from houselayout.pipeline.handover import load_skeleton, save_skeleton
from houselayout.skeleton.extraction import extract_skeleton
from houselayout_shared.contracts.options import Options
from houselayout_shared.contracts.scene_graph import Scale

SPACING = 0.05
EYES = np.array([[1.6, 1.5, 1.5], [2.0, 1.2, 1.5], [2.4, 1.6, 1.5], [2.0, 1.8, 1.5]], np.float32)

# Opposite corners, the way it faces, and what it is. The room has no ceiling, as in many phone scans.
PARTS = {
    "floor": ((0, 0, 0), (4, 3, 0), (0, 0, 1), Category.FLOOR),
    "west": ((0, 0, 0), (0, 3, 2.5), (1, 0, 0), Category.WALL),
    "east": ((4, 0, 0), (4, 3, 2.5), (-1, 0, 0), Category.WALL),
    "south": ((0, 0, 0), (4, 0, 2.5), (0, 1, 0), Category.WALL),
    "north": ((0, 3, 0), (4, 3, 2.5), (0, -1, 0), Category.WALL),
    "couch": ((0.9, 0.5, 0), (0.9, 2.5, 0.9), (1, 0, 0), Category.COUCH),
    "ghost": ((1, 5, 0.5), (3, 5, 2.3), (0, -1, 0), Category.MIRROR),
}


def room(voted=None, views=4):
    """A scan in which each part was seen as `voted` says, and a mask for each part."""
    grids = [
        np.mgrid[tuple(slice(a, b + 1e-6, SPACING) for a, b in zip(low, high, strict=True))].reshape(3, -1).T
        for low, high, _, _ in PARTS.values()
    ]
    part = np.repeat(np.arange(len(grids)), [len(grid) for grid in grids])
    points = np.concatenate(grids).astype(np.float32)
    normals = np.array([normal for _, _, normal, _ in PARTS.values()], np.float32)[part]
    categories = np.array([(voted or {}).get(name, kind[3]) for name, kind in PARTS.items()], np.uint8)[part]
    masks = {name: part == number for number, name in enumerate(PARTS)}
    seen_from = np.random.default_rng(0).integers(views, size=len(points))
    low_or_far = (points[:, 0] > 0.8) | (points[:, 2] < 0.05)  # no sightline passes over the couch
    lines = Sightlines(EYES[seen_from][low_or_far], points[low_or_far])
    votes = Votes(EYES, seen_from, points, np.ones(len(points), bool), categories)
    scale = Scale(source="sensor", uncertainty=0.01)
    return Scan(points, normals, True, SPACING, 0.003, np.eye(4), scale, lines, sightings=Sightings(votes=votes)), masks


def label_of(skeleton, mask):
    return np.bincount(skeleton.labels[mask]).argmax()


@pytest.fixture(scope="module")
def by_geometry():
    return extract_skeleton(replace(room()[0], sightings=Sightings()))


def test_votes_settle_what_geometry_leaves_open(by_geometry):
    scan, masks = room()
    skeleton = extract_skeleton(scan)
    assert label_of(by_geometry, masks["couch"]) == label_of(by_geometry, masks["ghost"]) == Label.WALL
    assert label_of(skeleton, masks["couch"]) == Label.OBJECT
    assert label_of(skeleton, masks["ghost"]) == Label.REFLECTION
    assert by_geometry.sightlines.ends[:, 1].max() > 4 > skeleton.sightlines.ends[:, 1].max()
    assert set(skeleton.sightings.object_names) == {"couch"}
    assert skeleton.engines["labels"] == "geometry and votes"


def test_the_outdoors_leave_the_skeleton():
    scan, masks = room({"ghost": Category.OUTDOOR})
    assert label_of(extract_skeleton(scan), masks["ghost"]) == Label.OUTDOOR


@pytest.mark.parametrize("wrong", [Category.FLOOR, Category.CEILING, Category.BED, Category.STAIRS, Category.OUTDOOR])
def test_geometry_vetoes_the_impossible(wrong):
    scan, masks = room({"east": wrong})
    skeleton = extract_skeleton(scan)
    assert skeleton.engines["labels"] == "geometry and votes"
    assert label_of(skeleton, masks["east"]) == Label.WALL


def test_two_pictures_decide_nothing(by_geometry):
    assert np.array_equal(extract_skeleton(room(views=2)[0]).labels, by_geometry.labels)


@pytest.mark.parametrize("everything", [Category.WALL, Category.MIRROR, Category.BED])
def test_a_model_that_cannot_tell_walls_from_floors_is_not_heard(by_geometry, everything):
    skeleton = extract_skeleton(room(dict.fromkeys(PARTS, everything))[0])
    assert np.array_equal(skeleton.labels, by_geometry.labels)
    assert not len(skeleton.sightings.votes)
    assert not skeleton.sightings.object_names
    assert "not used" in skeleton.engines["segmentation"]


def test_votes_on_walls_reach_the_layout_job(tmp_path):
    skeleton = extract_skeleton(room()[0])
    save_skeleton(skeleton, {}, Options(), tmp_path / "skeleton.npz")
    votes = load_skeleton(tmp_path / "skeleton.npz")[0].sightings.votes
    assert set(votes.categories) == {Category.WALL, Category.MIRROR}
    assert np.array_equal(votes.points, skeleton.sightings.votes.points)
