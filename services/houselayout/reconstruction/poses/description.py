"""What is kept of a picture for recognising its place."""

from dataclasses import dataclass

from houselayout.geometry.arrays import Floats, Pixels
from houselayout.reconstruction.poses.features import NO_FEATURES, Features, describe
from houselayout.reconstruction.poses.lines import straight_edges
from houselayout.reconstruction.poses.thumbnails import thumbnail_of


@dataclass(frozen=True)
class Description:
    features: Features
    edges: Floats  # (s, 2, 2)
    thumbnail: Floats  # log colours


def describe_picture(picture: Pixels, feature_count: int) -> Description:
    features = describe(picture, feature_count) if feature_count else NO_FEATURES
    return Description(features, straight_edges(picture), thumbnail_of(picture))
