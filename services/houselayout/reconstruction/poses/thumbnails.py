"""Tiny copies of pictures. Matches show that a patch is the same; these show whether all around it is."""

import cv2
import numpy as np

from houselayout.geometry.arrays import Floats, Pixels
from houselayout.reconstruction.pictures import shrunk
from houselayout.reconstruction.poses.sparse import SIDE_PX

THUMBNAIL_PX = 64
MAX_COLOUR_DIFFERENCE = 0.22  # log of the ratio, in any channel
MIN_COMPARED = 12
UNKNOWN_LIKENESS = 0.7


def thumbnail_of(picture: Pixels) -> Floats:
    """In log colours."""
    return np.asarray(np.log(cv2.GaussianBlur(shrunk(picture, THUMBNAIL_PX), (3, 3), 0) + 20.0), np.float32)


def colours_at(thumbnail: Floats, xy: Floats) -> Floats:
    """(p, 3) NaN outside the picture."""
    size = np.array(thumbnail.shape[1::-1])
    pixels = xy * size.max() / SIDE_PX + size / 2
    x, y = np.clip(pixels, 0, size - 1).astype(int).T
    return np.where(((pixels >= 0) & (pixels < size)).all(1, keepdims=True), thumbnail[y, x], np.nan)


def likeness(colours: Floats, thumbnail: Floats, there: Floats) -> float:
    """The share of these colours that the thumbnail has at about these positions."""
    nudges = SIDE_PX / max(thumbnail.shape) * np.array([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]])
    theirs = np.array([colours_at(thumbnail, there + nudge) for nudge in nudges])
    inside = np.isfinite(theirs[..., 0]).all(0)
    if inside.sum() < MIN_COMPARED:
        return UNKNOWN_LIKENESS
    ours, theirs = colours[inside], theirs[:, inside]
    # Cameras change their exposure, white balance and contrast between visits.
    differences = ours * np.clip((theirs[0].std() + 0.05) / (ours.std() + 0.05), 0.7, 1.4) - theirs
    differences -= np.median(differences[0], axis=0)
    return float((np.abs(differences).max(2).min(0) < MAX_COLOUR_DIFFERENCE).mean())
