"""The labelled scan: all that the layout stages know of a capture."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.crossings import SegmentIndex
from houselayout.geometry.strips import PointIndex
from houselayout.model.scan import Sightings, Sightlines
from houselayout_shared.contracts.scene_graph import Notice, Scale


class Label(IntEnum):
    OBJECT = 0
    WALL = 1
    FLOOR = 2
    CEILING = 3
    STAIRS = 4
    RECESS = 5  # linings, frames and shut leaves: what is seen through a hole in a wall
    OUTDOOR = 6
    REFLECTION = 7  # seen in a mirror


@dataclass(frozen=True)
class Flight:
    """A stair from one floor to the next, rising evenly."""

    bottom: float
    top: float
    risers: int
    treads: tuple[tuple[int, int], ...]  # for each that was seen: its number from the bottom, and its superpoint
    walk: tuple[tuple[float, float], ...] = ()  # where none was: the camera's place over each step, floors included


@dataclass(frozen=True)
class Skeleton:
    points: Floats  # (n, 3) float32, m
    normals: Floats  # (n, 3) toward the air
    labels: Ints  # (n,) Label
    superpoints: Ints  # (n,) the flat patch that each point lies on, or -1
    flights: tuple[Flight, ...]
    sightlines: Sightlines
    viewpoints_known: bool  # False where they were inferred from the free space
    mirrors: Floats  # (m, 4, 3) outlines
    spacing: float  # m
    noise: float  # m
    layout_from_capture: Floats  # (4, 4)
    scale: Scale
    sightings: Sightings
    warnings: tuple[Notice, ...]
    engines: dict[str, str]

    def labelled(self, label: Label) -> Floats:
        return self.points.compress(self.labels == label, axis=0)

    @cached_property
    def air(self) -> SegmentIndex:
        return SegmentIndex(self.sightlines.origins, self.sightlines.ends)

    @cached_property
    def index(self) -> PointIndex:
        return PointIndex(self.points)


def air_margin(noise: float) -> float:
    """How far past a plane a sightline must end to prove that it passed through, m."""
    return max(0.06, 4 * noise)
