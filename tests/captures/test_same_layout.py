"""One capture gives one layout, whatever format, axes and units it is exported in."""

from functools import partial

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from houselayout.geometry.transforms import affine, transform_points
from tests.support import clouds, recordings
from tests.support.scans import (
    assert_upright_in_metres,
    codes,
    layout_of,
    room,
    room_cloud,
    room_mesh,
    room_recording,
)

SAME_AREA = 0.01


def assert_is_the_room(graph, capture_from_truth):
    assert len(graph.levels) == 1
    assert [r.floor_area for r in graph.rooms] == pytest.approx([room().truth.rooms[0].floor_area], rel=SAME_AREA / 2)
    layout_from_truth = np.array(graph.layout_from_capture) @ capture_from_truth
    assert_upright_in_metres(layout_from_truth)
    corners = transform_points(
        layout_from_truth, np.array([[x, y, 0] for x, y in room().truth.rooms[0].footprint.outer])
    )
    found = np.array(graph.rooms[0].footprint.outer)
    assert np.linalg.norm(corners[:, None, :2] - found, axis=2).min(axis=1).max() < 0.05


@pytest.mark.parametrize(
    "write",
    [
        recordings.nerfstudio,
        recordings.stray,
        recordings.r3d,
        recordings.record3d_exr,
        recordings.polycam,
        recordings.scanner_app,
    ],
)
def test_rgbd_from_every_app(write, tmp_path):
    graph = layout_of(write(room_recording(), tmp_path))
    assert_is_the_room(graph, room_recording().capture_from_truth)
    assert not codes(graph.warnings) & {"pose_convention", "pose_units", "depth_units", "files_skipped"}


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("scan.ply", clouds.ply),
        ("scan.pcd", partial(clouds.pcd, encoding="binary_compressed")),
        ("scan.xyz", clouds.xyz),
        ("scan.las", clouds.las),
        ("scan.laz", clouds.las),
        ("scan.e57", lambda points, path: clouds.e57([(points, None)], path)),
    ],
)
def test_cloud_in_every_format(name, write, tmp_path):
    assert_is_the_room(layout_of(write(room_cloud().points, tmp_path / name)), np.eye(4))


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("scan.ply", lambda points, faces, path: clouds.ply(points, path, faces=faces)),
        ("scan.obj", clouds.obj),
        ("scan.glb", clouds.glb),
    ],
)
def test_mesh_in_every_format(name, write, tmp_path):
    assert_is_the_room(layout_of(write(room_mesh().points, room_mesh().triangles, tmp_path / name)), np.eye(4))


@pytest.mark.parametrize(
    ("turn", "metres", "origin"),
    [
        pytest.param((-90, 0, 0), 1, (0, 0, 0), id="Y up"),
        pytest.param((17, -9, 40), 1, (5, 5, 5), id="tilted"),
        pytest.param((180, 0, 0), 1, (0, 0, 0), id="upside down"),
        pytest.param((0, 0, 30), 0.001, (0, 0, 0), id="millimetres"),
        pytest.param((-90, 20, 0), 0.01, (0, 0, 0), id="centimetres"),
        pytest.param((0, 0, 70), 0.3048, (0, 0, 0), id="feet"),
        pytest.param((0, 0, 12), 1, (691_234.5, 5_334_567.8, 520), id="georeferenced"),
    ],
)
def test_cloud_in_any_frame_and_unit(turn, metres, origin, tmp_path):
    moved = affine(Rotation.from_euler("xyz", turn, degrees=True).as_matrix() / metres, np.array(origin))
    graph = layout_of(clouds.ply(transform_points(moved, room_cloud().points.astype(float)), tmp_path / "scan.ply"))
    assert_is_the_room(graph, moved)
    assert ("units_inferred" in codes(graph.warnings)) == (metres != 1)
    assert ("up_inferred" in codes(graph.warnings)) == (turn[0] == 180)


def test_depth_in_metres_where_millimetres_are_stated(tmp_path):
    folder = recordings.nerfstudio(room_recording(), tmp_path, depth=lambda depth: depth, depth_unit_scale_factor=0.001)
    graph = layout_of(folder)
    assert_is_the_room(graph, room_recording().capture_from_truth)
    assert "depth_units" in codes(graph.warnings)
