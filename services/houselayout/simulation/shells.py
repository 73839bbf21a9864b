"""The surfaces that bound prisms of air. Where two prisms touch there is no surface."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import shapely

from houselayout.geometry.facets import Facet, fused
from houselayout.geometry.regions import edges
from houselayout.simulation.plan import Cell, Gap
from houselayout_shared.contracts.scene_graph import SurfaceKind

ROUNDING_M = 1e-4


@dataclass(frozen=True)
class Face:
    owner: str
    facet: Facet  # its normal points into the owner's air

    @property
    def kind(self) -> SurfaceKind:
        up = self.facet.normal[2]
        return "wall" if abs(up) < 0.01 else "floor" if up > 0 else "ceiling"


def boundary(cells: list[Cell]) -> tuple[list[Face], list[tuple[Face, str]]]:
    """Each owner's whole faces, and the patches across which it meets another owner."""
    sides = [Face(cell.owner, facet) for cell in cells for facet in sides_of(cell)]
    planes = np.array([[*side.facet.normal, side.facet.offset] for side in sides])
    pending = np.ones(len(sides), bool)
    faces, contacts = [], []
    for index, side in enumerate(sides):
        if not pending[index]:
            continue
        same, opposite = (np.abs(planes - sign * planes[index]).max(axis=1) < ROUNDING_M for sign in (1, -1))
        pending &= ~same
        behind = _by_owner([sides[i] for i in np.flatnonzero(opposite)], side.facet)
        for owner, shape in _by_owner([sides[i] for i in np.flatnonzero(same)], side.facet).items():
            closed = shape - shapely.union_all(list(behind.values()))
            faces += [Face(owner, piece) for piece in side.facet.pieces(_trimmed(closed))]
            for other, patch in behind.items():
                if other != owner and shape.intersects(patch):
                    contacts += [(Face(owner, piece), other) for piece in side.facet.pieces(_trimmed(shape & patch))]
    return faces, contacts


def cell_of(gap: Gap) -> Cell:
    return Cell(gap.id, gap.strip.band(-gap.depth, 0), gap.bottom, (0, 0, gap.top))


def sides_of(cell: Cell) -> list[Facet]:
    rings = [shapely.get_coordinates(ring)[:-1] for ring in shapely.get_rings(shapely.orient_polygons(cell.outline))]
    floor = [np.column_stack([ring, np.full(len(ring), cell.floor)]) for ring in rings]
    ceiling = [np.column_stack([ring, cell.top(ring)])[::-1] for ring in rings]
    walls = [
        [(*s.start, cell.floor), (*s.start, cell.top(s.start)), (*s.end, cell.top(s.end)), (*s.end, cell.floor)]
        for s in edges(cell.outline)
        if s.length > ROUNDING_M
    ]
    return [Facet.of(floor[0], floor[1:]), Facet.of(ceiling[0], ceiling[1:]), *map(Facet.of, np.array(walls))]


def _by_owner(faces: list[Face], plane: Facet) -> dict[str, shapely.Geometry]:
    shapes = defaultdict(list)
    for face in faces:
        shapes[face.owner].append(face.facet.shape_on(plane))
    return {owner: parts[0] if len(parts) == 1 else fused(parts, ROUNDING_M) for owner, parts in shapes.items()}


def _trimmed(shape: shapely.Geometry) -> shapely.Geometry:
    thinned = shape.buffer(-ROUNDING_M, join_style="mitre", mitre_limit=20)
    return thinned.buffer(ROUNDING_M, join_style="mitre", mitre_limit=20).simplify(ROUNDING_M / 10)
