"""Posed depth maps, whether from a sensor or from stereo: the form in which pictures reach fusion."""

from collections.abc import Callable
from dataclasses import dataclass

from houselayout.geometry.arrays import Floats
from houselayout.model.capture import Intrinsics


@dataclass(frozen=True)
class Camera:
    """A posed picture, as `cameras.json` lists it."""

    name: str
    intrinsics: Intrinsics
    pose: Floats  # (4, 4) camera to world; x right, y down, z forward
    time: float | None = None  # seconds from the first frame, for a video's frames
    panorama: bool = False  # equirectangular, with z through its middle


@dataclass(frozen=True)
class DepthView:
    camera: Camera
    read_depth: Callable[[], Floats]  # (h, w) z-depth in the pose's units, 0 where unknown; any size
