"""Runs each engine on a few pictures of a simulated room, and holds the result against the truth."""

import tempfile
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import cv2
import numpy as np
import torch

from houselayout.geometry.arrays import Floats, Ints
from houselayout.model.capture import Frame
from houselayout.model.views import Camera
from houselayout.model.votes import Category
from houselayout.reconstruction.learned.asking import ask
from houselayout.reconstruction.learned.classes import category_of
from houselayout.reconstruction.learned.engines import DepthModel, LabelModel, SplatTrainer
from houselayout.reconstruction.pictures import shrunk
from houselayout.reconstruction.poses.posed import Shot
from houselayout.reconstruction.splats.folders import read_rendering, write_part
from houselayout.reconstruction.stereo.eyes import eye_of
from houselayout.reconstruction.stereo.sweep import Sweep, estimate_depths
from houselayout.simulation.building import build
from houselayout.simulation.filming import Film
from houselayout.simulation.scenery import Label

UP = np.array([0.0, 0.0, 1.0])
PICTURES = 6
SOURCE_STEPS = (-3, -2, 2, 3)  # frames from the one whose depth is wanted
MAX_NEARNESS = 1.5  # 1/m
PRIOR_ERROR = 0.01  # of the depth that splats start from
MAX_SPLATS = 500_000
STRUCTURE = (Category.WALL, Category.FLOOR, Category.CEILING)

# What a working engine stays within. Simulated rooms are unlike the photos that models learn from, so theirs are wide.
MAX_STEREO_ERROR = 0.03
MAX_DEVICE_GAP = 0.005
MAX_MODEL_ERROR = 0.15
MAX_MODEL_SCALE_RATIO = 2.0
MIN_LABEL_ACCURACY = 0.5
MAX_SPLAT_ERROR = 0.02
MIN_SPLAT_COVER = 0.8


@dataclass(frozen=True)
class Outcome:
    passed: bool
    figures: str


def true_categories(film: Film, pose: Floats) -> Ints:
    table = np.array([category_of(label.name) for label in Label], np.uint8)
    return np.asarray(table[film.renderer.labels(pose, film.lens)])


class Trials:
    def __init__(self, film: Film | None = None) -> None:
        self.film = film or Film(build(0, "one-room"))
        self.frames: list[int] = np.linspace(3, len(self.film) - 4, PICTURES).astype(int).tolist()
        self.size = (self.film.lens.width, self.film.lens.height)

    def stereo(self, device: torch.device) -> Outcome:
        depths = self._swept(device)
        error = _median_error(depths, self._truths)
        if device.type == "cpu":
            return Outcome(error < MAX_STEREO_ERROR, f"depth is {error:.1%} off")
        gap = _median_error(depths, self._swept(torch.device("cpu")))
        return Outcome(
            error < MAX_STEREO_ERROR and gap < MAX_DEVICE_GAP, f"depth is {error:.1%} off, {gap:.2%} from the CPU's"
        )

    def depth(self, model: DepthModel) -> Outcome:
        depths = [ask(model, self._shot(index), UP, self.size) for index in self.frames]
        ratios = [
            np.median(depth[truth > 0] / truth[truth > 0]) for depth, truth in zip(depths, self._truths, strict=True)
        ]
        scale = max(float(np.median(ratios)), 1e-6)
        error = _median_error(
            [depth / max(ratio, 1e-6) for depth, ratio in zip(depths, ratios, strict=True)], self._truths
        )
        passed = error < MAX_MODEL_ERROR and max(scale, 1 / scale) < MAX_MODEL_SCALE_RATIO
        return Outcome(passed, f"shape is {error:.1%} off, and scale {scale - 1:+.0%}")

    def labels(self, model: LabelModel) -> Outcome:
        found = np.array([ask(model, self._shot(index), UP, self.size) for index in self.frames])
        truth = np.array([true_categories(self.film, self.film.poses[index]) for index in self.frames])
        shares = {each.name.lower(): float((found[truth == each] == each).mean()) for each in STRUCTURE}
        figures = ", ".join(f"{share:.0%} of {name}" for name, share in shares.items())
        return Outcome(min(shares["wall"], shares["floor"]) > MIN_LABEL_ACCURACY, f"right on {figures}")

    def splats(self, train: SplatTrainer) -> Outcome:
        rng = np.random.default_rng(0)
        priors = [truth * (1 + PRIOR_ERROR * rng.standard_normal(truth.shape, np.float32)) for truth in self._truths]
        with tempfile.TemporaryDirectory(prefix="houselayout-") as folder:
            write_part(Path(folder), [self._shot(index) for index in self.frames], priors, MAX_SPLATS // 2)
            train(Path(folder), MAX_SPLATS)
            depths = [read_rendering(Path(folder), row)[..., 0] for row in range(PICTURES)]
        error, cover = _median_error(depths, self._truths), (np.array(depths) > 0)[np.array(priors) > 0].mean()
        passed = error < MAX_SPLAT_ERROR and cover > MIN_SPLAT_COVER
        return Outcome(passed, f"depth is {error:.1%} off, over {cover:.0%} of the pictures")

    @cached_property
    def _truths(self) -> list[Floats]:
        return [self.film.renderer.depth(self.film.poses[index], self.film.lens) for index in self.frames]

    def _shot(self, index: int) -> Shot:
        name, picture = f"{index:05d}.jpg", self.film.image(index)
        camera = Camera(name, self.film.lens, self.film.poses[index])  # type: ignore[arg-type]
        return Shot(Frame(name, self.size, partial(shrunk, picture)), camera)

    def _swept(self, device: torch.device) -> list[Floats]:
        depths: list[Floats] = []
        for index in self.frames:
            sources = [eye_of(self._shot(index + step)) for step in SOURCE_STEPS]
            ((depth, shown),) = estimate_depths([Sweep(eye_of(self._shot(index)), sources, MAX_NEARNESS)], device)
            depths.append(
                np.asarray(cv2.resize(depth * shown, self.size, interpolation=cv2.INTER_NEAREST_EXACT), np.float32)
            )
        return depths


def _median_error(depths: list[Floats], truths: list[Floats]) -> float:
    """As a fraction, where both are known."""
    found, wanted = np.array(depths), np.array(truths)
    both = (found > 0) & (wanted > 0)
    return float(np.median(np.abs(found[both] / wanted[both] - 1))) if both.any() else np.inf
