"""Layouts to test on: one small enough to work out on paper, and simulated ones."""

from functools import cache
from itertools import pairwise

import numpy as np
from shapely import Polygon

from houselayout.simulation.building import build
from houselayout_shared.contracts.scene_graph import SceneGraph

AWKWARD_NAMES = ['Anna\'s "den", <script>alert(1)</script>', "=SUM(A1:A9)", "Küche & Eßzimmer", "主卧室"]
UPPER = 2.6


@cache
def simulated(seed):
    return build(seed).truth


def rectangle(west, south, east, north):
    return [(west, south), (east, south), (east, north), (west, north)]


@cache
def paper_house():
    """10 x 6 m inside, with outer walls of 0.3 m.

    Below, 2.5 m high: a living room, a partition of 0.1 m, and a garage 3 m wide. The living room has pillars of
    0.04 and 0.25 m2 and a stair of 3 x 1 m. Above: an attic under a 45 degree roof that rises from 0.5 m at the long
    walls, with the stairwell and a void of 2 x 2 m in its floor.
    """
    well, void = rectangle(3, 2, 6, 3), rectangle(0.5, 2, 2.5, 4)
    pillars = [rectangle(3, 4.5, 3.2, 4.7), rectangle(4, 4.5, 4.5, 5)]
    plans = {
        "living": ("L0", "living_room", rectangle(0, 0, 6.9, 6), pillars),
        "garage": ("L0", "garage", rectangle(7, 0, 10, 6), []),
        "attic": ("L1", "bedroom", rectangle(0, 0, 10, 6), [well, void]),
    }
    rooms = [
        {"id": room, "level": level, "type": kind, "floor_area": Polygon(outer, holes).area}
        | {"footprint": {"outer": outer, "holes": [hole[::-1] for hole in holes]}}
        for room, (level, kind, outer, holes) in plans.items()
    ]
    surfaces = [*_storey("living", *plans["living"][2:], [well, void]), *_storey("garage", *plans["garage"][2:], [])]
    surfaces += _attic([well, void])
    outer = [
        f"{room}-{side}" for room in plans for side in range(4) if (room, side) not in (("living", 1), ("garage", 3))
    ]
    walls = [
        {"id": f"{face}-wall", "surfaces": [face], "thickness": 0.3, "thickness_source": "assumed"} for face in outer
    ]
    walls.append(
        {"id": "partition", "surfaces": ["living-1", "garage-3"], "thickness": 0.1, "thickness_source": "measured"}
    )
    treads = [_at(rectangle(3 + step / 4, 2, 3.25 + step / 4, 3), 0.2 * step + 0.2) for step in range(12)]
    return SceneGraph(
        layout_from_capture=np.eye(4).tolist(),
        scale={"source": "assumed", "uncertainty": 0.1},
        levels=[{"id": "L0", "elevation": 0}, {"id": "L1", "elevation": UPPER}],
        rooms=rooms,
        surfaces=surfaces,
        walls=walls,
        doors=[
            {"id": "d1", "corners": _upright((6.95, 0.5), (6.95, 1.4), 0, 2), "rooms": ["living", "garage"]}
            | {"swing": {"hinge": "start", "into": "garage"}},
            {"id": "d2", "corners": _upright((1, 0), (2, 0), 0, 2), "rooms": ["living"]},
        ],
        windows=[{"id": "w1", "corners": _upright((4, 0), (5.5, 0), 0.9, 2.1), "rooms": ["living"]}],
        voids=[
            {"id": name, "level": "L1", "rooms": ("living", "attic"), "outline": _at(ring, UPPER)}
            for name, ring in (("well", well), ("void", void))
        ],
        stairs=[{"id": "st1", "levels": ("L0", "L1"), "rooms": ["living", "attic"], "polygons": treads}],
        provenance={"version": "paper"},
    )


def _at(ring, z):
    return [(x, y, z) for x, y in ring]


def _upright(start, end, bottom, top):
    return [(*start, bottom), (*end, bottom), (*end, top), (*start, top)]


def _surface(name, kind, outer, holes=()):
    return {"id": name, "room": name.split("-")[0], "kind": kind, "outer": outer, "holes": holes, "observed": 1}


def _storey(room, outer, pillars, voids):
    yield _surface(f"{room}-floor", "floor", _at(outer, 0), [_at(hole[::-1], 0) for hole in pillars])
    yield _surface(f"{room}-ceiling", "ceiling", _at(outer[::-1], 2.5), [_at(hole, 2.5) for hole in pillars + voids])
    loops = [(outer, 0, 2.5), *((hole[::-1], 0, 2.5) for hole in pillars), *((void, 2.5, UPPER) for void in voids)]
    sides = [(start, end, *heights) for ring, *heights in loops for start, end in pairwise([*ring, ring[0]])]
    for number, (start, end, bottom, top) in enumerate(sides):
        yield _surface(f"{room}-{number}", "wall", _upright(end, start, bottom, top))


def _attic(voids):
    knee, ridge, outer = UPPER + 0.5, UPPER + 3.5, rectangle(0, 0, 10, 6)
    yield _surface("attic-floor", "floor", _at(outer, UPPER), [_at(void[::-1], UPPER) for void in voids])
    yield _surface("attic-south", "ceiling", [(0, 0, knee), (0, 3, ridge), (10, 3, ridge), (10, 0, knee)])
    yield _surface("attic-north", "ceiling", [(0, 3, ridge), (0, 6, knee), (10, 6, knee), (10, 3, ridge)])
    for number, (start, end) in enumerate(pairwise([*outer, outer[0]])):
        face = _upright(end, start, UPPER, knee)
        face[3:3] = [(start[0], 3, ridge)] if start[0] == end[0] else []
        yield _surface(f"attic-{number}", "wall", face)
