"""All that a sensor can see, as labelled triangles."""

from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cached_property

import numpy as np
from shapely import Polygon

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.facets import Facet
from houselayout.geometry.spans import Span
from houselayout.geometry.tracing import Tracer
from houselayout.geometry.transforms import frame_about, unit
from houselayout.simulation.plan import Cell
from houselayout.simulation.shells import sides_of


class Label(IntEnum):
    SKY = 0
    WALL = auto()
    FLOOR = auto()
    CEILING = auto()
    DOOR = auto()
    WINDOW = auto()
    STAIRS = auto()
    RAILING = auto()
    BEAM = auto()
    COLUMN = auto()
    MIRROR = auto()
    CURTAIN = auto()
    PAINTING = auto()
    RUG = auto()
    WARDROBE = auto()
    CABINET = auto()
    SHELF = auto()
    TABLE = auto()
    CHAIR = auto()
    SOFA = auto()
    BED = auto()
    BATHTUB = auto()
    RADIATOR = auto()
    LAMP = auto()
    BOX = auto()
    GRASS = auto()
    FENCE = auto()
    TREE = auto()
    BUILDING = auto()


Extent = tuple[float, float]
_BOX_CORNERS = np.array([[x, y, z] for x in (0, 1) for y in (0, 1) for z in (0, 1)])
_BOX_QUADS = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
_BOX_TRIANGLES = _BOX_QUADS[:, [[0, 1, 2], [0, 2, 3]]].reshape(-1, 3)


@dataclass(frozen=True)
class Scenery:
    triangles: Floats  # (t, 3, 3), counter-clockwise seen from the air
    labels: Ints  # (t,)
    parts: Ints  # (t,) triangles of one part are painted alike

    @cached_property
    def normals(self) -> Floats:
        normals = np.cross(self.triangles[:, 1] - self.triangles[:, 0], self.triangles[:, 2] - self.triangles[:, 0])
        return unit(normals)

    def cast(self, origins: Floats, directions: Floats) -> tuple[Floats, Ints]:
        """For each ray, how many of its direction's lengths it travels and the triangle it ends on: inf and -1 for sky.

        A ray goes on in a mirror, so its end, reckoned in a straight line, lies in a ghost room.
        """
        reach, hit = self.first_hits(origins, directions)
        bounced = np.flatnonzero(np.append(self.labels, Label.SKY)[hit] == Label.MIRROR)
        if len(bounced):
            normals, incoming = self.normals[hit[bounced]], directions[bounced]
            starts = np.broadcast_to(origins, directions.shape)[bounced] + reach[bounced, None] * incoming
            outgoing = incoming - 2 * normals * (incoming * normals).sum(axis=1, keepdims=True)
            further, hit[bounced] = self.first_hits(starts + 1e-4 * normals, outgoing)
            reach[bounced] += further
        return reach, hit

    def first_hits(self, origins: Floats, directions: Floats) -> tuple[Floats, Ints]:
        """As `cast`, but mirrors stop a ray."""
        return self._tracer.first_hits(origins, directions)

    @cached_property
    def _tracer(self) -> Tracer:
        return Tracer(self.triangles)


class Workshop:
    """Collects solids and sheets into scenery."""

    def __init__(self) -> None:
        self._parts: list[tuple[Label, Floats]] = []

    def sheet(self, label: Label, facet: Facet) -> None:
        self._parts.append((label, facet.triangles))

    def box(self, label: Label, wall: Span, along: Extent, inward: Extent, height: Extent) -> None:
        low, high = np.sort([along, inward, height]).T
        corners = low + _BOX_CORNERS * (high - low)
        corners[:, :2] = np.array(wall.start) + corners[:, :2] @ np.array([wall.direction, wall.left])
        self._parts.append((label, corners[_BOX_TRIANGLES]))

    def bar(self, label: Label, start: Floats, end: Floats, side: float, other_side: float | None = None) -> None:
        size = np.array([side, other_side or side, np.linalg.norm(end - start)])
        corners = start + (_BOX_CORNERS - np.array([0.5, 0.5, 0])) * size @ frame_about(end - start)
        self._parts.append((label, corners[_BOX_TRIANGLES]))

    def prism(self, label: Label, outline: Polygon, height: Extent) -> None:
        inside = sides_of(Cell("", outline, height[0], (0, 0, height[1])))
        self._parts.append((label, np.concatenate([facet.triangles[:, ::-1] for facet in inside])))

    def finish(self) -> Scenery:
        labels, triangles = zip(*self._parts, strict=True)
        parts = np.repeat(np.arange(len(labels)), [len(part) for part in triangles])
        return Scenery(np.concatenate(triangles), np.array(labels, np.uint8)[parts], parts)
