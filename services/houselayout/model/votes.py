"""Pixels that a segmentation model has labelled, as rays into the building."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum, auto
from typing import Any

import numpy as np

from houselayout.geometry.arrays import Floats, Ints, Mask


class Category(IntEnum):
    """The paper's categories, then the objects that tell a room's type, by their COCO names."""

    WALL = 0
    FLOOR = auto()
    CEILING = auto()
    STAIRS = auto()
    SURFACE = auto()  # doors, pictures and cupboards: flat, and often flush with a wall
    WINDOW = auto()
    CURTAIN = auto()
    MIRROR = auto()
    OUTDOOR = auto()
    OBJECT = auto()
    BED = auto()
    CAR = auto()
    CHAIR = auto()
    COUCH = auto()
    DINING_TABLE = auto()
    MICROWAVE = auto()
    OVEN = auto()
    REFRIGERATOR = auto()
    SINK = auto()
    TOILET = auto()
    TV = auto()


@dataclass(frozen=True, eq=False)
class Votes:
    viewpoints: Floats = field(default_factory=lambda: np.zeros((0, 3)))  # (c, 3)
    views: Ints = field(default_factory=lambda: np.zeros(0, np.int32))  # (v,) each vote's viewpoint
    points: Floats = field(default_factory=lambda: np.zeros((0, 3)))  # (v, 3) on each pixel's ray
    landed: Mask = field(default_factory=lambda: np.zeros(0, bool))  # (v,) whether the point is the surface seen
    categories: Ints = field(default_factory=lambda: np.zeros(0, np.uint8))  # (v,)

    def __len__(self) -> int:
        return len(self.views)

    def __getitem__(self, rows: Ints | Mask) -> "Votes":
        return replace(
            self,
            views=self.views[rows],
            points=self.points[rows],
            landed=self.landed[rows],
            categories=self.categories[rows],
        )

    def arrays(self) -> dict[str, Any]:
        """For an .npz file."""
        return {f"vote_{name}": array for name, array in vars(self).items()}

    @classmethod
    def from_arrays(cls, stored: Mapping[str, Any]) -> "Votes":
        return cls(**{name.removeprefix("vote_"): stored[name] for name in stored if name.startswith("vote_")})


NO_VOTES = Votes()
