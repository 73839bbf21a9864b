"""The IFC entities that every element needs: identity, placement, solids and quantities."""

import uuid
from collections.abc import Sequence
from typing import Any

import ifcopenshell
import ifcopenshell.guid

from houselayout.geometry.planes import Plane
from houselayout.geometry.regions import Region, pieces, rings
from houselayout.geometry.spans import XY

MIN_SOLID_M = 0.005
MIN_SOLID_M2 = 1e-4
DECIMALS = 5

Entity = Any
Prism = tuple[Region, float, Plane]  # a plan, the height of its base, and its top


def upright(region: Region, bottom: float, top: float) -> Prism:
    return region, bottom, Plane.level(top)


class Writer:
    def __init__(self, identity: str) -> None:
        """Elements keep their GlobalId for as long as `identity` and their own key stay the same."""
        self.file = ifcopenshell.file(schema="IFC4")
        self._namespace = uuid.uuid5(uuid.NAMESPACE_OID, identity)
        self._up = self.new("IfcDirection", (0.0, 0.0, 1.0))
        self.model = self.new("IfcGeometricRepresentationContext", None, "Model", 3, 1e-5, self._axes(0, 0, 0))
        self._body = self.new(
            "IfcGeometricRepresentationSubContext",
            ContextIdentifier="Body",
            ContextType="Model",
            ParentContext=self.model,
            TargetView="MODEL_VIEW",
        )

    def new(self, kind: str, *values: object, **named: object) -> Entity:
        return self.file.create_entity(kind, *values, **named)

    def rooted(self, kind: str, key: str, **attributes: object) -> Entity:
        identity = uuid.uuid5(self._namespace, f"{kind} {key}")
        return self.new(kind, ifcopenshell.guid.compress(identity.hex), **attributes)

    def place(self, parent: Entity | None, z: float = 0.0, at: XY = (0, 0), towards: XY | None = None) -> Entity:
        turn = (self._up, self.new("IfcDirection", (*towards, 0.0))) if towards else ()
        return self.new("IfcLocalPlacement", parent and parent.ObjectPlacement, self._axes(*at, z, *turn))

    def shape(self, prisms: Sequence[Prism], datum: float) -> Entity | None:
        """Heights are given in the layout, and written above `datum`."""
        parts = [(piece, base, top) for region, base, top in prisms for piece in pieces(region)]
        parts = [
            (p, base, top)
            for p, base, top in parts
            if p.area > MIN_SOLID_M2 and max(top.heights(p)) > base + MIN_SOLID_M
        ]
        clipped = any(not top.is_level for _, _, top in parts)
        solids = [self._solid(*part, datum, clipped) for part in parts]
        if not solids:
            return None
        body = self.new("IfcShapeRepresentation", self._body, "Body", "Clipping" if clipped else "SweptSolid", solids)
        return self.new("IfcProductDefinitionShape", None, None, [body])

    def describe(self, element: Entity, name: str, **values: bool | float | str) -> None:
        kinds = {bool: "IfcBoolean", float: "IfcReal", str: "IfcLabel"}
        items = [self.new("IfcPropertySingleValue", k, None, self.new(kinds[type(v)], v)) for k, v in values.items()]
        self._define(element, self.rooted("IfcPropertySet", element.GlobalId + name, Name=name, HasProperties=items))

    def quantify(self, element: Entity, name: str, **values: float) -> None:
        items = [
            self.new("IfcQuantityArea" if key.endswith("Area") else "IfcQuantityLength", key, None, None, float(value))
            for key, value in values.items()
        ]
        self._define(element, self.rooted("IfcElementQuantity", element.GlobalId, Name=name, Quantities=items))

    def aggregate(self, whole: Entity, parts: list[Entity]) -> None:
        if parts:
            self.rooted("IfcRelAggregates", whole.GlobalId, RelatingObject=whole, RelatedObjects=parts)

    def _define(self, element: Entity, definition: Entity) -> None:
        key = definition.GlobalId
        self.rooted("IfcRelDefinesByProperties", key, RelatedObjects=[element], RelatingPropertyDefinition=definition)

    def _solid(self, plan: Region, base: float, top: Plane, datum: float, clipped: bool) -> Entity:
        outer, *holes = (self._curve(ring) for ring in rings(plan))
        if holes:
            profile = self.new("IfcArbitraryProfileDefWithVoids", "AREA", None, outer, holes)
        else:
            profile = self.new("IfcArbitraryClosedProfileDef", "AREA", None, outer)
        depth = max(top.heights(plan)) - base + (0.1 if clipped else 0.0)  # so that the plane always cuts
        solid = self.new("IfcExtrudedAreaSolid", profile, self._axes(0, 0, base - datum), self._up, depth)
        if not clipped:
            return solid
        (gx, gy), at = top.gradient, rings(plan)[0][0]
        normal, along = (self.new("IfcDirection", vector) for vector in ((-gx, -gy, 1.0), (1.0, 0.0, gx)))
        plane = self.new("IfcPlane", self._axes(*at, top.over(at)[2] - datum, normal, along))
        return self.new("IfcBooleanClippingResult", "DIFFERENCE", solid, self.new("IfcHalfSpaceSolid", plane, False))

    def _curve(self, ring: list[XY]) -> Entity:
        points = self.new("IfcCartesianPointList2D", [(round(x, DECIMALS), round(y, DECIMALS)) for x, y in ring])
        return self.new("IfcIndexedPolyCurve", points, [self.new("IfcLineIndex", [*range(1, len(ring) + 1), 1])], False)

    def _axes(self, x: float, y: float, z: float, *directions: Entity) -> Entity:
        return self.new(
            "IfcAxis2Placement3D", self.new("IfcCartesianPoint", (float(x), float(y), float(z))), *directions
        )
