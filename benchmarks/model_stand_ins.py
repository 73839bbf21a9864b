"""Stand-ins for the published models, made from the simulator's truth. For tests and benchmarks only."""

from pathlib import Path

import cv2
import numpy as np

from houselayout.geometry.arrays import Floats, Ints, Pixels
from houselayout.model.views import Camera
from houselayout.model.votes import Category
from houselayout.simulation.filming import Film
from houselayout.simulation.trials import true_categories
from houselayout.simulation.writing import FRAMES_PER_SECOND

SMOOTH_ERROR = 0.07  # standard deviation within a picture
WANDERING_SCALE = 0.10  # and between pictures
WRONG_REGIONS = 0.1
WAVES = 4  # random heights along each side of a picture


def _index(film: Film, camera: Camera) -> int:
    """Photos are named by their number. A video's frames have their time."""
    return (
        int(Path(camera.name).stem[-5:])
        if camera.time is None
        else min(round(camera.time * FRAMES_PER_SECOND), len(film) - 1)
    )


def _smooth_noise(rng: np.random.Generator, shape: tuple[int, ...], waves: int = WAVES) -> Floats:
    noise = cv2.resize(rng.standard_normal((waves, waves), np.float32), shape[1::-1], interpolation=cv2.INTER_CUBIC)
    return (noise - noise.mean()) / noise.std()


class StandInDepth:
    scale_sigma = 0.08

    def __init__(self, film: Film, error: float = SMOOTH_ERROR, bias: float = 1.0) -> None:
        self.film, self.error, self.bias = film, error, bias

    def __call__(self, _picture: Pixels, camera: Camera) -> Floats:
        index = _index(self.film, camera)
        depth, rng = self.film.renderer.depth(self.film.poses[index], self.film.lens), np.random.default_rng([1, index])
        errors = self.error * _smooth_noise(rng, depth.shape) + WANDERING_SCALE * rng.standard_normal()
        return (self.bias * depth * np.exp(errors)).astype(np.float32)


class StandInLabels:
    def __init__(self, film: Film, wrong: float = WRONG_REGIONS) -> None:
        self.film, self.wrong = film, wrong

    def __call__(self, _picture: Pixels, camera: Camera) -> Ints:
        index = _index(self.film, camera)
        truth, rng = true_categories(self.film, self.film.poses[index]), np.random.default_rng([2, index])
        labels = truth.copy()
        for category in np.unique(truth):
            count, regions = cv2.connectedComponents((truth == category).view(np.uint8))
            for region in 1 + np.flatnonzero(rng.random(count - 1) < self.wrong):
                labels[regions == region] = (category + rng.integers(1, len(Category))) % len(Category)
        return labels


class GarbageDepth:
    """Hills that have nothing to do with the picture."""

    scale_sigma = 0.08

    def __call__(self, picture: Pixels, _camera: Camera) -> Floats:
        return 2.5 * np.exp(0.3 * _smooth_noise(np.random.default_rng(int(picture.sum())), picture.shape))


def garbage_labels(picture: Pixels, _camera: Camera) -> Ints:
    blocks = np.random.default_rng(int(picture.sum())).integers(len(Category), size=(6, 8), dtype=np.uint8)
    return cv2.resize(blocks, picture.shape[1::-1], interpolation=cv2.INTER_NEAREST)
