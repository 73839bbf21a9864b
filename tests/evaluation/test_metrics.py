"""Each metric on figures that can be worked out on paper."""

import numpy as np
import pytest
import shapely

from houselayout.evaluation.areas import area_errors
from houselayout.evaluation.depth import depth_errors
from houselayout.evaluation.entities import Layout, Prediction, Views, cornered, floor_and_ceiling, polygons, upright
from houselayout.evaluation.joining import joined
from houselayout.evaluation.matching import corner_distances, f1_scores, hausdorff_distances
from houselayout.evaluation.scores import mean_scores, score
from houselayout.evaluation.truths import Truth
from houselayout.geometry.spans import Span


def wall(start, end, y=0.0, height=2.0):
    return polygons([upright(Span((start, y), (end, y)), 0, height)])[0]


def floor(left, right, z=0.0):
    return floor_and_ceiling(shapely.box(left, 0, right, 4), z, z + 2.5).floors[0]


def test_hausdorff_is_from_vertices_to_surfaces_both_ways():
    distances = hausdorff_distances([wall(0, 4)], [wall(0, 4, y=0.3), wall(1, 4), wall(0, 7, y=4)])
    assert distances == pytest.approx(np.array([[0.3, 1, 5]]), abs=1e-5)


def test_distances_hold_far_from_the_origin():
    assert hausdorff_distances([wall(5e6, 5e6 + 4)], [wall(5e6 + 0.03, 5e6 + 4)]) == pytest.approx(0.03, abs=1e-4)


def test_corners_are_paired_in_any_order():
    door = upright(Span((0, 0), (1, 0)), 0, 2.0)
    taller = upright(Span((0, 0), (1, 0)), 0, 2.25)[[2, 0, 3, 1]]
    arched = np.insert(door, 3, (0.5, 0, 2.4), axis=0)
    distances = corner_distances([cornered(door)], [cornered(taller), cornered(arched)])
    assert distances == pytest.approx(np.array([[0.25, 0.4]]), abs=1e-5)


def test_a_hit_is_strictly_below_the_threshold():
    scores = f1_scores([wall(0, 4)], [wall(0, 4, y=0.5), wall(9, 12)], hausdorff_distances)
    assert scores == pytest.approx([0, 0, 0, 0, 0, 2 / 3, 2 / 3, 2 / 3])


def test_there_is_one_assignment_for_all_thresholds():
    """Pairing the two that are 0.05 apart would cost more in all, so nothing is a hit at 0.1."""
    scores = f1_scores([wall(0, 1)] * 2, [wall(0, 1)] * 2, lambda *_: np.array([[0.05, 0.45], [0.45, 5.0]]))
    assert scores.tolist() == [0, 0, 0, 0, 1, 1, 1, 1]


def test_empty_sides():
    assert f1_scores([], [], corner_distances).min() == 1
    assert f1_scores([wall(0, 1)], [], corner_distances).max() == 0
    assert f1_scores([], [wall(0, 1)], corner_distances).max() == 0


def test_small_structures_do_not_count_and_joining_is_optional():
    truth = Truth(Layout([wall(0, 6), wall(0, 0.3, y=3)]), None)
    halves = Prediction(Layout([wall(0, 3), wall(3, 6, y=0.01)]))
    assert score(truth, Prediction(Layout([wall(0, 6)])))["structures_average_f1"] == 1
    assert score(truth, halves)["structures_f1@0.5"] == 0
    assert score(truth, halves, join=True)["structures_f1@0.5"] == 1
    assert score(truth, halves)["vertices"] == 8


def test_the_two_faces_of_a_wall_are_not_joined():
    assert len(joined([wall(0, 3), wall(0, 3, y=0.08), wall(4, 6)])) == 3


def test_depth_is_z_and_a_missing_prediction_fails():
    facing_y = np.array([[[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 5], [0, 0, 0, 1.0]]])
    views = Views(facing_y, np.array([[[-1, -0.5], [1, 0.5]]]))
    errors = depth_errors([wall(-9, 9, y=3, height=10)], [wall(0, 9, y=3.07, height=10)], views)
    assert np.isinf(errors).mean() == 0.5
    assert errors[np.isfinite(errors)] == pytest.approx(0.07, abs=1e-5)
    assert len(depth_errors([wall(-99, 99, y=21, height=99)], [], views)) == 0


def test_area_errors_are_for_whole_spaces_in_the_methods_metres():
    truth, found = [floor(0, 5), floor(0, 5, z=3)], [floor(0, 2), floor(2, 5.1)]
    assert sorted(area_errors(truth, found, scale=1)) == pytest.approx([0.02, 1])
    assert area_errors(truth[:1], truth[:1], scale=1.1) == pytest.approx([0.21])


def test_means_skip_buildings_without_the_metric():
    assert mean_scores([{"a": 1, "b": 4}, {"a": 0}]) == {"a": 0.5, "b": 4}
