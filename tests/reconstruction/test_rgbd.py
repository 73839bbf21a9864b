"""Scans from posed depth."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from houselayout.geometry.transforms import SWAP_GL_AND_CV, affine, scaled_poses, transform_points
from houselayout.model.capture import Capture, Frame, Intrinsics
from houselayout.model.progress import silent
from houselayout.model.views import Camera, DepthView
from houselayout.reconstruction.fusion import fuse
from houselayout.reconstruction.rgbd.keyframes import check_depth
from houselayout.simulation.building import build
from houselayout.simulation.design import Design
from houselayout.simulation.faults import Faults
from houselayout.simulation.filming import Film, Shoot
from houselayout.simulation.rendering import pinhole
from houselayout_shared.contracts.errors import CaptureRejected
from houselayout_shared.contracts.options import Options
from tests.support.scans import assert_upright_in_metres, codes, room, room_recording, scan_of

LENS = Intrinsics(160, 120, 120, 120, 80, 60)


def capture_of(poses=lambda poses: poses, depth=lambda depth: depth, lens=None):
    recording = room_recording()
    lens = lens or recording.lens
    frames = (
        Frame(f"{i}.jpg", (lens.width, lens.height), None, lambda map_=map_: depth(map_), lens, pose)
        for i, (map_, pose) in enumerate(zip(recording.depths, poses(recording.poses), strict=True))
    )
    return Capture("nerfstudio", tuple(frames))


def wall_errors(scan, building, truth_from_layout):
    """For each wall that was seen, the median and the spread of its points' distances."""
    points, normals = transform_points(truth_from_layout, scan.points), scan.normals @ truth_from_layout[:3, :3].T
    for surface in (surface for surface in building.truth.surfaces if surface.kind == "wall"):
        outer = np.array(surface.outer)
        normal = np.cross(outer, np.roll(outer, -1, axis=0)).sum(axis=0)
        normal /= np.linalg.norm(normal)
        near = ((points > outer.min(axis=0) - 0.2) & (points < outer.max(axis=0) + 0.2)).all(axis=1)
        distances = (points[near & (normals @ normal > 0.9)] - outer[0]) @ normal
        if len(distances) > 1000:
            yield np.median(distances), np.subtract(*np.percentile(distances, [75, 25]))


def facing_views(depth_of, count=12):
    """Cameras side by side, all looking along Z."""
    poses = [affine(np.eye(3), np.array([0.05 * index, 0, 0])) for index in range(count)]
    return [
        DepthView(Camera("", LENS, pose), lambda i=i: depth_of(i).astype(np.float32)) for i, pose in enumerate(poses)
    ]


def test_walls_are_thin_and_within_millimetres():
    scan = scan_of(capture_of())
    layout_from_truth = scan.layout_from_capture @ room_recording().capture_from_truth
    offsets, spreads = np.array(list(wall_errors(scan, room(), np.linalg.inv(layout_from_truth)))).T
    assert (len(offsets) >= 4, np.abs(offsets).max() < 0.005, np.median(spreads) < 0.008) == (True, True, True)
    assert (scan.oriented, scan.warnings, len(scan.cameras)) == (True, (), len(room_recording().poses))
    centres = np.array([camera.pose[:3, 3] for camera in scan.cameras])
    assert np.linalg.norm(scan.sightlines.origins[::100, None] - centres, axis=2).min(axis=1).max() < 1e-5


@pytest.mark.parametrize("noise", [0.006, 0.025])
def test_noise_is_averaged_and_smeared_edges_are_dropped(noise):
    def depth_of(index):
        edge = 80 - 120 * 0.05 * index / 2  # of a panel at 2 m, before a wall at 3 m
        depth = cv2.blur(np.where(np.arange(160) < edge, 2.0, 3.0) * np.ones((120, 1)), (3, 3))
        return depth * np.random.default_rng(index).normal(1, noise, depth.shape)

    samples = fuse(facing_views(depth_of), silent, relative_noise=noise)
    errors = samples.points[:, 2] - samples.points[:, 2].round()
    assert abs(errors.mean()) < noise / 2
    assert errors.std() < noise
    assert (np.abs(errors) > 0.15).mean() < 0.002
    assert np.median(samples.normals[:, 2]) < -0.98


def test_depth_full_of_pinholes_loses_no_surface():
    def count(missing):
        views = facing_views(lambda i: 2.0 * (np.random.default_rng(i).random((120, 160)) >= missing), 4)
        return len(fuse(views, silent).points)

    assert count(0.3) > 0.9 * count(0)


