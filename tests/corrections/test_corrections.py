"""Each correction on the paper house, with figures worked out by hand."""

import pytest
from pydantic import ValidationError

from houselayout.corrections.applying import apply
from houselayout.model.interior import Interior
from houselayout_shared.contracts.corrections import Corrections, SplitRoom
from houselayout_shared.contracts.errors import InvalidRequest
from houselayout_shared.contracts.scene_graph import Door
from tests.corrections.laws import assert_sound
from tests.exports.houses import paper_house


def corrected(*corrections):
    graph = apply(paper_house(), Corrections(corrections=corrections).corrections)
    assert_sound(graph)
    return graph


def areas(graph):
    return pytest.approx([room.floor_area for room in graph.rooms], abs=1e-3)


def test_moving_a_partition_takes_its_door_along():
    graph = corrected({"op": "move_wall", "wall": "partition", "room": "living", "distance": 0.5})
    assert areas(graph) == [41.11 + 3, 18 - 3, 53]
    assert graph.doors[0].corners[0] == pytest.approx((7.45, 0.5, 0))


def test_a_knee_wall_that_moves_in_follows_the_roof():
    graph = corrected({"op": "move_wall", "wall": "attic-0-wall", "room": "attic", "distance": -1})
    assert areas(graph) == [41.11, 18, 43]
    assert Interior(graph).faces["attic-0"].top == pytest.approx(2.6 + 1.5)


def test_a_partition_thickens_on_both_sides():
    graph = corrected({"op": "set_wall_thickness", "wall": "partition", "thickness": 0.3})
    assert areas(graph) == [41.11 - 0.6, 18 - 0.6, 53]
    assert (graph.walls[-1].thickness, graph.walls[-1].thickness_source) == (0.3, "supplied")
    assert graph.doors[0].corners[0] == pytest.approx((6.95, 0.5, 0))


def test_merging_takes_out_the_wall_and_its_door():
    graph = corrected({"op": "merge_rooms", "room": "garage", "other": "living"})
    assert areas(graph) == [60 - 0.29, 53]
    assert [(door.id, door.rooms) for door in graph.doors] == [("d2", ["garage"])]
    assert graph.stairs[0].rooms == ["garage", "attic"]
    assert sum(surface.kind == "floor" for surface in graph.surfaces) == 2
    assert len(graph.walls) == 8


def test_splitting_under_a_roof_builds_a_gable_that_takes_a_door():
    split = {"op": "split_room", "room": "attic", "start": (8, 2), "end": (8, 4), "thickness": 0.2}
    wall = corrected(split).walls[-1]
    graph = corrected(split, {"op": "add_door", "wall": wall.id, "at": (8, 3)})
    assert areas(graph) == [41.11, 18, 7.9 * 6 - 7, 1.9 * 6]
    assert Interior(graph).faces[wall.surfaces[0]].top == pytest.approx(2.6 + 3.5)
    assert graph.doors[-1].rooms == ["attic", graph.rooms[-1].id]


def test_splitting_with_no_wall_leaves_an_opening():
    graph = corrected({"op": "split_room", "room": "garage", "start": (7, 4), "end": (10, 4)})
    assert areas(graph) == [41.11, 12, 53, 6]
    assert set(graph.openings[0].rooms) == {"garage", graph.rooms[-1].id}
    assert sum("living-1" in wall.surfaces for wall in graph.walls) == 2


def test_splitting_beside_a_wall_that_stops_short_gives_its_door_two_rooms():
    corners = [(4.1, 4.75, 0), (4.4, 4.75, 0), (4.4, 4.75, 2), (4.1, 4.75, 2)]
    house = paper_house().model_copy(update={"doors": [Door(id="d1", corners=corners, rooms=["living", "living"])]})
    graph = apply(house, [SplitRoom(room="living", start=(1, 4.75), end=(6, 4.75))])
    assert graph.doors[0].rooms == ["living", graph.rooms[-1].id]


