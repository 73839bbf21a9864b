import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.spatial import cKDTree

from houselayout.geometry.transforms import scaled_poses
from houselayout.model.progress import silent
from houselayout.model.scan import Sightlines
from houselayout.model.views import Camera
from houselayout.reconstruction.learned.weights import ModelUnavailable
from houselayout.reconstruction.samples import Samples
from houselayout.reconstruction.splats import folders, losses, poisson, refining
from houselayout.reconstruction.splats.parts import split
from houselayout.reconstruction.splats.process import train_in_process
from houselayout.reconstruction.stereo.agreement import DepthMap
from houselayout.simulation.rendering import pinhole
from tests.learned.corner import corner_views, dense_gsplat

TERMS = ("colour", "depth", "normal", "smoothness", "flatness")


def trainer_of(folder, steps):
    from houselayout.reconstruction.splats.training import make_trainer

    return make_trainer(folder, steps, 5000, "cpu")


def measured(trainer, truths):
    """Each term's mean over the views, and the mean error of the rendered depth."""
    model, data = trainer.pipeline.eval().model, trainer.pipeline.datamanager
    with torch.no_grad():
        outputs = [model.get_outputs(data.train_dataset.cameras[k : k + 1]) for k in range(len(truths))]
        terms = [model.get_loss_dict(each, batch) for each, batch in zip(outputs, data.cached_train, strict=True)]
    error = np.abs(np.array([each["depth"][..., 0].numpy() for each in outputs]) - truths).mean()
    return {name: np.mean([float(each[name]) for each in terms]) for name in TERMS}, error


@pytest.fixture
def corner(tmp_path, monkeypatch):
    dense_gsplat(monkeypatch)
    shots, truths = corner_views()
    folders.write_part(tmp_path, shots, truths, 350)
    return tmp_path, np.array(truths)


def spoil(model):
    """Moves the splats off their surface, and turns and thickens them."""
    with torch.no_grad():
        model.means += 0.04 * torch.randn_like(model.means) + 0.05
        model.quats += 0.25 * torch.randn_like(model.quats)
        model.scales[:, 2] += 1


def test_the_real_trainer_lowers_each_loss_and_moves_depth_toward_the_truth(corner):
    from houselayout.reconstruction.splats.training import render_views

    folder, truths = corner
    trainer = trainer_of(folder, 45)
    assert measured(trainer, truths)[1] < 0.08  # it starts on the surface, and in metres
    spoil(trainer.pipeline.model.gauss_params)
    before, error_before = measured(trainer, truths)
    trainer.train()
    after, error_after = measured(trainer, truths)
    assert all(after[name] < before[name] for name in TERMS), (before, after)
    assert error_after < 0.95 * error_before

    render_views(trainer)
    rendered = folders.read_rendering(folder, 0)
    solid = rendered[..., 0] > 0
    assert solid.mean() > 0.5
    assert np.median(np.abs(rendered[..., 0] - truths[0])[solid]) < 0.15
    normals = trainer.pipeline.model.get_outputs_for_camera(trainer.pipeline.datamanager.train_cameras[:1])["normals"]
    assert (normals.numpy()[solid, 2] < 0).mean() > 0.9


def test_splats_are_added_up_to_the_limit_only(corner):
    trainer = trainer_of(corner[0], 12)
    model = trainer.pipeline.model
    model.strategy = replace(model.strategy, refine_start_iter=0, refine_every=2, grow_grad2d=0)
    model.config.max_splats = 600
    trainer.train()
    assert 600 <= model.num_points <= 1200


def test_nerfstudio_finds_the_method():
    from nerfstudio.plugins.registry import discover_methods

    assert not discover_methods()[0]["houselayout-splats"].pipeline.datamanager.dataparser.auto_scale_poses


def test_normals_of_depth_face_the_camera_and_skip_holes():
    shots, truths = corner_views(pinhole(96, 72))
    lens, depth = shots[0].camera.intrinsics, torch.tensor(truths[0])[..., None]
    depth[30:40, 30:40] = 0
    matrix = torch.tensor([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]])
    normals = losses.normals_of_depth(depth, matrix).numpy()
    world = normals[normals.any(axis=2)] @ shots[0].camera.pose[:3, :3].T
    assert len(world) > 0.5 * depth.numel()
    assert not normals[30:40, 26:44].any()
    assert np.quantile(world.max(axis=1), 0.1) > 0.99


