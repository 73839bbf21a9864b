"""A layout as the metrics see it, whatever method or file it came from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields

import numpy as np
import shapely

from houselayout.geometry.arrays import Floats
from houselayout.geometry.facets import Facet
from houselayout.geometry.planes import Points, area_vector
from houselayout.geometry.spans import Span
from houselayout.geometry.transforms import transform_points

MIN_POLYGON_M2 = 1e-6


@dataclass(frozen=True)
class Entity:
    vertices: Floats  # (n, 3)
    triangles: Floats  # (t, 3, 3)

    @classmethod
    def of(cls, facets: Sequence[Facet]) -> "Entity":
        vertices = np.concatenate([ring for facet in facets for ring in facet.rings])
        return cls(vertices, np.concatenate([facet.triangles for facet in facets]))

    @property
    def area_vectors(self) -> Floats:
        """(t, 3) along each triangle's normal, as long as its area."""
        a, b, c = self.triangles.transpose(1, 0, 2)
        return np.cross(b - a, c - a) / 2

    @property
    def area(self) -> float:
        return float(np.linalg.norm(self.area_vectors, axis=1).sum())

    def moved(self, matrix: Floats) -> "Entity":
        return Entity(transform_points(matrix, self.vertices), transform_points(matrix, self.triangles))


@dataclass(frozen=True)
class Layout:
    structures: list[Entity] = field(default_factory=list)  # walls, floors and ceilings, as one class
    doors: list[Entity] = field(default_factory=list)
    windows: list[Entity] = field(default_factory=list)
    stairs: list[Entity] = field(default_factory=list)
    floors: list[Entity] = field(default_factory=list)  # those of the structures that are known to be floors

    @classmethod
    def merged(cls, parts: Sequence["Layout"]) -> "Layout":
        return cls(*([entity for part in parts for entity in getattr(part, kind.name)] for kind in fields(cls)))

    def moved(self, matrix: Floats) -> "Layout":
        return Layout(*([entity.moved(matrix) for entity in getattr(self, kind.name)] for kind in fields(self)))


@dataclass(frozen=True)
class Prediction:
    layout: Layout  # in the truth's coordinates
    levels: int | None = None  # where the method tells levels apart
    scale: float = 1.0  # the method's metres in a true metre


@dataclass(frozen=True)
class Views:
    """The cameras from which depth is compared."""

    poses: Floats  # (v, 4, 4) camera to world; x right, y down, z forward
    frusta: Floats  # (v, 2, 2) x/z and y/z at the picture's top left corner, then at its bottom right


def facets_of(outer: Points, holes: Sequence[Points] = ()) -> list[Facet]:
    """None for a polygon without area; several where it crosses itself."""
    if len(outer) < 3 or np.linalg.norm(area_vector(np.asarray(outer).tolist())) < MIN_POLYGON_M2:
        return []
    facet = Facet.of(outer, holes)
    return facet.pieces(shapely.make_valid(facet.shape, method="structure"))


def polygons(outers: Iterable[Points]) -> list[Entity]:
    return [Entity.of(facets) for outer in outers if (facets := facets_of(outer))]


def cornered(corners: Points) -> Entity:
    """A door or window. Its corners are kept as given, in any order."""
    vertices = np.asarray(corners, float)
    fan = [(0, i, i + 1) for i in range(1, len(vertices) - 1)]
    return Entity(vertices, vertices[fan])


def upright(span: Span, bottom: float, top: float) -> Floats:
    """(4, 3) corners."""
    return np.array([(*span.start, bottom), (*span.end, bottom), (*span.end, top), (*span.start, top)])


def floor_and_ceiling(outline: shapely.Polygon, bottom: float, top: float) -> Layout:
    ring = shapely.get_coordinates(shapely.orient_polygons(outline).exterior)[:-1]
    floor, ceiling = (polygons([np.column_stack([ring, np.full(len(ring), z)])]) for z in (bottom, top))
    return Layout(structures=floor + ceiling, floors=floor)
