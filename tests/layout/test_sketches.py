import numpy as np
import pytest
import shapely

from houselayout.geometry.planes import Plane
from houselayout.layout.site import Site
from houselayout.layout.worktops import behind_clutter
from houselayout.model.prototype import Polygon, Prototype
from houselayout.model.skeleton import Label
from houselayout.skeleton.extraction import extract_skeleton
from houselayout_shared.contracts.errors import CaptureRejected
from tests.layout.sketches import box, layout, scan, size, without

ROOM = box((0, 0, 0), (5, 4, 2.6), "in")


def areas(graph):
    return sorted(room.floor_area for room in graph.rooms)


def test_a_box_is_one_room_of_six_seen_faces():
    graph = layout(scan(ROOM))
    assert areas(graph) == pytest.approx([20], rel=1e-3)
    assert sorted(s.kind for s in graph.surfaces) == ["ceiling", "floor", "wall", "wall", "wall", "wall"]
    assert min(s.observed for s in graph.surfaces) > 0.9
    assert not graph.warnings


@pytest.mark.parametrize("height", [2.0, 2.45])
def test_a_wardrobe_in_a_corner_is_floor_area(height):
    room = without(ROOM, (-1, -1, -1), (2, 0.6, height))
    graph = layout(scan(room, box((0, 0, 0), (2, 0.6, height), "out", "XY")))
    assert areas(graph) == pytest.approx([20], rel=2e-3)


def test_a_chimney_breast_is_not():
    room = without(ROOM, (2, -1, -1), (3.2, 0.4, 3))
    graph = layout(scan(room, box((2, 0, 0), (3.2, 0.4, 2.6), "out", "xXY")))
    assert areas(graph) == pytest.approx([20 - 1.2 * 0.4], rel=2e-3)


def test_a_beam_is_neither_wall_nor_ceiling():
    room = without(ROOM, (2.4, -1, 2.3), (2.64, 5, 3))
    graph = layout(scan(room, box((2.4, 0, 2.3), (2.64, 4, 2.6), "out", "xXz")))
    assert areas(graph) == pytest.approx([20], rel=1e-3)
    assert len(graph.surfaces) == 6


def test_a_door_joins_two_rooms_half_way_through_their_wall():
    rooms = without(np.vstack([ROOM, box((5.16, 0, 0), (8.16, 4, 2.6), "in")]), (4.9, 1, 0.01), (5.3, 1.88, 2.04))
    lining = box((5, 1, 0), (5.16, 1.88, 2.04), "in", "yYzZ")
    leaf = box((4.12, 0.96, 0), (4.96, 1, 2.04), "out", "yY")
    graph = layout(scan(rooms, lining, leaf))
    assert areas(graph) == pytest.approx([12, 20], rel=2e-3)
    (door,) = graph.doors
    assert size(door) == pytest.approx((0.88, 2.04), abs=0.02)
    assert [corner[0] for corner in door.corners] == pytest.approx([5.08] * 4, abs=0.005)
    assert door.corners[door.swing.hinge == "end"][1] == pytest.approx(1, abs=0.02)
    assert {room.id: room.floor_area for room in graph.rooms}[door.swing.into] > 19
    assert [w.thickness for w in graph.walls if w.thickness_source == "measured"] == pytest.approx([0.16], abs=0.003)


def test_a_door_that_is_nearly_flush_is_found():
    leaf = box((1, -0.02, 0), (1.9, 0, 2.0), "in", "y")
    (door,) = layout(scan(without(ROOM, (1, -1, 0.01), (1.9, 0.01, 2.0)), leaf)).doors
    assert size(door) == pytest.approx((0.9, 2.0), abs=0.06)
    assert len(door.rooms) == 1


def test_a_window_is_measured_and_the_garden_is_no_room():
    room = without(ROOM, (1, -1, 0.9), (2.6, 0.01, 2.1))
    garden = box((-3, -8, -0.1), (8, -1.5, 1.5), "in", "yz")
    graph = layout(scan(room, box((1, -0.24, 0.9), (2.6, 0, 2.1), "in", "xXzZ"), garden))
    assert areas(graph) == pytest.approx([20], rel=1e-3)
    (window,) = graph.windows
    assert size(window) == pytest.approx((1.6, 1.2), abs=0.02)


def test_a_mirror_is_no_window_and_makes_no_room():
    room = np.vstack([ROOM, box((1, 2, 0), (2.2, 2.5, 1.8), "out", "y")])
    ghost = without(room[(np.abs(room[:, 0] - 1.8) < 1.2) & (room[:, 1] > 0.5)], (0, 0, 2.2), (9, 9, 2.59))
    source = scan(without(room, (1.3, -1, 0.6), (2.3, 0.01, 1.9)), ghost * [1, -1, 1, 1, -1, 1])
    assert (extract_skeleton(source).labels[source.points[:, 1] < -3.9] == Label.REFLECTION).mean() > 0.9
    graph = layout(source)
    assert areas(graph) == pytest.approx([20], rel=1e-3)
    assert not graph.windows


def test_where_the_scan_runs_out_the_wall_does_not_pass_for_seen():
    graph = layout(scan(without(ROOM, (4, -1, -1), (6, 5, 3))))
    assert [warning.code for warning in graph.warnings] == ["partial"]
    (unseen,) = [s for s in graph.surfaces if s.observed == 0]
    assert [point[0] for point in unseen.outer] == pytest.approx([4] * 4, abs=0.15)


@pytest.mark.parametrize("sides", ["z", "xyz", "xXyY"])
def test_fewer_than_three_walls_on_a_floor_are_no_room(sides):
    with pytest.raises(CaptureRejected, match="holds no room"):
        layout(scan(box((0, 0, 0), (5, 4, 2.6), "in", sides)))


def test_an_open_plan_parts_where_it_narrows_and_has_no_wall_there():
    rooms = without(np.vstack([ROOM, box((5.16, 0, 0), (9.16, 4, 2.6), "in")]), (4.9, 2.2, 0.01), (5.3, 5, 2.59))
    source = scan(rooms, box((5, 2.2, 0), (5.16, 4, 2.6), "in", "yYzZ"))
    parted, whole = layout(source), layout(source, segment_rooms=False)
    assert (len(parted.rooms), len(whole.rooms)) == (2, 1)
    assert sum(areas(parted)) == pytest.approx(36 + 0.16 * 1.8, rel=2e-3)
    (opening,) = parted.openings
    assert size(opening) == pytest.approx((1.8, 2.6), abs=0.06)
    assert not parted.doors


def test_a_wall_that_shows_only_jars_lies_at_the_back_of_their_worktop():
    room = without(ROOM, (-1, 3.4, -1), (6, 5, 3))
    units, jars = box((0, 3.4, 0), (5, 4, 0.9), "out", "yZ"), box((1, 3.85, 0.9), (3, 4, 1.3), "out", "y")
    skeleton = extract_skeleton(scan(room, without(units, (1, 3.85, 0), (3, 5, 1)), jars))
    face = Plane(np.array([0.0, -1, 0]), -3.85)
    seen = face.region([(1, 3.85, 0.9), (3, 3.85, 0.9), (3, 3.85, 1.3), (1, 3.85, 1.3)])
    floor = Polygon("floor", Plane.level(0), *2 * [shapely.box(0, 0, 5, 4)])
    site = behind_clutter(Site(skeleton, Prototype((floor, Polygon("wall", face, seen, seen)), 0.0)))
    assert site.prototype.of("wall")[0].plane.offset == pytest.approx(-4, abs=0.03)
