"""Scans from clouds and meshes."""

import numpy as np
import pytest
import trimesh
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from houselayout.geometry.transforms import affine, transform_points
from houselayout.model.capture import Capture, Geometry
from houselayout.reconstruction.clouds import sample_cloud
from houselayout.reconstruction.tiles import tile_mesh
from houselayout.simulation.building import build
from houselayout.simulation.design import Design
from houselayout.simulation.faults import Faults
from houselayout.simulation.scanning import scan_cloud
from houselayout_shared.contracts.errors import CaptureRejected
from tests.support import clouds
from tests.support.scans import assert_upright_in_metres, codes, read, room, room_cloud, room_mesh, scan_of

BOX = np.array([5.0, 4.0, 2.5])


def scan_from(points, triangles=None, viewpoints=None, seen_from=None, **options):
    return scan_of(
        Capture("ply", geometry=Geometry(np.asarray(points, float), triangles, viewpoints, seen_from)), **options
    )


def sheet(height, noise, count=20_000, seed=0):
    rng = np.random.default_rng(seed)
    return np.c_[rng.uniform(0, 2, (count, 2)), rng.normal(height, noise, count)].astype(np.float32)


def box_points(count=120_000):
    return trimesh.sample.sample_surface(trimesh.creation.box(BOX), count, seed=0)[0]


def ceiling_of(building):
    return max(surface.outer[0][2] for surface in building.truth.surfaces if surface.kind == "ceiling")


@pytest.mark.parametrize(("seed", "design"), [(41, "two-rooms"), (42, Design(1, furnished=False)), (43, Design(2))])
def test_any_turn_and_unit_is_undone(seed, design):
    points = scan_cloud(build(seed, design), Faults(moved=False), spacing=0.07).points
    for turn, metres in zip(Rotation.random(2, rng=seed).as_matrix(), (0.0254, 1.0), strict=True):
        moved = affine(turn / metres, np.array([70.0, -20, 5]))
        scan = scan_from(transform_points(moved, points.astype(float)))
        layout_from_truth = scan.layout_from_capture @ moved
        assert_upright_in_metres(layout_from_truth, degrees=0.02)
        assert np.abs(layout_from_truth[0, :2]).min() < np.radians(0.05)
        assert abs(layout_from_truth[2, 3]) < 0.5


def test_the_recorded_transform_is_exact():
    points = room_cloud().points.astype(float) * 1000 + [4e8, 5e9, 0]
    scan = scan_from(points)
    assert cKDTree(transform_points(scan.layout_from_capture, points)).query(scan.points)[0].max() < 1e-5
    assert scan.noise == pytest.approx(0.004, rel=0.4)
    assert (scan.oriented, scan.sightlines) == (False, None)


def test_the_faces_of_a_door_leaf_stay_apart():
    samples = sample_cloud(np.vstack([sheet(0, 0.003), sheet(0.04, 0.003, seed=1), sheet(1, 0.003), sheet(2, 0.003)]))
    leaf = samples.points[:, 2] < 0.5
    assert (np.abs(samples.points[leaf, 2] - 0.02) < 0.008).mean() < 0.001
    assert np.percentile(np.abs(samples.normals[leaf, 2]), 15) > np.cos(np.radians(12))


def test_a_noisy_cloud_is_pressed_into_one_layer():
    samples = sample_cloud(sheet(0.5, 0.015, 100_000))
    assert samples.points[:, 2].mean() == pytest.approx(0.5, abs=0.002)
    assert samples.points[:, 2].std() < 0.008
    assert np.percentile(np.abs(samples.normals[:, 2]), 10) > np.cos(np.radians(12))


def test_strays_and_rays_with_no_return_are_dropped():
    strays = np.random.default_rng(0).uniform(-3000, 3000, (300, 3))
    scan = scan_from(np.vstack([room_cloud().points + 9000, strays + 9000, np.zeros((40_000, 3))]))
    assert np.abs(scan.points).max() < 30


def test_stations_give_sides_and_sightlines():
    points = box_points()
    scan = scan_from(points, None, np.array([[1.0, 0, 0], [-1, 0, 0]]), (points[:, 0] < 0).astype(int), up="z")
    assert scan.oriented
    assert (np.einsum("ij,ij->i", scan.normals, scan.points.mean(axis=0) - scan.points) > 0).mean() > 0.99
    assert np.unique(scan.sightlines.origins[:, 2].round(2)) == pytest.approx([1.25])


