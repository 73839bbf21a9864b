import numpy as np
import pytest
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from houselayout.geometry.neighbours import nearest_neighbours
from houselayout.geometry.transforms import frame_about, rotation_from_quaternion, rotation_from_vector, unit
from houselayout.geometry.voxels import spread, thin


@pytest.mark.parametrize(("count", "radius"), [(3000, 0.3), (70_000, 0.06), (1, 1.0)])
def test_neighbours_are_those_of_a_tree(count, radius):
    points = np.random.default_rng(0).uniform(-1, 1, (count, 3)).astype(np.float32)
    expected = cKDTree(points).query(points, 9, distance_upper_bound=radius)[1][:, 1:]
    expected[expected == count] = -1
    assert (np.sort(nearest_neighbours(points, 8, radius)) == np.sort(expected)).all(axis=1).mean() > 0.9999


@pytest.mark.parametrize("height", [0.0, 0.008, 0.015])
def test_thinning_keeps_its_spacing_and_does_not_move_a_plane(height):
    rng = np.random.default_rng(0)
    points = np.c_[rng.uniform(0, 2, (200_000, 2)), rng.normal(height, 0.004, 200_000)]
    kept = points[thin(points, 0.03)]
    assert kept[:, 2].mean() == pytest.approx(height, abs=0.0005)
    assert np.sqrt(4 / len(kept)) == pytest.approx(0.03, rel=0.25)


def test_a_spread_is_distinct_and_in_order():
    chosen = spread(1000, 700)
    assert (len(chosen), (np.diff(chosen) > 0).all(), chosen[-1] < 1000) == (700, True, True)


def test_rotations_agree_with_scipy():
    rotations = Rotation.random(20, rng=0)
    np.testing.assert_allclose(rotation_from_quaternion(rotations.as_quat()), rotations.as_matrix(), atol=1e-12)
    np.testing.assert_allclose(rotation_from_vector(rotations.as_rotvec()), rotations.as_matrix(), atol=1e-12)
    for axis in [*np.eye(3), *-np.eye(3), *unit(rotations.as_rotvec())]:
        np.testing.assert_allclose(frame_about(axis) @ axis, [0, 0, 1], atol=1e-12)
        assert np.linalg.det(frame_about(axis)) == pytest.approx(1)