def test_lens_distortion_is_taken_out():
    lens = replace(LENS, distortion=(-0.15, 0.02, 0, 0, 0))
    pixels = np.stack(np.meshgrid(np.arange(160.0), np.arange(120.0)), axis=-1) + 0.5
    matrix = np.array([[120.0, 0, 80], [0, 120, 60], [0, 0, 1]])
    rays = cv2.undistortPoints(pixels.reshape(-1, 1, 2), matrix, np.array(lens.distortion)).reshape(120, 160, 2)
    depth = (2 / (1 - 0.5 * rays[..., 0])).astype(np.float32)  # the plane z = 2 + x / 2
    points = fuse([DepthView(Camera("", lens, np.eye(4)), lambda: depth)] * 2, silent).points
    assert np.percentile(np.abs(points[:, 2] - 2 - points[:, 0] / 2), 95) < 0.01


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda poses: poses @ SWAP_GL_AND_CV, "axes reversed"),
        (lambda poses: np.linalg.inv(poses @ SWAP_GL_AND_CV) @ SWAP_GL_AND_CV, "inverted"),
        (lambda poses: np.linalg.inv(poses) @ SWAP_GL_AND_CV, "inverted"),
    ],
)
def test_a_wrong_convention_is_named_and_undone(spoil, words):
    agreement = check_depth(capture_of(spoil), Options())
    assert words in agreement.notes[0].message
    np.testing.assert_allclose(agreement.corrected(spoil(room_recording().poses)), room_recording().poses, atol=1e-9)


@pytest.mark.parametrize(
    ("pose_metres", "depth_metres", "tolerance"),
    [(0.001, 1, 0), (0.3048, 1, 0), (1, 1000, 0), (1, 0.25, 0), (0.01, 10, 0), (1.7, 1, 0.01), (0.9, 1, 0.01)],
)
def test_units_of_poses_and_depth_are_found(pose_metres, depth_metres, tolerance):
    capture = capture_of(lambda poses: scaled_poses(poses, 1 / pose_metres), lambda depth: depth / depth_metres)
    agreement = check_depth(capture, Options())
    assert (agreement.pose_metres, agreement.depth_metres) == (pytest.approx(pose_metres, tolerance), depth_metres)


def test_poses_and_depth_both_in_feet():
    scan = scan_of(capture_of(lambda poses: scaled_poses(poses, 1 / 0.3048), lambda depth: depth / np.float32(0.3048)))
    assert_upright_in_metres(
        scan.layout_from_capture @ np.diag([1 / 0.3048] * 3 + [1]) @ room_recording().capture_from_truth
    )


def test_depth_that_belongs_to_other_frames_is_rejected():
    with pytest.raises(CaptureRejected, match="agree on only"):
        check_depth(capture_of(np.random.default_rng(0).permutation), Options())


def test_frames_lying_on_their_side_in_a_world_with_no_known_up():
    lens, world = room_recording().lens, affine(Rotation.random(rng=3).as_matrix(), np.array([4e5, 5e6, 100]))
    sideways = Intrinsics(lens.height, lens.width, lens.fy, lens.fx, lens.cy, lens.width - lens.cx)
    roll = affine(Rotation.from_euler("z", 90, degrees=True).as_matrix(), np.zeros(3))
    scan = scan_of(capture_of(lambda poses: world @ poses @ roll, np.rot90, sideways))
    assert_upright_in_metres(scan.layout_from_capture @ world @ room_recording().capture_from_truth)
    assert scan.warnings == ()


def test_one_damaged_depth_map_is_left_out_and_named():
    def damaged():
        raise CaptureRejected("unreadable", "depth/7.png cannot be read")

    frames = list(capture_of().frames)
    frames[7] = replace(frames[7], read_depth=damaged)
    assert "depth/7.png" in scan_of(Capture("nerfstudio", tuple(frames))).warnings[0].message


def test_a_long_recording_is_cut_to_keyframes():
    """As at 60 frames a second, most frames add nothing."""
    frames = [frame for frame in capture_of().frames for _ in range(30)]
    scan = scan_of(Capture("stray", tuple(replace(frame, time=index / 60) for index, frame in enumerate(frames))))
    assert 0.8 * len(frames) / 30 < len(scan.cameras) <= len(frames) / 30
    assert_upright_in_metres(scan.layout_from_capture @ room_recording().capture_from_truth)


def test_drift_of_one_percent_is_taken_out():
    building = build(5, Design(1))
    film = Film(building, Shoot(lens=pinhole(96, 72), pace=2.5), Faults(drift=0.01))
    scan = scan_of(film.capture(depth=True))
    true = film.poses[:, :3, 3]

    def worst(centres):
        turn, _ = Rotation.align_vectors(true - true.mean(axis=0), centres - centres.mean(axis=0))
        return np.linalg.norm(turn.apply(centres - centres.mean(axis=0)) + true.mean(axis=0) - true, axis=1).max()

    assert worst(film.reported_poses[:, :3, 3]) > 0.2
    assert worst(np.array([camera.pose[:3, 3] for camera in scan.cameras])) < 0.04
    assert "drift_removed" in codes(scan.warnings)
