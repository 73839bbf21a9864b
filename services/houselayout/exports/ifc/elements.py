"""One level as an IfcBuildingStorey, with its spaces, walls, slab, stairs, doors and windows."""

from itertools import compress

from shapely import box, intersects

from houselayout.exports.areas.report import RoomFigures
from houselayout.exports.ifc import solids
from houselayout.exports.ifc.writer import Entity, Prism, Writer, upright
from houselayout.exports.storeys import SLIVER_M, Gap, Storey
from houselayout.geometry.regions import Region, common
from houselayout.model.interior import Interior, height_range
from houselayout_shared.contracts.scene_graph import Door, Opening

PANEL_M = 0.04


class StoreyElements:
    def __init__(self, writer: Writer, interior: Interior, storey: Storey, building: Entity, name: str) -> None:
        self._writer, self._interior, self._storey = writer, interior, storey
        self._datum = storey.level.elevation
        self._spaces: dict[str, Entity] = {}
        self._walls: list[tuple[Entity, Region]] = []
        self._contained: list[Entity] = []
        placement = writer.place(building, self._datum)
        attributes = {
            "Name": name,
            "ObjectPlacement": placement,
            "Elevation": self._datum,
            "CompositionType": "ELEMENT",
        }
        self.entity = writer.rooted("IfcBuildingStorey", storey.level.id, **attributes)

    def fill(self, rooms: list[RoomFigures], above: Storey | None) -> None:
        interior, level = self._interior, self._storey.level
        for room in rooms:
            self._add_space(room, above.level.elevation if above else None)
        self._add_walls((above.outside, solids.slab_underside(interior, above)) if above else None)
        for gap in self._storey.gaps:
            self._add_aperture(gap)
        self._element("IfcSlab", f"floor-{level.id}", solids.slabs(interior, self._storey), PredefinedType="FLOOR")
        for stair in (stair for stair in interior.graph.stairs if stair.levels[0] == level.id):
            self._element("IfcStair", stair.id, solids.treads(stair, self._datum))
        self._writer.aggregate(self.entity, list(self._spaces.values()))
        contents = {"RelatedElements": self._contained, "RelatingStructure": self.entity}
        self._writer.rooted("IfcRelContainedInSpatialStructure", level.id, **contents)

    def _product(self, kind: str, key: str, prisms: list[Prism], **attributes: object) -> Entity:
        attributes = {"Name": key, "Representation": self._writer.shape(prisms, self._datum), **attributes}
        attributes.setdefault("ObjectPlacement", self._writer.place(self.entity))
        return self._writer.rooted(kind, f"{self._storey.level.id} {key}", **attributes)

    def _element(self, kind: str, key: str, prisms: list[Prism], **attributes: object) -> Entity:
        self._contained.append(self._product(kind, key, prisms, Tag=key, **attributes))
        return self._contained[-1]

    def _add_space(self, room: RoomFigures, next_floor: float | None) -> None:
        prisms = solids.air(self._interior, room.id, next_floor)
        kinds = {"ObjectType": room.type, "PredefinedType": "INTERNAL", "CompositionType": "ELEMENT"}
        self._spaces[room.id] = space = self._product("IfcSpace", room.id, prisms, LongName=room.name, **kinds)
        height = {"FinishCeilingHeight": room.headroom[1]} if room.headroom else {}
        self._writer.quantify(
            space, "Qto_SpaceBaseQuantities", NetFloorArea=room.area, GrossPerimeter=room.perimeter, **height
        )

    def _add_walls(self, above: tuple[Region, float] | None) -> None:
        outer = {wall.id for wall in self._storey.outer_walls}
        for solid in solids.divide_masonry(self._storey):
            wall = self._element("IfcWall", solid.key, solids.wall_prisms(self._interior, solid, self._storey, above))
            self._walls.append((wall, solid.plan))
            if run := solid.run:
                seen = float(max(face.surface.observed for face in run.faces))
                self._writer.describe(wall, "Pset_WallCommon", IsExternal=solid.key in outer)
                self._writer.describe(
                    wall, "HouseLayout_Survey", Observed=seen, ThicknessSource=run.wall.thickness_source
                )
                self._writer.quantify(wall, "Qto_WallBaseQuantities", Length=run.span.length, Width=run.wall.thickness)
                self._bound(wall, [face.surface.room for face in run.faces], solid.key in outer)

    def _add_aperture(self, gap: Gap) -> None:
        """An opening voids one wall only, so a window across two walls gets two, and fills the larger."""
        writer, aperture, span = self._writer, gap.aperture, gap.span
        bottom, top = height_range(aperture)
        crossed = compress(self._walls, intersects(gap.cut, [plan for _, plan in self._walls]))
        met = [(common(plan, gap.cut).area, wall) for wall, plan in crossed]
        openings = []
        for area, wall in sorted(met, key=lambda pair: -pair[0]):
            if area > 3 * SLIVER_M * min(span.length, gap.left - gap.right + SLIVER_M) / 2:
                key, hole = f"{aperture.id} in {wall.Name}", [upright(gap.cut, bottom, top)]
                openings.append(self._product("IfcOpeningElement", key, hole, PredefinedType="OPENING"))
                ends = {"RelatingBuildingElement": wall, "RelatedOpeningElement": openings[-1]}
                writer.rooted("IfcRelVoidsElement", openings[-1].GlobalId, **ends)
        if isinstance(aperture, Opening) or min(span.length, top - bottom) < SLIVER_M:
            return
        panel = upright(box(0, -PANEL_M / 2, span.length, PANEL_M / 2), self._datum, self._datum + top - bottom)
        place = writer.place(self.entity, bottom - self._datum, span.at(0, (gap.right + gap.left) / 2), span.direction)
        size = {"OverallWidth": span.length, "OverallHeight": top - bottom, "ObjectPlacement": place}
        filling = self._element("IfcDoor" if isinstance(aperture, Door) else "IfcWindow", aperture.id, [panel], **size)
        self._bound(filling, aperture.rooms, len(aperture.rooms) == 1)
        if openings:
            ends = {"RelatingOpeningElement": openings[0], "RelatedBuildingElement": filling}
            writer.rooted("IfcRelFillsElement", filling.GlobalId, **ends)

    def _bound(self, element: Entity, rooms: list[str], external: bool) -> None:
        for room in sorted(self._spaces.keys() & set(rooms)):
            self._writer.rooted(
                "IfcRelSpaceBoundary",
                f"{element.GlobalId} {room}",
                RelatingSpace=self._spaces[room],
                RelatedBuildingElement=element,
                PhysicalOrVirtualBoundary="PHYSICAL",
                InternalOrExternalBoundary="EXTERNAL" if external else "INTERNAL",
            )
