"""`layout.ifc`: project, site, building and storeys, in metres."""

from itertools import zip_longest

from houselayout.exports.areas.report import AreaReport
from houselayout.exports.ifc.elements import StoreyElements
from houselayout.exports.ifc.writer import Entity, Writer
from houselayout.exports.storeys import Storey
from houselayout.model.interior import Interior

UNITS = {"LENGTHUNIT": "METRE", "AREAUNIT": "SQUARE_METRE", "VOLUMEUNIT": "CUBIC_METRE", "PLANEANGLEUNIT": "RADIAN"}


def layout_ifc(interior: Interior, storeys: list[Storey], report: AreaReport) -> bytes:
    graph = interior.graph
    # No correction touches the provenance, so a wall is the same wall in every revision.
    writer = Writer(graph.provenance.model_dump_json())
    writer.file.header.file_name.originating_system = f"houselayout {graph.provenance.version}"
    writer.file.header.file_name.name = "layout.ifc"
    building = _building(writer, graph.title or "Building")
    levels = []
    for storey, level, above in zip_longest(storeys, report.levels, storeys[1:]):
        elements = StoreyElements(writer, interior, storey, building, level.name)
        elements.fill([room for room in report.rooms if room.level == level.id], above)
        levels.append(elements.entity)
    writer.aggregate(building, levels)
    return str(writer.file.to_string()).encode()  # type: ignore[no-untyped-call]


def _building(writer: Writer, name: str) -> Entity:
    units = [writer.new("IfcSIUnit", UnitType=kind, Name=unit) for kind, unit in UNITS.items()]
    context = {"RepresentationContexts": [writer.model], "UnitsInContext": writer.new("IfcUnitAssignment", units)}
    project = writer.rooted("IfcProject", "", Name=name, **context)
    site = writer.rooted("IfcSite", "", Name="Site", ObjectPlacement=writer.place(None), CompositionType="ELEMENT")
    building = writer.rooted(
        "IfcBuilding", "", Name=name, ObjectPlacement=writer.place(site), CompositionType="ELEMENT"
    )
    writer.aggregate(project, [site])
    writer.aggregate(site, [building])
    return building
