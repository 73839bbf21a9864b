"""Planes for plain surfaces, outlines on walls, and the check for a bent or doubled model."""

import cv2
import numpy as np
import pytest

from houselayout.geometry.transforms import affine, rotation_from_vector
from houselayout.model.progress import silent
from houselayout.model.views import Camera, DepthView
from houselayout.reconstruction.coherence import check_coherence
from houselayout.reconstruction.fusion import fuse
from houselayout.reconstruction.rgbd.pixels import pixel_rays
from houselayout.reconstruction.sightings.elevations import Elevation
from houselayout.reconstruction.sightings.outlines import doors_in, windows_in
from houselayout.reconstruction.stereo.agreement import DepthMap
from houselayout.reconstruction.stereo.carving import carve
from houselayout.reconstruction.stereo.eyes import projection_of
from houselayout.reconstruction.stereo.plain import with_planes
from houselayout.simulation.rendering import pinhole
from houselayout_shared.contracts.errors import CaptureRejected


def plain_wall(*boxes):
    """A picture with dark boxes, each (left, top, right, bottom, depth), whose depth is known at their edges only."""
    picture, depth = np.full((240, 320, 3), 200, np.uint8), np.zeros((240, 320), np.float32)
    for *corners, distance in boxes:
        cv2.rectangle(picture, corners[:2], corners[2:], (60, 60, 60), -1)
        cv2.rectangle(depth, corners[:2], corners[2:], distance, 9)
    return with_planes(depth, picture, pixel_rays(pinhole(320, 240)), np.eye(3))


def test_a_plain_wall_takes_the_plane_of_its_edges_not_of_the_furniture():
    depth = plain_wall((10, 20, 60, 230, 3.0), (250, 30, 300, 90, 3.0), (120, 150, 310, 230, 2.0))
    assert depth[70:130, 90:200] == pytest.approx(3.0, abs=0.01)


def test_one_straight_edge_gives_no_plane():
    assert not plain_wall((-20, -20, 40, 260, 3.0))[:, 60:].any()


def elevation(*boxes):
    colours = np.full((150, 400, 3), 170, np.float32)
    for left, right, bottom, top, grey in boxes:
        colours[bottom:top, left:right] = grey
    everywhere = np.ones(colours.shape[:2], bool)
    return Elevation(None, cv2.GaussianBlur(colours, (3, 3), 0), everywhere, ~everywhere, everywhere)


def test_doors_and_windows_are_told_from_pictures_and_cupboards():
    door, window = (20, 65, 0, 102), (300, 360, 45, 110)
    wall = elevation((*door, 140), (*window, 255), (100, 140, 35, 100, 40), (180, 230, 0, 45, 90))
    assert np.array(doors_in(wall)) == pytest.approx(np.array([door]), abs=1)
    assert np.array(list(windows_in(wall))) == pytest.approx(np.array([window]), abs=2)


def checked(film, fault):
    """With true depth, and every other view's pose moved by the fault."""
    lens, rows = pinhole(160, 120), range(0, len(film), 2)
    depths = [film.renderer.depth(film.poses[row], lens).astype(np.float32) for row in rows]
    about = affine(np.eye(3), film.poses[:, :3, 3].mean(0))
    moved = about @ fault @ np.linalg.inv(about)
    cameras = [Camera(f"{row:03d}.jpg", lens, (moved if row % 4 else np.eye(4)) @ film.poses[row]) for row in rows]
    samples = fuse([DepthView(camera, depth.copy) for camera, depth in zip(cameras, depths, strict=True)], silent)
    maps = [DepthMap(depth, projection_of(camera)) for camera, depth in zip(cameras, depths, strict=True)]
    return check_coherence(carve(samples, maps, 1.0), cameras, np.array([0, 0, 1.0]))


def test_a_sound_model_passes(film):
    assert checked(film, np.eye(4)) == []


@pytest.mark.parametrize(
    "fault",
    [affine(np.eye(3), np.array([0.6, 0.5, 0])), affine(rotation_from_vector(np.array([0.17, 0, 0])), np.zeros(3))],
    ids=["doubled", "bent"],
)
def test_a_doubled_or_bent_model_is_rejected_with_its_pictures(film, fault):
    with pytest.raises(CaptureRejected, match=r"\d{3}\.jpg") as raised:
        checked(film, fault)
    assert raised.value.code == "poses_inconsistent"
