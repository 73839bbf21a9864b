"""Laws that every simulated building keeps."""

from functools import cache

import numpy as np
import pytest
import shapely
from scipy.sparse.csgraph import connected_components

from houselayout.geometry.facets import Facet
from houselayout.geometry.planes import area_vector
from houselayout.simulation.building import build
from houselayout.simulation.design import FEATURES, SECTIONS, STAIR_KINDS, Design, draw_design
from houselayout.simulation.scenery import Label
from houselayout.simulation.walking import walk
from houselayout_shared.contracts.errors import InvalidRequest
from houselayout_shared.contracts.scene_graph import SceneGraph

DESIGNS = [
    Design(rooms=1),
    Design(rooms=2),
    *(draw_design(seed, features=frozenset([feature])) for seed, feature in enumerate(FEATURES)),
    *(Design(2, stair, frozenset(["sloped", "gallery"])) for stair in STAIR_KINDS),
    Design(3, "u", frozenset(FEATURES) - frozenset(SECTIONS)),
]
built = cache(build)


@pytest.fixture(params=enumerate(DESIGNS), ids=lambda param: str(param[1]))
def building(request):
    return built(*request.param)


def with_feature(feature):
    seed = 2 + FEATURES.index(feature)
    return built(seed, DESIGNS[seed])


def test_each_rooms_shell_is_closed(building):
    truth = building.truth
    for room in truth.rooms:
        faces = [s for s in truth.surfaces if s.room == room.id and s.kind != "reveal"]
        total = sum(area_vector(ring) for face in faces for ring in (face.outer, *face.holes))
        for void in truth.voids:
            total += area_vector(void.outline) * ((void.rooms[1] == room.id) - (void.rooms[0] == room.id))
        for opening in truth.openings:
            total += area_vector(opening.corners) * ((opening.rooms[0] == room.id) - (opening.rooms[1] == room.id))
        assert np.abs(total).max() < 0.01, room.id


def test_floors_face_up_and_match_the_footprints(building):
    truth = building.truth
    for room in truth.rooms:
        (floor,) = [s for s in truth.surfaces if s.room == room.id and s.kind == "floor"]
        assert sum(area_vector(ring)[2] for ring in (floor.outer, *floor.holes)) == pytest.approx(
            room.floor_area, abs=0.01
        )
        footprint = shapely.Polygon(room.footprint.outer, room.footprint.holes)
        assert footprint.area == pytest.approx(room.floor_area, abs=0.01)


def test_every_room_is_reachable(building):
    truth = building.truth
    index = {room.id: i for i, room in enumerate(truth.rooms)}
    links = np.eye(len(index))
    for edge in (*truth.doors, *truth.openings, *truth.stairs):
        links[index[edge.rooms[0]], index[edge.rooms[-1]]] = 1
    assert connected_components(links, directed=False)[0] == 1
    assert len(truth.stairs) == len(truth.levels) - 1
    assert sum(len(door.rooms) == 1 for door in truth.doors) == 1


def test_the_walk_enters_every_room_and_passes_through_nothing(building):
    centres = walk(building)[:, :3, 3]
    reach, _ = building.scenery.first_hits(centres[:-1], np.diff(centres, axis=0))
    assert (reach > 1).all()
    assert np.linalg.norm(np.diff(centres, axis=0), axis=1).max() < 0.125
    for room, space in building.plan.spaces.items():
        on_level = np.abs(centres[:, 2] - building.plan.floor(room) - 1.45) < 0.05
        assert shapely.contains_xy(space.outline, *centres[on_level, :2].T).any()


def test_the_scenery_shows_the_truths_faces_from_their_air_side(building):
    scenery = building.scenery
    rays = np.random.default_rng(0).normal(size=(len(building.ways.spots), 300, 3)).reshape(-1, 3)
    origins = np.repeat([spot.point + np.array([0, 0, 1.4]) for spot in building.ways.spots], 300, axis=0)
    reach, hit = scenery.first_hits(origins, rays)
    shell = (hit >= 0) & np.isin(scenery.labels[hit], (Label.WALL, Label.FLOOR, Label.CEILING))
    points, normals = origins[shell] + reach[shell, None] * rays[shell], scenery.normals[hit[shell]]
    explained = np.zeros(len(points), bool)
    for facet in (Facet.of(surface.outer, surface.holes) for surface in building.truth.surfaces):
        on_plane = (np.abs(points @ facet.normal - facet.offset) < 1e-3) & (normals @ facet.normal > 0.99)
        explained[on_plane] |= shapely.contains_xy(facet.shape.buffer(1e-3), *facet.plane.flatten(points[on_plane]).T)
    assert shell.mean() > 0.5
    assert explained.all()
    assert ((normals * rays[shell]).sum(axis=1) < 0).all()


def test_walls_pair_faces_that_lie_their_thickness_apart(building):
    facets = {surface.id: Facet.of(surface.outer) for surface in building.truth.surfaces}
    for wall in building.truth.walls:
        if len(wall.surfaces) == 2:
            first, second = (facets[name] for name in wall.surfaces)
            assert -first.plane.distance(second.rings[0].mean(axis=0)) == pytest.approx(wall.thickness, abs=1e-3)
    assert sum(len(wall.surfaces) == 1 for wall in building.truth.walls) >= 4


def test_features_are_built():
    def normals(feature, kind):
        return np.array([Facet.of(s.outer).normal for s in with_feature(feature).truth.surfaces if s.kind == kind])

    assert with_feature("split-level").truth.levels[1].elevation < 1.6
    assert len(with_feature("gallery").truth.voids) == len(with_feature("gallery").truth.levels)
    assert sum(room.level == "L1" for room in with_feature("mezzanine").truth.rooms) == 1
    assert max(np.ptp(np.array(s.outer)[:, 2]) for s in with_feature("double-height").truth.surfaces) > 5
    assert max(len(room.footprint.outer) for room in with_feature("chimneys").truth.rooms) == 8
    assert with_feature("open-plan").truth.openings
    assert any(door.angle == 0 and len(door.rooms) == 2 for door in with_feature("shut-doors").plan.doors)
    assert normals("sloped", "ceiling")[:, 2].max() > -0.99
    assert np.abs(normals("diagonal", "wall")).max(axis=1).min() < 0.9
    assert 0.99 < np.abs(normals("out-of-square", "wall")).max(axis=1).min() < 0.9995


def test_a_seed_gives_one_building():
    first, again, other = build(5), build(5), build(6)
    assert np.array_equal(first.scenery.triangles, again.scenery.triangles)
    assert SceneGraph.model_validate_json(first.truth.model_dump_json()) == again.truth != other.truth


def test_impossible_designs_are_refused():
    with pytest.raises(InvalidRequest, match="2 levels"):
        Design(3, features=frozenset(["mezzanine"]))
    with pytest.raises(InvalidRequest, match="only one"):
        Design(2, features=frozenset(["mezzanine", "gallery"]))
