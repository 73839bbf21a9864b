"""Plain operations on pictures that poses, stereo and sightings share."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from houselayout.geometry.arrays import Floats, Pixels
from houselayout.geometry.threads import in_threads
from houselayout.model.capture import Intrinsics
from houselayout.model.progress import Progress

NOISE_GREY_LEVELS = 1.0

Image = TypeVar("Image", Pixels, Floats)
Item = TypeVar("Item")
Result = TypeVar("Result")


def grey(image: Pixels) -> Pixels:
    return np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), np.uint8)


def shrunk(image: Image, longest_side: int) -> Image:
    height, width = image.shape[:2]
    zoom = longest_side / max(height, width)
    if zoom >= 1:
        return image
    size = (max(round(width * zoom), 1), max(round(height * zoom), 1))
    return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA), image.dtype)


def local_contrast(image: Pixels | Floats, window_px: int) -> Floats:
    """Grey levels in standard deviations of their neighbourhood; near 0 where there is only noise."""
    window = (window_px, window_px)
    detail = image.astype(np.float32) - cv2.boxFilter(image, cv2.CV_32F, window)
    return np.asarray(detail / np.sqrt(cv2.blur(detail * detail, window) + NOISE_GREY_LEVELS**2), np.float32)


def in_parallel(
    work: Callable[[Item], Result], items: Sequence[Item], step: str, progress: Progress
) -> Iterator[Result]:
    """Results in order. OpenCV, numpy and torch let go of the interpreter while they compute."""
    with threadpool_limits(1, "blas"):  # its own threads would only wait on one another
        for done, result in enumerate(in_threads(work, items), 1):
            progress(step, done / len(items))
            yield result


def lens_matrix(lens: Intrinsics) -> tuple[Floats, Floats]:
    """The matrix and the distortion as OpenCV takes them, with the first pixel's centre at (0, 0)."""
    matrix = np.array([[lens.fx, 0, lens.cx - 0.5], [0, lens.fy, lens.cy - 0.5], [0, 0, 1]])
    return matrix, np.array([*lens.distortion, 0, 0, 0, 0, 0][: max(5, len(lens.distortion))], float)
