"""Pieces of furniture as boxes. A piece's x runs along its back, y out from it and z up from the floor."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from houselayout.simulation.scenery import Extent, Label
from houselayout_shared.contracts.scene_graph import RoomType

Box = tuple[Label, Extent, Extent, Extent]
Maker = Callable[[Generator], list[Box]]


def wardrobe(rng: Generator) -> list[Box]:
    return [(Label.WARDROBE, (0, rng.uniform(1.0, 2.6)), (0, rng.uniform(0.55, 0.64)), (0, rng.uniform(1.9, 2.33)))]


def sideboard(rng: Generator) -> list[Box]:
    return [(Label.CABINET, (0, rng.uniform(0.6, 1.7)), (0, rng.uniform(0.35, 0.5)), (0, rng.uniform(0.5, 1.1)))]


def kitchen_units(rng: Generator) -> list[Box]:
    run = 0.6 * int(rng.integers(2, 5))
    return [
        (Label.CABINET, (0, run), (0, 0.52), (0, 0.1)),
        (Label.CABINET, (0, run), (0, 0.6), (0.1, 0.9)),
        (Label.CABINET, (0, run), (0, 0.35), (1.45, 2.15)),
        (Label.CABINET, (run, run + 0.6), (0, 0.62), (0, 2.15)),
    ]


def counter(rng: Generator) -> list[Box]:
    return [(Label.CABINET, (0, rng.uniform(1.2, 2.4)), (0, 0.6), (0, 0.9))]


def shelves(rng: Generator) -> list[Box]:
    width, depth, rows = rng.uniform(0.7, 1.6), rng.uniform(0.28, 0.38), int(rng.integers(4, 7))
    height = 0.35 * rows
    boxes: list[Box] = [(Label.SHELF, (x, x + 0.025), (0, depth), (0, height)) for x in (0, width)]
    for z in np.linspace(0.05, height - 0.025, rows + 1):
        boxes.append((Label.SHELF, (0.025, width), (0, depth), (z, z + 0.025)))
        if z < height - 0.1:
            left, right = np.sort(rng.uniform(0.03, width, 2))
            boxes.append((Label.SHELF, (left, right), (0.02, depth - 0.06), (z + 0.025, z + rng.uniform(0.18, 0.3))))
    return boxes


def bed(rng: Generator) -> list[Box]:
    width, height = float(rng.choice([0.9, 1.4, 1.6, 1.8])), rng.uniform(0.45, 0.6)
    return [
        (Label.BED, (0, width), (0, 0.06), (0, rng.uniform(0.8, 1.15))),
        (Label.BED, (0, width), (0.06, 2.06), (0.1, height)),
        (Label.BED, (0.1, width - 0.1), (0.1, 0.5), (height, height + 0.1)),
    ]


def sofa(rng: Generator) -> list[Box]:
    width = rng.uniform(1.5, 2.3)
    arms: list[Box] = [(Label.SOFA, (x, x + 0.18), (0, 0.9), (0.05, 0.62)) for x in (0, width - 0.18)]
    between = (0.18, width - 0.18)
    return [*arms, (Label.SOFA, between, (0, 0.24), (0.05, 0.85)), (Label.SOFA, between, (0.24, 0.88), (0.05, 0.44))]


def bath(rng: Generator) -> list[Box]:
    length = rng.uniform(1.2, 1.7)
    sides: list[Box] = [(Label.BATHTUB, (0, length), (y, y + 0.07), (0, 0.56)) for y in (0, 0.63)]
    ends: list[Box] = [(Label.BATHTUB, (x, x + 0.07), (0.07, 0.63), (0, 0.56)) for x in (0, length - 0.07)]
    return [*sides, *ends, (Label.BATHTUB, (0.07, length - 0.07), (0.07, 0.63), (0, 0.14))]


def desk(rng: Generator) -> list[Box]:
    width, depth = rng.uniform(1.1, 1.7), rng.uniform(0.6, 0.8)
    return _on_legs(Label.TABLE, (0, width), (0, depth), 0.74) + _chair(width / 2 - 0.2, depth + 0.2, -1)


def dining_table(rng: Generator) -> list[Box]:
    width, depth = rng.uniform(1.1, 1.8), rng.uniform(0.75, 0.95)
    chairs = [_chair(x, y, way) for x in (0.08, width - 0.5) for y, way in ((0, 1), (depth + 0.4, -1))]
    return _on_legs(Label.TABLE, (0, width), (0.2, depth + 0.2), 0.75) + [box for chair in chairs for box in chair]


def low_table(rng: Generator) -> list[Box]:
    return _on_legs(Label.TABLE, (0, rng.uniform(0.7, 1.1)), (0, rng.uniform(0.5, 0.65)), 0.42)


def cartons(rng: Generator) -> list[Box]:
    sides = np.sort(rng.uniform(0.2, 0.55, rng.integers(1, 4)))[::-1]
    return [
        (Label.BOX, (0, side), (0, side * 0.8), (top - side, top))
        for side, top in zip(sides, sides.cumsum(), strict=True)
    ]


def _on_legs(label: Label, x: Extent, y: Extent, height: float) -> list[Box]:
    corners = [(a, b) for a in (min(x), max(x) - 0.04) for b in (min(y), max(y) - 0.04)]
    legs: list[Box] = [(label, (a, a + 0.04), (b, b + 0.04), (0, height - 0.035)) for a, b in corners]
    return [(label, x, y, (height - 0.035, height)), *legs]


def _chair(x: float, back: float, way: int) -> list[Box]:
    seat = _on_legs(Label.CHAIR, (x, x + 0.42), (back, back + way * 0.42), 0.45)
    return [*seat, (Label.CHAIR, (x, x + 0.42), (back, back + way * 0.03), (0.45, 0.9))]


AGAINST_WALLS: dict[RoomType, list[Maker]] = {
    "living_room": [sofa, shelves, sideboard, sideboard],
    "kitchen": [kitchen_units, counter],
    "dining_room": [sideboard, shelves],
    "bedroom": [bed, wardrobe, sideboard],
    "bathroom": [bath, sideboard],
    "office": [desk, shelves, wardrobe],
    "hall": [sideboard],
}
FREE_STANDING: dict[RoomType, list[Maker]] = {
    "living_room": [low_table],
    "kitchen": [dining_table],
    "dining_room": [dining_table],
}
