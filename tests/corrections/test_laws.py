"""Seeded edits of simulated buildings: each is refused or leaves a sound layout, and most are not refused."""

import random

import pytest

from houselayout.corrections.applying import apply
from houselayout.model.interior import Interior
from houselayout_shared.contracts.corrections import MergeRooms, MoveWall, SetWallThickness, SplitRoom
from houselayout_shared.contracts.errors import InvalidRequest
from tests.corrections.laws import assert_sound
from tests.exports.houses import simulated

pytestmark = pytest.mark.parametrize("seed", range(6))


def accepted(graph, edits):
    results = []
    for edit in edits:
        try:
            results.append((edit, apply(graph, [edit])))
        except InvalidRequest:
            continue
        assert_sound(results[-1][1])
    assert results
    return results


def areas(graph):
    return {room.id: room.floor_area for room in graph.rooms}


def test_a_wall_that_moves_and_moves_back_changes_nothing(seed):
    graph, dice = simulated(seed), random.Random(seed)
    faces = Interior(graph).faces
    edits = [
        MoveWall(wall=wall.id, room=faces[wall.surfaces[0]].surface.room, distance=dice.uniform(-0.1, 0.1))
        for wall in dice.sample(graph.walls, 4)
    ]
    for edit, moved in accepted(graph, edits):
        assert (areas(moved)[edit.room] - areas(graph)[edit.room]) * edit.distance > 0
        back = apply(moved, [edit.model_copy(update={"distance": -edit.distance})])
        assert areas(back) == pytest.approx(areas(graph), abs=0.01)


def test_a_thicker_partition_has_its_faces_that_far_apart(seed):
    graph = simulated(seed)
    edits = [SetWallThickness(wall=w.id, thickness=w.thickness + 0.04) for w in graph.walls if len(w.surfaces) == 2]
    for _, result in accepted(graph, edits[:3]):
        faces = Interior(result).faces
        for wall in (wall for wall in result.walls if len(wall.surfaces) == 2):
            first, second = (faces[surface].span for surface in wall.surfaces)
            assert -first.across(second.middle) == pytest.approx(wall.thickness, abs=0.002)


def test_neighbours_merge(seed):
    graph = simulated(seed)
    pairs = [link.rooms for link in (*graph.openings, *graph.doors) if len(link.rooms) == 2][:3]
    for edit, merged in accepted(graph, [MergeRooms(room=room, other=other) for room, other in pairs]):
        assert 0 <= areas(merged)[edit.room] - areas(graph)[edit.room] - areas(graph)[edit.other] + 0.01 < 2.5


def test_a_split_room_merges_back(seed):
    graph, dice = simulated(seed), random.Random(seed)
    edits = []
    for room in graph.rooms * 2:
        x, y = Interior(graph).footprints[room.id].representative_point().coords[0]
        dx, dy = dice.choice([(1, 0), (0, 1), (1, 0.4)])
        # An opening is a rectangle, so it closes a shell only under a level ceiling.
        lowest, highest = Interior(graph).headroom_range(room.id) or (0, 0)
        thickness = dice.choice([0, 0.12]) if highest - lowest < 0.001 else 0.12
        edits.append(SplitRoom(room=room.id, start=(x, y), end=(x + dx, y + dy), thickness=thickness))
    for edit, split in accepted(graph, edits[:10]):
        merged = apply(split, [MergeRooms(room=edit.room, other=split.rooms[-1].id)])
        assert_sound(merged)
        assert areas(merged) == pytest.approx(areas(graph), abs=0.01)
