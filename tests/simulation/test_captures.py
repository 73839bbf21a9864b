"""Captures agree with the truth that comes with them."""

import json

import av
import cv2
import laspy
import numpy as np
import pytest
import trimesh
from click.testing import CliRunner
from PIL import Image

from houselayout.cli.main import main
from houselayout.geometry.tracing import Tracer
from houselayout.geometry.transforms import SWAP_GL_AND_CV, transform_points
from houselayout.simulation.building import build
from houselayout.simulation.captures import write_building
from houselayout.simulation.design import CAPTURES, Design
from houselayout.simulation.faults import Faults
from houselayout.simulation.filming import Film, Shoot
from houselayout.simulation.rendering import Panorama, lay_sheet, pinhole
from houselayout.simulation.scanning import scan_cloud
from houselayout.simulation.scenery import Label
from houselayout_shared.contracts.scene_graph import SceneGraph

IN_PLACE = Faults(moved=False)


@pytest.fixture(scope="module")
def room():
    return build(0, "one-room")


@pytest.fixture(scope="module")
def folder(room, tmp_path_factory):
    folder = tmp_path_factory.mktemp("captures")
    write_building(room, folder, CAPTURES, shoot=Shoot(pinhole(96, 72), pace=4))
    return folder


def distances(building, folder, capture, points):
    placement = json.loads((folder / "truth.json").read_text())["captures"][capture]["capture_from_truth"]
    return Tracer(building.scenery.triangles).distances(transform_points(np.linalg.inv(placement), points))


def test_the_cloud_and_mesh_lie_on_the_building(room, folder):
    cloud, mesh = laspy.read(folder / "cloud.laz").xyz, trimesh.load_mesh(folder / "mesh.ply")
    assert len(cloud) > 60_000
    assert 0.001 < np.quantile(distances(room, folder, "cloud.laz", cloud[::10]), 0.99) < 0.012
    assert np.quantile(distances(room, folder, "mesh.ply", mesh.vertices), 0.99) < 0.016
    assert mesh.area > 70


def test_rgbd_unprojects_onto_the_building(room, folder):
    meta = json.loads((folder / "rgbd/transforms.json").read_text())
    for frame in meta["frames"][::3]:
        depth = np.asarray(Image.open(folder / "rgbd" / frame["depth_file_path"])) / 1000
        v, u = np.nonzero(depth)
        rays = np.column_stack(
            [(u + 0.5 - meta["cx"]) / meta["fl_x"], (v + 0.5 - meta["cy"]) / meta["fl_y"], np.ones(len(u))]
        )
        points = transform_points(frame["transform_matrix"] @ SWAP_GL_AND_CV, rays * depth[v, u, None])
        assert np.median(distances(room, folder, "rgbd", points[::20])) < 0.02


def test_the_truth_has_a_pose_for_each_frame_and_photo(room, folder):
    text = (folder / "truth.json").read_text()
    truth = json.loads(text)
    with av.open(folder / "video.mp4") as video:
        assert sum(1 for _ in video.decode()) == len(truth["poses"])
    for name in ("photos", "unordered", "panoramas"):
        assert {path.name for path in (folder / name).iterdir()} == set(truth["captures"][name]["centres"])
    assert {cv2.imread(path).shape[:2] for path in (folder / "unordered").iterdir()} == {(72, 96), (96, 72)}
    assert SceneGraph.model_validate_json(text) == room.truth


def test_features_match_between_frames_as_the_true_depth_says(room):
    film = Film(room)
    lens, sift = film.lens, cv2.SIFT_create(600)
    (first, described), (second, other) = (sift.detectAndCompute(film.image(i), None) for i in (20, 22))
    matches = [a for a, b in cv2.BFMatcher().knnMatch(described, other, 2) if a.distance < 0.7 * b.distance]
    here = np.array([first[match.queryIdx].pt for match in matches])
    there = np.array([second[match.trainIdx].pt for match in matches])
    depth = film.renderer.depth(film.poses[20], lens)[tuple(here.round().astype(int).T[::-1])]
    rays = np.column_stack([(here + 0.5 - (lens.cx, lens.cy)) / lens.fx, np.ones(len(here))])
    seen = transform_points(np.linalg.inv(film.poses[22]) @ film.poses[20], rays * depth[:, None])
    errors = np.linalg.norm(seen[:, :2] / seen[:, 2:] * lens.fx + (lens.cx, lens.cy) - 0.5 - there, axis=1)
    assert len(matches) > 100
    assert np.median(errors) < 0.5


