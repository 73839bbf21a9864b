from dataclasses import replace

import cv2
import numpy as np
import pytest

from benchmarks.model_stand_ins import GarbageDepth, StandInDepth, StandInLabels
from houselayout.geometry.transforms import scaled_poses
from houselayout.model.progress import silent
from houselayout.model.views import Camera
from houselayout.model.votes import Category
from houselayout.reconstruction.learned import steps
from houselayout.reconstruction.learned.anchoring import anchor
from houselayout.reconstruction.learned.engines import Engines
from houselayout.reconstruction.poses.posed import Posed, Shot
from houselayout.reconstruction.scale.choice import Cues, choose_scale
from houselayout.reconstruction.scale.estimate import Estimate
from houselayout.reconstruction.stereo.agreement import DepthMap
from houselayout.reconstruction.stereo.eyes import projection_of
from houselayout.reconstruction.stereo.partners import Partners
from houselayout.simulation.trials import Trials, true_categories
from houselayout_shared.contracts.options import Options

METRES_PER_UNIT = 0.4


@pytest.fixture(scope="module")
def views(film):
    """Cameras, true depth, and stereo that has measured only the edges, as on plain walls."""
    cameras, truths, stereo = [], [], []
    for index, pose in enumerate(film.poses):
        cameras.append(Camera(f"{index:05d}.jpg", film.lens, scaled_poses(pose, 1 / METRES_PER_UNIT)))
        truths.append(film.renderer.depth(pose, film.lens) / METRES_PER_UNIT)
        edges = cv2.morphologyEx(film.renderer.labels(pose, film.lens), cv2.MORPH_GRADIENT, np.ones((3, 3))) > 0
        noise = 1 + 0.01 * np.random.default_rng(index).standard_normal(edges.shape, np.float32)
        stereo.append(DepthMap(truths[-1] * noise * edges, projection_of(cameras[-1])))
    return cameras, np.array(truths), stereo


def anchored(model, film, views):
    cameras, _, stereo = views
    guesses = [replace(view, depth=model(film.image(k), cameras[k])) for k, view in enumerate(stereo)]
    return anchor(guesses, stereo, [[(k + step) % len(stereo) for step in (-3, -1, 1, 3)] for k in range(len(stereo))])


def test_a_wandering_model_is_bent_onto_the_plain_walls_and_gives_the_scale(film, views):
    result, truths = anchored(StandInDepth(film), film, views), views[1]
    plain = (truths > 0) & (np.array([view.depth for view in views[2]]) == 0)
    errors = np.abs(np.array([view.depth for view in result.maps])[plain] / truths[plain] - 1)
    assert np.median(errors) < 0.01
    assert np.quantile(errors, 0.9) < 0.03
    assert result.metres_per_unit == pytest.approx(METRES_PER_UNIT, rel=0.05)


def test_a_picture_that_the_model_gets_wrong_is_dropped(film, views):
    good = StandInDepth(film)
    result = anchored(lambda p, c: 9 / good(p, c).clip(0.5) if c.name == "00009.jpg" else good(p, c), film, views)
    assert [k for k, view in enumerate(result.maps) if not view.depth.any()] == [9]


@pytest.mark.parametrize("kind", ["hills", "constant", "inverse", "empty"])
def test_a_wrong_model_is_not_used(film, views, kind):
    model = {
        "hills": GarbageDepth(),
        "constant": lambda picture, _: np.full(picture.shape[:2], 3, np.float32),
        "inverse": lambda *seen: 1 / StandInDepth(film)(*seen).clip(0.5),
        "empty": lambda picture, _: np.zeros(picture.shape[:2], np.float32),
    }[kind]
    assert anchored(model, film, views) is None


@pytest.mark.parametrize(
    ("by_model", "options", "source", "wanted"),
    [(1.1, {}, "model", 1.05), (2.0, {}, "assumed", 1.0), (1.1, {"camera_height": 1.35}, "reference", 0.9)],
)
def test_the_model_gives_a_believable_scale_when_the_caller_gives_none(by_model, options, source, wanted):
    cues = Cues(Estimate(1.0, 0.08, "usual"), 1.5, 2.6, None, None, model=Estimate(by_model, 0.08, "the depth model"))
    metres_per_unit, scale, _ = choose_scale(cues, Options(**options))
    assert (scale.source, metres_per_unit) == (source, pytest.approx(wanted, abs=0.01))


def test_the_doctors_trials_pass_sound_models(film):
    assert Trials(film).depth(StandInDepth(film)).passed
    assert Trials(film).labels(StandInLabels(film)).passed


def through_the_steps(engines, film, views):
    cameras, _, stereo = views
    shots = [Shot(frame, camera) for frame, camera in zip(film.capture().frames, cameras, strict=True)]
    shots = [shots[0], *shots]  # the first has no depth map, so rows and shots are numbered differently
    partners = [
        Partners(k + 1, [], [(k + step) % len(stereo) + 1 for step in (-2, -1, 1, 2)], 1.0) for k in range(len(stereo))
    ]
    posed, up = Posed(shots, None, None, cameras, [], "given"), np.array([0.0, 0, 1])
    learned = steps.with_models(engines, posed, partners, stereo, stereo, up, METRES_PER_UNIT, silent)
    return learned, np.array([view.depth for view in learned.depths])


def test_models_fill_plain_surfaces_but_not_glass_and_leave_stereo_as_it_was(film, views, monkeypatch):
    monkeypatch.setattr(steps, "fused", lambda *_: None)
    learned, depths = through_the_steps(Engines(StandInDepth(film), StandInLabels(film, wrong=0)), film, views)
    stereo = np.array([view.depth for view in views[2]])
    truth = np.array([true_categories(film, pose) for pose in film.poses])
    assert np.array_equal(depths[stereo > 0], stereo[stereo > 0])
    assert (depths[truth == Category.WALL] > 0).mean() > 0.7
    assert (depths[(truth == Category.OUTDOOR) & (stereo == 0)] > 0).mean() < 0.02
    assert len(learned.votes) == 5000 * len(film)


def test_engines_that_are_wrong_or_break_change_nothing(film, views, monkeypatch):
    def broken(*_):
        raise RuntimeError("it broke")

    monkeypatch.setattr(steps, "fused", lambda *_: "the fused samples")
    engines = Engines(GarbageDepth(), broken, broken)
    learned, depths = through_the_steps(engines, film, views)
    assert np.array_equal(depths, [view.depth for view in views[2]])
    assert (learned.samples, learned.scale, len(learned.votes)) == ("the fused samples", None, 0)
    assert engines.faults == {
        "labels": "it broke",
        "depth": "it disagrees with the stereo points",
        "splats": "it broke",
    }
