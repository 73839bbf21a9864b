"""SceneScript's text: a command on each line, such as `make_wall, id=0, a_x=1.5, ...`."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely

from houselayout.evaluation.entities import Entity, Layout, cornered, floor_and_ceiling, polygons, upright
from houselayout.evaluation.files import read_text, unreadable
from houselayout.geometry.regions import grown, pieces
from houselayout.geometry.spans import Span

Command = dict[str, str]
CORNER_GAP_M = 0.2  # walls that end this near to each other close a room
STOREY_GAP_M = 1.0


@dataclass(frozen=True)
class Wall:
    span: Span
    bottom: float
    top: float


def read_scenescript(path: Path) -> Layout:
    """With a floor and a ceiling for each closed loop of walls, as the paper adds them."""
    commands: dict[str, list[Command]] = {"make_wall": [], "make_door": [], "make_window": []}
    try:
        for line in filter(str.strip, read_text(path).splitlines()):
            name, *parameters = (part.strip() for part in line.split(","))
            if not name.startswith("make_"):
                raise unreadable(path, f"{name[:40]!r} is not a SceneScript command")
            commands.setdefault(name, []).append(dict(parameter.split("=") for parameter in parameters))
        walls = {command["id"]: _wall(command) for command in commands["make_wall"]}
        doors, windows = ([_aperture(c, walls) for c in commands[name]] for name in ("make_door", "make_window"))
    except KeyError as error:
        raise unreadable(path, f"a command lacks {error}") from error
    except ValueError as error:
        raise unreadable(path, f"a parameter is not name=number ({error})") from error
    structures = polygons(upright(wall.span, wall.bottom, wall.top) for wall in walls.values())
    return Layout.merged([Layout(structures, doors, windows), *_rooms(list(walls.values()))])


def _numbers(command: Command, names: str) -> list[float]:
    return list(np.asarray_chkfinite([float(command[name]) for name in names.split()]).tolist())


def _wall(command: Command) -> Wall:
    ax, ay, az, bx, by, height = _numbers(command, "a_x a_y a_z b_x b_y height")
    return Wall(Span((ax, ay), (bx, by)), az, az + height)


def _aperture(command: Command, walls: dict[str, Wall]) -> Entity:
    """Its position is its centre, and it runs along its wall."""
    x, y, z, width, height = _numbers(command, "position_x position_y position_z width height")
    dx, dy = np.array(walls[command["wall0_id"]].span.direction) * width / 2
    return cornered(upright(Span((x - dx, y - dy), (x + dx, y + dy)), z - height / 2, z + height / 2))


def _rooms(walls: list[Wall]) -> list[Layout]:
    walls = sorted(walls, key=lambda wall: wall.bottom)
    rooms = []
    for storey in np.split(
        np.arange(len(walls)), 1 + np.flatnonzero(np.diff([w.bottom for w in walls]) > STOREY_GAP_M)
    ):
        bands = [walls[i].span.band(-CORNER_GAP_M / 2, CORNER_GAP_M / 2, CORNER_GAP_M / 2) for i in storey]
        for hole in (ring for piece in pieces(shapely.union_all(bands)) for ring in piece.interiors):
            outline = grown(shapely.Polygon(hole).simplify(CORNER_GAP_M / 4), CORNER_GAP_M / 2)
            around = [(walls[i].bottom, walls[i].top) for i in storey if walls[i].span.line.dwithin(hole, CORNER_GAP_M)]
            rooms.append(floor_and_ceiling(outline, *np.median(around, axis=0)))
    return rooms
