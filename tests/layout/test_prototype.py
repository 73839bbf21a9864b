"""Each of the paper's losses, alone, moves outlines the way that it should."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
import torch

from houselayout.geometry.planes import UP, Plane
from houselayout.model.parameters import Parameters
from houselayout.model.prototype import Polygon
from houselayout.prototype.fitting import fit_prototype
from houselayout.prototype.losses import Problem, Weights, descend, total_loss
from houselayout.prototype.network import Network
from houselayout.prototype.optimisation import WEIGHTS, pose_problem
from houselayout.skeleton.extraction import extract_skeleton
from tests.layout.sketches import box, scan, without

FLOOR, WALL = Plane(UP, 0.0), Plane(np.array([0.0, -1.0, 0.0]), -1.0)
NONE = np.zeros((0, 4))


def polygon(kind, plane, shape):
    return Polygon(kind, plane, shape, shape)


def along_edge(x):
    return np.array([(x, y, 0, 0) for y in np.linspace(0.1, 0.9, 12)])


def optimised(polygons, surface=NONE, crossings=NONE, **weights):
    network = Network.of(polygons)
    weights = Weights(**{"prox": 0, "empty": 0, "connect": 0, "simple": 0} | weights)
    vertices, losses = descend(pose_problem(network, surface, crossings), weights)
    assert losses[-1] < losses[0]
    return [p.shape for p in network.moved(vertices)]


def test_prox_covers_the_points_outside():
    (shape,) = optimised([polygon("floor", FLOOR, shapely.box(0, 0, 1, 1))], surface=along_edge(1.06), prox=1)
    assert shape.bounds[2] == pytest.approx(1.07, abs=0.02)


def test_empty_leaves_the_sightlines_outside():
    (shape,) = optimised([polygon("floor", FLOOR, shapely.box(0, 0, 1, 1))], crossings=along_edge(0.94), empty=1)
    assert shape.bounds[2] == pytest.approx(0.93, abs=0.02)


def test_connect_closes_a_gap_and_the_corners_become_shared():
    pair = [polygon("floor", FLOOR, shapely.box(0, 0, 1, 0.93)), polygon("wall", WALL, shapely.box(0, 0.07, 1, 2))]
    floor, wall = optimised(pair, connect=5)
    assert (floor.bounds[3], wall.bounds[1]) == pytest.approx((1, 0), abs=0.005)
    assert len(Network.of([polygon("floor", FLOOR, floor), polygon("wall", WALL, wall)]).vertices) == 6


def test_simple_flattens_a_dent():
    dented = shapely.Polygon([(0, 0), (1, 0), (1, 1), (0.6, 1), (0.5, 0.9), (0.4, 1), (0, 1)])
    (shape,) = optimised([polygon("floor", FLOOR, dented)], simple=2)
    assert shape.convex_hull.area - shape.area < 0.3 * (dented.convex_hull.area - dented.area)


def ragged_problem():
    rng = np.random.default_rng(0)
    floor, wall = (
        shapely.Polygon(shapely.get_coordinates(shape.segmentize(0.5))[:-1] + rng.normal(0, 0.02, (8, 2)))
        for shape in (shapely.box(0, 0, 1, 0.93), shapely.box(0, 0.07, 1, 1))
    )
    surface, crossings = np.pad(rng.uniform(-0.1, 1.1, (2, 300, 2)), [(0, 0), (0, 0), (0, 2)])
    return pose_problem(Network.of([polygon("floor", FLOOR, floor), polygon("wall", WALL, wall)]), surface, crossings)


@pytest.mark.parametrize("weights", np.eye(4).tolist())
def test_each_gradient_is_that_of_autograd(weights):
    problem = Problem(*map(torch.asarray, vars(ragged_problem()).values()))
    vertices = problem.vertices.clone().requires_grad_()
    loss, gradient = total_loss(torch, problem, Weights(*weights), vertices)
    assert gradient.abs().max() > 0.1
    torch.testing.assert_close(gradient, torch.autograd.grad(loss, vertices)[0])


def test_torch_and_numpy_descend_alike():
    for ours, theirs in zip(descend(ragged_problem(), WEIGHTS), descend(ragged_problem(), WEIGHTS, "cpu"), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-8)


def test_torch_descends_with_no_sightlines_near_any_edge():
    problem = ragged_problem()
    problem = replace(problem, air_points=problem.air_points[:0], air_edge=problem.air_edge[:0])
    np.testing.assert_allclose(descend(problem, WEIGHTS, "cpu")[0], descend(problem, WEIGHTS)[0], atol=1e-8)


def test_the_floor_runs_on_under_a_cupboard_and_the_wall_down_behind_it():
    room = without(box((0, 0, 0), (5, 4, 2.6), "in"), (1, -1, -1), (3, 0.8, 0.9))
    skeleton = extract_skeleton(scan(room, box((1, 0, 0), (3, 0.8, 0.9), "out", "xXYZ")))
    for close in (True, False):
        prototype = fit_prototype(skeleton, Parameters(close_holes=close))
        for kind, hidden in (("floor", np.array([2, 0.4, 0])), ("wall", np.array([2, 0, 0.4]))):
            (own,) = [p for p in prototype.of(kind) if abs(p.plane.distance(hidden)) < 0.01]
            assert shapely.contains_xy(own.shape, *own.plane.flatten(hidden)) == close
