"""Cutting a floor's outline into rooms, with a wall's thickness between them."""

import numpy as np
from numpy.random import Generator
from shapely import Polygon, box

from houselayout.geometry.regions import edges
from houselayout.simulation.design import Feature
from houselayout.simulation.plan import Unbuildable, half_plane, one_piece

INNER_WALLS_M = (0.08, 0.1, 0.115, 0.125, 0.15, 0.175, 0.24)
USUAL_ROOM_DEPTH_M = 3.4
MIN_ROOM_WIDTH_M = 1.05
MIN_WALL_LENGTH_M = 0.25


def inner_wall(rng: Generator) -> float:
    return float(rng.choice(INNER_WALLS_M))


def draw_outline(
    left: float, right: float, depth: float, wing: float, features: frozenset[Feature], rng: Generator
) -> Polygon:
    """A rectangle whose right side, `wing` wide, takes the irregularities."""
    outline = box(left, 0, right, depth)
    if "out-of-square" in features:
        outline &= half_plane((right, 0), np.pi + np.radians(rng.uniform(2, 5)))
    if "diagonal" in features:
        outline &= half_plane((right - rng.uniform(1.2, 2.0), 0), np.radians(rng.uniform(125, 145)))
    if "l-outline" in features:
        outline -= box(right - wing * rng.uniform(0.35, 0.5), depth * rng.uniform(0.6, 0.72), right + 1, depth + 1)
    return one_piece(outline)


def cut_across(outline: Polygon, y: float, thickness: float, skew: float = 0.0) -> tuple[Polygon, Polygon]:
    """The parts in front of and behind a wall that runs along x."""
    x = outline.centroid.x
    front = outline & half_plane((x, y), skew - np.pi / 2)
    back = outline & half_plane((x, y + thickness / np.cos(skew)), skew + np.pi / 2)
    return one_piece(front), one_piece(back)


def row_of_rooms(outline: Polygon, features: frozenset[Feature], rng: Generator) -> list[Polygon]:
    """Rooms one behind the other, from the front."""
    _, front, _, back = outline.bounds
    count = max(1, round((back - front) / USUAL_ROOM_DEPTH_M + rng.uniform(-0.4, 0.4)))
    rooms = []
    for y in np.linspace(front, back, count + 1)[1:-1]:
        skew = 0.0
        if "out-of-square" in features:
            skew = np.radians(rng.uniform(-5, 5))
        if "diagonal" in features and rng.random() < 0.3:
            skew = np.radians(rng.uniform(15, 30)) * rng.choice([-1, 1])
        room, outline = cut_across(outline, y + rng.uniform(-0.6, 0.6), inner_wall(rng), skew)
        rooms.append(room)
    return [*rooms, outline]


def carve_corner(outline: Polygon, at_left: bool, rng: Generator) -> list[Polygon]:
    """An L-shaped room and the small one in its back corner, or the room itself where it is too small."""
    left, front, right, back = outline.bounds
    width, depth = rng.uniform(1.4, 1.9), rng.uniform(1.5, 2.1)
    if right - left < width + 1.6 or back - front < depth + 1.6:
        return [outline]
    x = left if at_left else right
    corner = box(x - width, back - depth, x + width, back + 1)
    return [one_piece(outline - corner.buffer(inner_wall(rng), join_style="mitre")), one_piece(outline & corner)]


def add_chimney(outline: Polygon, rng: Generator) -> Polygon:
    """A breast that stands out of the longest wall, from floor to ceiling."""
    wall, width = max(edges(outline), key=lambda edge: edge.length), rng.uniform(0.6, 1.5)
    if wall.length < width + 2.4:
        return outline
    along = rng.uniform(1.1, wall.length - width - 1.1)
    return one_piece(outline - wall.part(along, along + width).band(-0.01, rng.uniform(0.26, 0.45)))


def check_room(outline: Polygon) -> None:
    """Refuses slivers, necks and tiny jogs."""
    reach = MIN_ROOM_WIDTH_M / 2
    roomy = outline.buffer(-reach, join_style="mitre").buffer(reach, join_style="mitre")
    if roomy.area < max(0.99 * outline.area, 1.8) or min(s.length for s in edges(outline)) < MIN_WALL_LENGTH_M:
        raise Unbuildable