def test_plain_walls_have_no_texture(room):
    def roughness(finish):
        film = Film(room, Shoot(pinhole(160, 120), finish=finish))
        walls = film.renderer.labels(film.poses[30], film.lens) == Label.WALL
        return np.median(np.abs(cv2.Laplacian(film.image(30)[..., 1], cv2.CV_32F))[walls])

    assert roughness("plain") <= 1
    assert roughness("textured") > 3


def test_a_panorama_sees_all_around(room):
    film = Film(room, Shoot(Panorama(128, 64)))
    labels = film.renderer.labels(film.poses[0], film.lens)
    assert np.isin(labels[0], (Label.CEILING, Label.LAMP)).all()
    assert (labels[-1] == Label.FLOOR).all()
    assert {Label.DOOR, Label.WINDOW, Label.WALL} <= set(labels.ravel())


def test_a_sheet_on_the_floor_is_read_at_its_size(room):
    dictionary = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
    page = np.pad(cv2.aruco.generateImageMarker(dictionary, 7, 300), 50, constant_values=255)
    sheet = lay_sheet(room, page, (0.28, 0.28))
    film = Film(room, Shoot(pinhole(640, 480), sheets=(sheet,)))
    local = np.einsum("nji,nj->ni", film.poses[:, :3, :3], sheet.centre - film.poses[:, :3, 3])
    index = np.argmax(local[:, 2] / np.linalg.norm(local, axis=1))
    corners, ids, _ = cv2.aruco.ArucoDetector(dictionary).detectMarkers(film.image(index))
    assert ids.ravel().tolist() == [7]
    rays = (
        np.column_stack([(corners[0][0] + 0.5 - (320, 240)) / film.lens.fx, np.ones(4)]) @ film.poses[index, :3, :3].T
    )
    on_floor = rays * film.poses[index, 2, 3] / rays[:, 2:]
    assert np.linalg.norm(on_floor - np.roll(on_floor, 1, axis=0), axis=1).mean() == pytest.approx(0.21, rel=0.07)


def test_a_mirror_makes_a_ghost_room():
    building = build(0, Design(rooms=1, features=frozenset(["mirrors"])))
    cloud = scan_cloud(building, IN_PLACE, spacing=0.08)
    adrift = Tracer(building.scenery.triangles).distances(cloud.points) > 0.3
    assert (adrift & (cloud.labels == Label.WALL)).sum() > 30


def test_holes_take_points_away(room):
    whole, holed = (scan_cloud(room, Faults(holes=holes), spacing=0.08) for holes in (0, 6))
    assert 0.8 < len(holed.points) / len(whole.points) < 0.98


def test_drift_is_a_share_of_the_distance_walked(room):
    film = Film(room, faults=Faults(noise=0, drift=0.01, moved=False))
    errors = np.linalg.norm((film.reported_poses - film.poses)[:, :3, 3], axis=1)
    walked = np.linalg.norm(np.diff(film.poses[:, :3, 3], axis=0), axis=1).sum()
    assert errors[[0, -1]] == pytest.approx([0, 0.01 * walked], abs=1e-9)


def test_the_command_builds_what_is_chosen(tmp_path):
    def simulate(*arguments):
        return CliRunner().invoke(main, ["simulate", "-o", str(tmp_path), *arguments])

    assert simulate("--seed", "4", "--feature", "split-level", "--feature", "beams").exit_code == 0
    truth = json.loads((tmp_path / "truth.json").read_text())
    assert truth["design"] == "2 levels, straight stair, beams, split-level"
    assert (tmp_path / "cloud.laz").exists()
    assert simulate("--levels", "1", "--feature", "gallery").exit_code == 2
    assert simulate("--preset", "one-room", "--levels", "2").exit_code == 2
