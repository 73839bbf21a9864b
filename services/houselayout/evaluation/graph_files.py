"""Our own `layout.json`, and a `truth.json` in the same form. Only the fields that are scored must be there."""

import numpy as np
from pydantic import Field

from houselayout.evaluation.entities import Entity, Layout, cornered, facets_of
from houselayout.geometry.facets import Facet
from houselayout_shared.contracts.scene_graph import Corners, Frozen, Matrix4, Point3

IDENTITY: Matrix4 = ((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))
LANDING_PER_TREAD = 2.0  # a landing has at least this many times a usual tread's area


class Polygon(Frozen):
    kind: str
    outer: list[Point3]
    holes: tuple[list[Point3], ...] = ()


class Rectangle(Frozen):
    corners: Corners


class Steps(Frozen):
    polygons: list[list[Point3]]


class Placement(Frozen):
    """How a capture lies in the truth: by a matrix, or by where its pictures were taken."""

    capture_from_truth: Matrix4 | None = None
    fps: float | None = Field(None, gt=0)  # a video, with a frame for each of the truth's poses
    centres: dict[str, Point3] = Field(default_factory=dict)  # photos, by file name
    camera_height: float | None = None


class GraphFile(Frozen):
    surfaces: list[Polygon]
    levels: tuple[object, ...] = ()
    doors: tuple[Rectangle, ...] = ()
    windows: tuple[Rectangle, ...] = ()
    stairs: tuple[Steps, ...] = ()
    layout_from_capture: Matrix4 = IDENTITY
    captures: dict[str, Placement] = Field(default_factory=dict)
    poses: tuple[Matrix4, ...] = ()

    def layout(self, by_flight: bool = False) -> Layout:
        faces = [
            (surface.kind, Entity.of(facets))
            for surface in self.surfaces
            if surface.kind != "reveal" and (facets := facets_of(surface.outer, surface.holes))
        ]
        stairs = [[facet for tread in stair.polygons for facet in facets_of(tread)] for stair in self.stairs]
        if by_flight:
            stairs = [flight for treads in stairs if treads for flight in _flights(treads)]
        return Layout(
            structures=[entity for _, entity in faces],
            doors=[cornered(door.corners) for door in self.doors],
            windows=[cornered(window.corners) for window in self.windows],
            stairs=[Entity.of(treads) for treads in stairs if treads],
            floors=[entity for kind, entity in faces if kind == "floor"],
        )


def _flights(treads: list[Facet]) -> list[list[Facet]]:
    """The runs of treads between landings."""
    usual = np.median([tread.shape.area for tread in treads])
    flights: list[list[Facet]] = [[]]
    for tread in sorted(treads, key=lambda tread: tread.rings[0][:, 2].mean()):
        if tread.shape.area > LANDING_PER_TREAD * usual:
            flights.append([])
        else:
            flights[-1].append(tread)
    return flights
