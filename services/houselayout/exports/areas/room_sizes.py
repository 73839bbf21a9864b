"""The two lengths by which a room is described."""

from collections import Counter

from shapely import Polygon, affinity, box

from houselayout.geometry.regions import Region, common, edges, heading, pieces, union
from houselayout.geometry.spans import Span

MIN_RECTANGLE_MATCH = 0.93  # intersection over union; leaves room for a chimney breast or a door's niche
SIDES = (Span((0, 0), (0, -1)), Span((0, 0), (1, 0)), Span((0, 0), (0, 1)), Span((0, 0), (-1, 0)))


def room_size(footprint: Region) -> tuple[float, float, bool]:
    """Width, depth, and whether they are of a rectangle between the main walls; if not, they are the greatest."""
    solid = union(Polygon(piece.exterior) for piece in pieces(footprint))
    if solid.is_empty:
        return 0.0, 0.0, False
    square = affinity.rotate(solid, -heading(edges(solid)), origin=(0, 0), use_radians=True)
    west, south, east, north = square.bounds
    main = [_main_wall(edges(square), side, index % 2) for index, side in enumerate(SIDES)]
    if len(found := [place for place in main if place is not None]) == len(SIDES):
        rectangle = box(*found)
        if common(rectangle, square).area > MIN_RECTANGLE_MATCH * union([rectangle, square]).area:
            return found[2] - found[0], found[3] - found[1], True
    return east - west, north - south, False


def _main_wall(walls: list[Span], side: Span, axis: int) -> float | None:
    """Where the greatest length of wall on that side stands."""
    lengths: Counter[float] = Counter()
    for wall in walls:
        if wall.is_parallel(side) and wall.cosine(side) > 0:
            lengths[round(wall.middle[axis], 3)] += round(1000 * wall.length)
    return lengths.most_common(1)[0][0] if lengths else None