def test_what_is_added_can_be_removed():
    door = {"op": "add_door", "wall": "partition", "at": (7, 4), "width": 1}
    window = {"op": "add_window", "wall": "garage-1-wall", "at": (10, 3)}
    graph = corrected(door, window)
    assert sorted(graph.doors[-1].corners[:2]) == [pytest.approx((6.95, y, 0)) for y in (3.5, 4.5)]
    assert sum(surface.kind == "reveal" for surface in graph.surfaces) == 4
    assert (graph.windows[-1].rooms, graph.windows[-1].corners[0][2]) == (["garage"], 0.9)
    undone = corrected(door, window, {"op": "remove_door", "door": "d3"}, {"op": "remove_window", "window": "w2"})
    assert undone == paper_house()


def test_a_true_length_rescales_all_but_assumed_thicknesses():
    graph = corrected({"op": "set_length", "shown": 6, "true": 6.6})
    assert areas(graph) == [41.11 * 1.21, 18 * 1.21, 53 * 1.21]
    assert (graph.levels[1].elevation, graph.layout_from_capture[0][0]) == pytest.approx((2.86, 1.1))
    assert (graph.scale.source, graph.scale.correction) == ("reference", pytest.approx(1.1))
    assert (graph.walls[0].thickness, graph.walls[-1].thickness) == pytest.approx((0.3, 0.11))


@pytest.mark.parametrize(
    ("correction", "reason"),
    [
        ({"op": "rename_room", "room": "cellar", "name": "x"}, "no room with the id 'cellar'"),
        ({"op": "move_wall", "wall": "partition", "room": "living", "distance": 3}, "garage would be smaller"),
        ({"op": "move_wall", "wall": "partition", "room": "living", "distance": 5}, "would overlap"),
        ({"op": "move_wall", "wall": "partition", "room": "garage", "distance": 1.2}, "cut into stair st1"),
        ({"op": "move_wall", "wall": "partition", "room": "attic", "distance": 1}, "does not bound room attic"),
        ({"op": "move_wall", "wall": "garage-0-wall", "room": "garage", "distance": -1}, "Door d1 would no longer"),
        ({"op": "move_wall", "wall": "attic-0-wall", "room": "attic", "distance": 0.7}, "inside out"),
        ({"op": "merge_rooms", "room": "living", "other": "attic"}, "not two neighbours"),
        ({"op": "merge_rooms", "room": "living", "other": "living"}, "not two neighbours"),
        ({"op": "split_room", "room": "garage", "start": (0, 1), "end": (0, 2)}, "into two parts"),
        ({"op": "split_room", "room": "garage", "start": (8, 1), "end": (8, 1)}, "into two parts"),
        ({"op": "split_room", "room": "garage", "start": (8, 1), "end": (9, 1)}, "runs into door d1"),
        ({"op": "split_room", "room": "living", "start": (3.6, 1), "end": (3.6, 2)}, "runs into void well"),
        ({"op": "add_door", "wall": "partition", "at": (7, 1.5)}, "overlap door d1"),
        ({"op": "add_door", "wall": "attic-0-wall", "at": (5, 0)}, "does not fit"),
        ({"op": "add_window", "wall": "partition", "at": (2, 3)}, "not at wall partition"),
        ({"op": "set_swing", "door": "d1", "swing": {"hinge": "end", "into": "attic"}}, "only into living or garage"),
        ({"op": "set_length", "shown": 6, "true": 600}, "in metres"),
    ],
)
def test_refusals_give_the_reason(correction, reason):
    with pytest.raises(InvalidRequest, match=reason):
        corrected(correction)


@pytest.mark.parametrize("name", ["", "a\x00b", "two\nlines", "x" * 81])
def test_names_that_no_file_can_hold_are_refused(name):
    with pytest.raises(ValidationError):
        corrected({"op": "rename_room", "room": "attic", "name": name})