def test_a_station_that_cannot_have_seen_its_points_is_ignored():
    points = box_points()
    assert not scan_from(points, None, np.array([[6.0, 0, 0]]), np.zeros(len(points), int), up="z").oriented


@pytest.mark.parametrize("flipped", [0.0, 1.0, 0.5])
def test_winding_is_trusted_reversed_or_ignored(flipped):
    triangles = room_mesh().triangles.copy()
    chosen = np.random.default_rng(0).random(len(triangles)) < flipped
    triangles[chosen] = triangles[chosen, ::-1]
    scan = scan_from(room_mesh().points, triangles)
    assert scan.oriented == (flipped != 0.5)
    floor = (np.abs(scan.points[:, 2] - scan.layout_from_capture[2, 3]) < 0.02) & (np.abs(scan.normals[:, 2]) > 0.9)
    assert (scan.normals[floor, 2] > 0).mean() == pytest.approx(1 if scan.oriented else 0.5, abs=0.15)


def test_twelve_triangles_are_sampled_evenly():
    box = trimesh.creation.box(BOX)
    scan = scan_from(box.vertices, box.faces, up="z")
    assert len(scan.points) * scan.spacing**2 == pytest.approx(box.area, rel=0.15)
    gaps = cKDTree(scan.points).query(transform_points(scan.layout_from_capture, box_points(20_000)))[0]
    assert gaps.max() < 2 * scan.spacing


def test_a_detailed_object_does_not_outweigh_plain_walls():
    box, vase = trimesh.creation.box(BOX), trimesh.creation.icosphere(4, 0.05)
    both = box + vase
    assert np.ptp(scan_from(both.vertices, both.faces, up="z").points, axis=0) == pytest.approx(BOX, abs=0.01)


def test_stated_up_and_units_are_believed():
    scan = scan_from(room_cloud().points, up="-z", units="m")
    assert scan.layout_from_capture[2, 2] == pytest.approx(-1)
    with pytest.raises(CaptureRejected, match="Read in millimetres"):
        scan_from(room_cloud().points, units="mm")


def test_a_stated_ceiling_scales_only_a_scan_that_has_no_true_scale():
    height = ceiling_of(room())
    true = scan_from(room_cloud().points * 100, ceiling_height=height + 0.05)
    assert (true.scale.source, np.linalg.norm(true.layout_from_capture[0, :3])) == ("sensor", pytest.approx(0.01))
    scaled = scan_from(room_cloud().points * 0.17, ceiling_height=height)
    assert (scaled.scale.source, codes(scaled.warnings)) == ("reference", {"rescaled"})
    assert np.linalg.norm(scaled.layout_from_capture[0, :3]) == pytest.approx(1 / 0.17, rel=0.005)


def test_a_tall_hall_in_metres_is_not_a_room_in_feet():
    """Its doors tell: 8.5 ft would be a usual ceiling."""
    points = trimesh.sample.sample_surface(trimesh.creation.box([20, 14, 8.5]), 300_000, seed=0)[0]
    partition = np.random.default_rng(0).uniform([0, -7, -4.25], [0, 7, 4.25], (30_000, 3))
    doorways = (partition[:, 2] < -4.25 + 2.05) & (partition[:, 1] % 4 < 1.6)
    assert_upright_in_metres(scan_from(np.vstack([points, partition[~doorways]])).layout_from_capture)


def test_a_glb_that_shows_nothing_else_is_y_up(tmp_path):
    """As any other format, this corridor would have Z up."""
    box = trimesh.creation.box([6, 2.6, 2.6])
    scan = scan_of(read(clouds.glb(box.vertices, box.faces, tmp_path / "hall.glb")))
    assert scan.layout_from_capture[2, :3] == pytest.approx([0, 1, 0], abs=1e-3)


def test_a_glb_that_breaks_its_standard_is_still_set_right(tmp_path):
    scan = scan_of(read(clouds.glb(room_mesh().points * 100, room_mesh().triangles, tmp_path / "room.glb")))
    assert_upright_in_metres(scan.layout_from_capture * 100)


def test_tiles_cover_the_surface_and_face_its_way():
    box = trimesh.creation.box(BOX)
    scan = scan_from(box.vertices, box.faces, up="z")
    vertices, triangles, sources = tile_mesh(scan.points, scan.normals, scan.spacing)
    mesh = trimesh.Trimesh(vertices, triangles, process=False)
    assert mesh.area == pytest.approx(box.area, rel=0.06)
    assert np.einsum("ij,ij->i", mesh.face_normals, scan.normals[sources[triangles[:, 0]]]).min() > 0.99
    assert len(vertices) < 0.6 * len(triangles)
