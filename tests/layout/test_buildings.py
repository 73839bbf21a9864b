"""Whole simulated houses, from a cloud without viewpoints: their scores, and laws that hold for any layout."""

import functools

import numpy as np
import pytest
import shapely

from houselayout.geometry.planes import Plane, area_vector
from houselayout.geometry.transforms import affine, rotation_from_vector, transform_points
from houselayout.model.capture import Capture, Geometry
from houselayout.simulation.building import build
from houselayout.simulation.design import Design
from houselayout.simulation.faults import Faults
from houselayout.simulation.scanning import scan_cloud
from tests.layout.sketches import layout
from tests.support.scans import scan_of

DESIGNS = {
    "gallery": Design(2, "spiral", frozenset({"gallery", "sloped", "beams"})),
    "askew": Design(2, "u", frozenset({"diagonal", "out-of-square", "stepped"})),
    "split": Design(2, "straight", frozenset({"split-level", "l-room"})),
}


@functools.cache
def house(name):
    building = build(40, DESIGNS[name])
    points = scan_cloud(building, Faults(moved=False), spacing=0.04).points
    return building.truth, points, laid_out(points)


def laid_out(points):
    return layout(scan_of(Capture("cloud", geometry=Geometry(points))))


@pytest.fixture(params=DESIGNS)
def found(request):
    return house(request.param)[2]


def middles(graph, apertures):
    centres = np.reshape([np.mean(a.corners, axis=0) for a in apertures], (-1, 3))
    return transform_points(np.linalg.inv(graph.layout_from_capture), centres)


@pytest.mark.parametrize("name", DESIGNS)
def test_levels_stairs_areas_doors_and_windows_match_the_truth(name):
    truth, _, graph = house(name)
    rises = [np.diff([level.elevation for level in g.levels]) for g in (graph, truth)]
    assert rises[0] == pytest.approx(rises[1], abs=0.01)
    assert [len(stair.polygons) for stair in graph.stairs] == [len(stair.polygons) for stair in truth.stairs]
    assert sum(r.floor_area for r in graph.rooms) == pytest.approx(sum(r.floor_area for r in truth.rooms), rel=0.015)
    for kind in ("doors", "windows"):
        ours, theirs = (middles(g, getattr(g, kind)) for g in (graph, truth))
        matched = (np.linalg.norm(ours[:, None] - theirs, axis=2).min(axis=0) < 0.2).sum()
        assert 2 * matched / (len(ours) + len(theirs)) > 0.85, kind


def test_the_rooms_together_make_closed_shells(found):
    faces = [s for s in found.surfaces if s.kind != "reveal"]
    rings = [np.array(ring) for face in faces for ring in (face.outer, *face.holes)]
    assert np.abs(sum(area_vector(ring) for ring in rings)).max() < 0.02
    # The divergence theorem gives one volume along every axis only if no face is missing.
    volumes = -sum(_moment(ring) for ring in rings)
    assert volumes == pytest.approx([volumes[2]] * 3, rel=2e-3)
    assert volumes[2] > 0


def _moment(ring):
    fans = [ring[[0, k, k + 1]] for k in range(1, len(ring) - 1)]
    return sum(area_vector(fan) * fan.mean(axis=0) for fan in fans)


def test_surfaces_are_planar_and_floors_face_up(found):
    for surface in found.surfaces:
        plane = Plane.of(surface.outer)
        assert np.abs(plane.distance(surface.outer)).max() < 1e-3
        if surface.kind in ("floor", "ceiling"):
            assert (plane.normal[2] > 0) == (surface.kind == "floor")


def test_rooms_on_a_level_do_not_overlap_and_all_can_be_reached(found):
    for level in found.levels:
        shapes = [shapely.Polygon(r.footprint.outer, r.footprint.holes) for r in found.rooms if r.level == level.id]
        assert shapely.union_all(shapes).area == pytest.approx(sum(shape.area for shape in shapes), abs=1e-3)
    reached, ways = {found.rooms[0].id}, [set(way.rooms) for way in (*found.doors, *found.openings, *found.stairs)]
    for _ in found.rooms:
        reached = reached.union(*(way for way in ways if way & reached))
    assert reached == {room.id for room in found.rooms}


@pytest.mark.parametrize("seed", [0, 1])
def test_turning_and_moving_a_capture_changes_no_area(seed):
    _, points, graph = house("split")
    rng = np.random.default_rng(seed)
    moved = laid_out(transform_points(affine(rotation_from_vector(rng.normal(size=3)), rng.normal(0, 1e4, 3)), points))
    areas = [sorted(room.floor_area for room in g.rooms) for g in (moved, graph)]
    assert areas[0] == pytest.approx(areas[1], rel=0.01)


def test_the_same_capture_gives_the_same_layout():
    _, points, graph = house("split")
    assert laid_out(points) == graph
