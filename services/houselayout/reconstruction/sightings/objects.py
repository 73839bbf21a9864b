"""Furniture and fittings seen in the pictures, from which rooms get their types."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from houselayout.geometry.arrays import Floats, Ints, Pixels
from houselayout.geometry.transforms import transform_points
from houselayout.model.progress import Progress
from houselayout.model.views import Camera
from houselayout.reconstruction.learned.asking import ask
from houselayout.reconstruction.learned.memory import Ladder
from houselayout.reconstruction.learned.settings import ModelSettings, model_settings
from houselayout.reconstruction.learned.weights import ModelUnavailable, obtain
from houselayout.reconstruction.pictures import shrunk
from houselayout.reconstruction.poses.posed import Shot
from houselayout.reconstruction.stereo.agreement import DepthMap
from houselayout.reconstruction.stereo.depth import best_device

PICTURE_SIDE_PX = 512
MIN_SCORE = 0.85
SAME_PLACE_M = 1.8
SAME_DIRECTION_COSINE = np.cos(np.radians(45))
MAX_UPWARD_SINE = 0.15  # furniture stands on the floor
MIN_DEPTH_PIXELS = 20
SAME_OBJECT_M = 0.7
_IMAGENET_MEAN, _IMAGENET_SIGMA = np.array([123.675, 116.28, 103.53]), np.array([58.395, 57.12, 57.375])


class Detector:
    """A DETR model."""

    def __init__(self, settings: ModelSettings) -> None:
        self.name = settings.detector
        folder = obtain(self.name, settings.download_models is not False)
        from transformers import AutoModelForObjectDetection
        from transformers.utils import logging as library_logging

        library_logging.set_verbosity_error()
        library_logging.disable_progress_bar()
        self.network = AutoModelForObjectDetection.from_pretrained(folder)
        self.ladder = Ladder([best_device(), torch.device("cpu")])

    @staticmethod
    def load() -> "Detector | None":
        """None where it is switched off or its weights cannot be had; rooms are then typed by their shape."""
        settings = model_settings()
        try:
            return None if settings.detector == "none" else Detector(settings)
        except (ModelUnavailable, OSError) as error:
            logging.getLogger(__name__).info("No objects are looked for: %s", error)
            return None

    def classes(self, picture: Pixels, _camera: Camera) -> Ints:
        """A map with each object's class over the middle of its box, and -1 elsewhere."""
        picture = shrunk(picture, PICTURE_SIDE_PX)
        values = torch.as_tensor((picture - _IMAGENET_MEAN) / _IMAGENET_SIGMA).float().permute(2, 0, 1)
        answer = self.ladder.run(lambda device: self._outputs(values, device))
        scores, classes = answer.logits[0].softmax(1)[:, :-1].cpu().max(1)
        boxes = answer.pred_boxes[0].cpu().numpy() * np.tile(picture.shape[1::-1], 2)
        painted = np.full(picture.shape[:2], -1, np.int32)
        for row in np.argsort(-boxes[:, 2] * boxes[:, 3]):
            if scores[row] > MIN_SCORE:
                (left, top), (right, bottom) = (
                    (boxes[row, :2] + np.outer((-0.25, 0.25), boxes[row, 2:])).clip(0).astype(int)
                )
                painted[top:bottom, left:right] = int(classes[row])
        return painted

    def _outputs(self, values: torch.Tensor, device: torch.device) -> Any:
        network = self.network.to(device)
        with torch.inference_mode():
            return network(pixel_values=values[None].to(device))


def find_objects(
    detector: Detector,
    shots: Sequence[Shot],
    maps: Sequence[DepthMap],
    up: Floats,
    metres_per_unit: float,
    progress: Progress,
) -> tuple[Floats, tuple[str, ...]]:
    """A point and a COCO name for each. There is one shot for each map."""
    found: list[tuple[Floats, str]] = []
    rows = _different_views(shots, maps, up, metres_per_unit)
    for done, row in enumerate(rows):
        progress("looking for furniture", done / len(rows))
        depth = maps[row].depth
        classes = np.where(depth > 0, ask(detector.classes, shots[row], up, depth.shape[::-1]), -1)
        for kind in np.flatnonzero(np.bincount(classes[classes >= 0]) >= MIN_DEPTH_PIXELS):
            y, x = np.nonzero(classes == kind)
            middle = np.argsort(depth[y, x])[len(y) // 2]
            ray = np.append((2 * np.array([x[middle], y[middle]]) + 1) / depth.shape[::-1] - 1, 1)
            point = transform_points(np.linalg.inv(maps[row].projection), ray * depth[y[middle], x[middle]])
            name = detector.network.config.id2label[int(kind)]
            if all(
                np.linalg.norm(point - at) * metres_per_unit > SAME_OBJECT_M for at, other in found if other == name
            ):
                found.append((point, name))
    return np.reshape([point for point, _ in found], (-1, 3)), tuple(name for _, name in found)


def _different_views(shots: Sequence[Shot], maps: Sequence[DepthMap], up: Floats, metres_per_unit: float) -> list[int]:
    """One for each place and direction; those that show most first."""
    poses = np.array([shot.camera.pose for shot in shots])
    chosen: list[int] = []
    for row in np.argsort([-np.sqrt(view.depth).mean() for view in maps]).tolist():
        near = np.linalg.norm(poses[chosen, :3, 3] - poses[row, :3, 3], axis=1) * metres_per_unit < SAME_PLACE_M
        repeats = near & (poses[chosen, :3, 2] @ poses[row, :3, 2] > SAME_DIRECTION_COSINE)
        if poses[row, :3, 2] @ up < MAX_UPWARD_SINE and not repeats.any():
            chosen.append(row)
    return chosen
