"""What is kept of a picture for recognising its place."""

from dataclasses import dataclass

import cv2
import numpy as np

from houselayout.geometry.arrays import Floats, Pixels
from houselayout.reconstruction.pictures import shrunk
from houselayout.reconstruction.poses.features import NO_FEATURES, Features, describe
from houselayout.reconstruction.poses.lines import straight_edges

THUMBNAIL_PX = 64


@dataclass(frozen=True)
class Description:
    features: Features
    edges: Floats  # (s, 2, 2)
    thumbnail: Floats  # log colours


def describe_picture(picture: Pixels, feature_count: int) -> Description:
    thumbnail = np.log(cv2.GaussianBlur(shrunk(picture, THUMBNAIL_PX), (3, 3), 0) + 20.0).astype(np.float32)
    features = describe(picture, feature_count) if feature_count else NO_FEATURES
    return Description(features, straight_edges(picture), thumbnail)
