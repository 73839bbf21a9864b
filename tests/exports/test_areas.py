"""Each figure was worked out on paper from the description of `paper_house`."""

import math

import pytest
from shapely import Polygon, affinity

from houselayout.corrections.applying import apply
from houselayout.exports.areas.report import measure_areas
from houselayout.exports.areas.room_sizes import room_size
from houselayout.exports.storeys import cut_storeys
from houselayout.model.interior import Interior
from houselayout.model.reshaping import moved_graph
from houselayout_shared.contracts.corrections import RetypeRoom, SetGrade, SetWallThickness
from tests.exports.houses import UPPER, paper_house, simulated

ANSI_BELOW = 10.6 * 6.6 - 3.3 * 6.6  # the garage takes its outer walls, and the house keeps the partition
ANSI_ATTIC = 10.6 * (6 - 2 * (1.524 - 0.5)) - 4  # between the 5 ft lines, less the void; the stair counts


def about(area):
    return pytest.approx(area, abs=0.005)


def measured(graph, *corrections):
    interior = Interior(apply(graph, corrections))
    report = measure_areas(interior, cut_storeys(interior))
    return report, *report.standards


def on_level(working, level):
    return sum(entry.area for entry in working.entries if entry.level == level)


def test_net_areas_and_room_figures():
    report, *_ = measured(paper_house())
    assert [level.area for level in report.levels] == [about(6.9 * 6 - 0.29 + 18), about(60 - 3 - 4)]
    attic = report.rooms[-1]
    assert (attic.width, attic.depth, *attic.headroom) == pytest.approx((10, 6, 0.5, 3.5))


def test_a_room_is_as_high_as_the_roof_over_its_void_but_not_over_its_stair():
    house = paper_house()
    assert measured(house)[0].rooms[0].headroom == pytest.approx((2.5, 2.6 + 3.5))
    stairwell_only = house.model_copy(update={"voids": house.voids[:1]})
    assert measured(stairwell_only)[0].rooms[0].headroom == pytest.approx((2.5, 2.5))


def test_ansi():
    _, ansi, _, _ = measured(paper_house())
    assert (on_level(ansi, "L0"), on_level(ansi, "L1")) == (about(ANSI_BELOW), about(ANSI_ATTIC))
    assert [(entry.text, entry.area) for entry in ansi.apart] == [("Garage", about(3.3 * 6.6))]


def test_ansi_inputs_are_assumed_until_supplied():
    assert [given.assumed for given in measured(paper_house())[1].inputs] == [True, True, True]
    supplied = SetGrade(level="L0", grade="below"), SetGrade(level="L1", grade="above"), SetWallThickness(thickness=0.4)
    _, ansi, _, _ = measured(paper_house(), *supplied)
    assert not any(given.assumed for given in ansi.inputs)
    assert ansi.total == about(10.8 * 3.952 - 4)
    assert {entry.text: entry.area for entry in ansi.apart}["Finished, below grade"] == about(7.4 * 6.8)


def test_ansi_leaves_out_a_room_with_under_half_at_seven_feet():
    # With the ridge at 2.5 m, 7 ft is reached over 1.1 m of the 2.9 m that reach 5 ft.
    lowered = moved_graph(paper_house(), lambda p: (p[0], p[1], min(p[2], UPPER + 2.5)))
    _, ansi, _, _ = measured(lowered)
    assert on_level(ansi, "L1") == about(3)  # only the stair


def test_woflv():
    _, _, woflv, _ = measured(paper_house())
    assert on_level(woflv, "L0") == about(6.9 * 6 - 0.25 - 3)  # the small pillar counts; the garage does not
    assert on_level(woflv, "L1") == about(53 - 2 * 0.5 * 10 - 2 * 1 * 10 / 2)
    assert measured(paper_house(), RetypeRoom(room="garage", type="office"))[2].total == about(woflv.total + 18)


def test_woflv_counts_a_stair_of_three_risers():
    house = paper_house()
    short = house.stairs[0].model_copy(update={"polygons": house.stairs[0].polygons[:2]})
    assert on_level(measured(house.model_copy(update={"stairs": [short]}))[2], "L0") == about(6.9 * 6 - 0.25)


def test_rics():
    *_, gia = measured(paper_house())
    assert (on_level(gia, "L0"), on_level(gia, "L1")) == (about(60), about(60 - 4))


@pytest.mark.parametrize("seed", range(6))
def test_areas_add_up_and_do_not_depend_on_the_heading(seed):
    cos, sin = math.cos(seed + 0.3), math.sin(seed + 0.3)
    turned = moved_graph(simulated(seed), lambda p: (cos * p[0] - sin * p[1] + 40, sin * p[0] + cos * p[1], p[2]))
    (report, *standards), (_, *turned_standards) = measured(simulated(seed)), measured(turned)
    for working, other in zip(standards, turned_standards, strict=True):
        assert sum(entry.area for entry in working.entries) == about(working.total)
        assert other.total == pytest.approx(working.total, rel=1e-3)
    assert standards[1].total <= report.net_area + 0.5 < standards[2].total


def test_a_niche_does_not_change_a_rooms_size_but_a_wing_does():
    niche = Polygon([(0, 0), (4, 0), (4, 3), (2, 3), (2, 3.2), (1, 3.2), (1, 3), (0, 3)])
    wing = Polygon([(0, 0), (4, 0), (4, 3), (2, 3), (2, 5), (0, 5)])
    assert room_size(affinity.rotate(niche, 20)) == (about(4), about(3), True)
    assert room_size(wing) == (about(4), about(5), False)
