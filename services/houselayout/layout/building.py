"""Paper 4.4: levels, floor plans and rooms; extrusion to the ceilings; then doors, windows and stairs."""

from dataclasses import dataclass

from houselayout.layout.apertures import Aperture, find_apertures
from houselayout.layout.ceilings import assign_ceilings
from houselayout.layout.extrusion import Face, Gap, extrude
from houselayout.layout.holes import find_holes
from houselayout.layout.rooms import find_rooms
from houselayout.layout.site import Site
from houselayout.layout.spaces import Space
from houselayout.layout.stairs import Flight, find_stairs
from houselayout.layout.storeys import find_storeys
from houselayout.layout.surfaces import observed_share, observed_walls
from houselayout.layout.verdict import check_enclosed, ghost_rooms
from houselayout.layout.wall_maps import map_wall
from houselayout.model.parameters import Parameters

SHARP_NOISE_M = 0.012


@dataclass(frozen=True)
class Building:
    rooms: list[Space]
    observed: dict[Face, float]  # every face, with the share of it that was seen
    apertures: list[Aperture]
    gaps: list[Gap]
    flights: list[Flight]


def find_building(site: Site, parameters: Parameters) -> Building:
    rooms = find_rooms(site, find_storeys(site), parameters)
    building = _build(site, rooms)
    links = [a.rooms for a in building.apertures if a.kind == "door"] + [list(gap.rooms) for gap in building.gaps]
    links += [[flight.foot, flight.head] for flight in building.flights]
    if ghosts := ghost_rooms(site, rooms, building.observed, links):
        building = _build(site, [room for room in rooms if room not in ghosts])
    check_enclosed(building.observed)
    return building


def _build(site: Site, rooms: list[Space]) -> Building:
    assign_ceilings(site, rooms)
    faces, gaps = extrude(rooms)
    walls = [face for face in faces if face.kind == "wall"]
    maps = [map_wall(site, face) for face in walls]
    holes = [hole for wall in maps for hole in find_holes(wall, site.skeleton.noise < SHARP_NOISE_M)]
    apertures = find_apertures(site, holes, walls)
    observed = {face: observed_share(site, face) for face in faces if face.kind != "wall"}
    for wall in maps:
        observed.update(observed_walls(wall, [a for a in apertures if wall.face in (a.hole.face, a.far_face)]))
    return Building(rooms, observed, apertures, gaps, find_stairs(site, rooms))