def test_parts_hold_every_point_once():
    points = np.random.default_rng(0).random((1000, 3)) * (40, 10, 3)
    parts = split(points, lambda part: len(part) <= 300)
    assert sorted(np.concatenate(parts)) == list(range(1000))
    assert [(len(rows), np.ptp(points[rows, 0]) < 12) for rows in parts] == [(250, True)] * 4


def test_the_poisson_surface_joins_its_tiles_and_leaves_doorways_open(monkeypatch):
    monkeypatch.setattr(poisson, "MAX_TILE_M", 1.3)
    x, z = np.mgrid[0:2:0.025, 0:1.2:0.025].reshape(2, -1)
    points = np.c_[x, np.random.default_rng(0).normal(0, 0.004, len(x)), z][(x < 0.3) | (x > 0.8) | (z > 0.9)]
    vertices, triangles = poisson.poisson_surface(points, np.tile([0.0, 1, 0], (len(points), 1)))
    corners = vertices[triangles]
    centres, facing = corners.mean(axis=1), np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    assert np.abs(centres[:, 1]).mean() < 0.005
    assert (facing[:, 1] > 0).mean() > 0.97
    assert cKDTree(centres).query(points)[0].max() < 0.06
    assert not ((abs(centres[:, 0] - 0.55) < 0.18) & (centres[:, 2] < 0.8)).any()


class Renderer:
    """Stands in for training: it renders the depth that it was given, times a factor."""

    def __init__(self, factor=1.0, fits=np.inf):
        self.factor, self.fits, self.sizes = factor, fits, []

    def __call__(self, folder, max_splats):
        self.sizes.append(max_splats)
        if max_splats > self.fits:
            raise ModelUnavailable("it stopped with torch.OutOfMemoryError: CUDA out of memory.")
        for frame in json.loads((folder / "transforms.json").read_text())["frames"]:
            depth = np.load(folder / frame["depth_file_path"])[..., None] / 1000
            np.save(folders.rendering_file(folder / frame["file_path"]), depth * self.factor)


def refined(train):
    """Of the corner, in units of half a metre: each pixel's depth over what it was."""
    shots, truths = corner_views(pinhole(128, 96))
    shots = [replace(s, camera=Camera("", s.camera.intrinsics, scaled_poses(s.camera.pose, 2))) for s in shots]
    maps = [DepthMap(2 * truth, np.eye(4)) for truth in truths]
    found = refining.rendered_depths(train, shots, maps, maps, 0.5, silent)
    return np.array([after.depth / before.depth for after, before in zip(found, maps, strict=True)])


def test_refining_trains_in_parts_retries_smaller_and_keeps_the_unit(monkeypatch):
    monkeypatch.setattr(refining, "VIEWS_PER_PART", 2)
    monkeypatch.setattr(refining, "gpu_memory_gib", lambda: 24)
    train = Renderer(factor=1.02, fits=2_000_000)
    np.testing.assert_allclose(refined(train), 1.02, rtol=1e-5)
    assert train.sizes == [3_000_000, 1_500_000, 1_500_000]


def test_where_the_splats_are_wrong_the_depth_stays():
    factor = np.full((96, 128, 1), 1.01)
    factor[:, :20] = 1.2
    ratios = refined(Renderer(factor))
    assert (ratios[..., :20] == 1).all()
    np.testing.assert_allclose(ratios[..., 30:], 1.01, rtol=1e-5)


def test_the_poisson_surface_flattens_samples_and_their_sightlines_follow():
    a, b = np.mgrid[0.1:1.3:0.03, 0.1:1.3:0.03].reshape(2, -1)
    points = 2 * np.c_[a, b, np.random.default_rng(0).normal(0, 0.01, len(a))]  # in units of half a metre
    samples = Samples(points, np.tile([0.0, 0, 1], (len(a), 1)), True, 0.06, 0.02, Sightlines(points + 1, points))
    moved = refining.on_poisson_surface(samples, 0.5)
    assert moved.points[:, 2].std() < 0.7 * points[:, 2].std()
    assert np.array_equal(moved.points[:, :2], points[:, :2])
    assert np.array_equal(moved.sightlines.ends, moved.points)  # carving keeps only those that end on a point


def test_splats_that_disagree_with_stereo_are_not_kept():
    with pytest.raises(ModelUnavailable, match="disagree"):
        refined(Renderer(factor=1.08))


def test_a_crash_in_training_is_reported_with_its_cause(tmp_path, monkeypatch):
    script = "raise RuntimeError('CUDA error: an illegal memory access')"
    run = subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda _, **rest: run([sys.executable, "-c", script], **rest))
    with pytest.raises(ModelUnavailable, match="illegal memory access"):
        train_in_process(tmp_path, 1000)
