"""A seeded, furnished building with its exact scene graph."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator

from houselayout.simulation.apertures import add_doors, add_windows
from houselayout.simulation.ceilings import draw_cells
from houselayout.simulation.design import PRESETS, Design, Feature, draw_design
from houselayout.simulation.fabric import add_beams, add_door, add_garden, add_shell, add_window
from houselayout.simulation.floors import draw_floors
from houselayout.simulation.furnishing import Furnisher
from houselayout.simulation.plan import Plan, Unbuildable
from houselayout.simulation.scenery import Label, Scenery, Workshop
from houselayout.simulation.stairwork import add_stairs
from houselayout.simulation.truth import scene_graph_of
from houselayout.simulation.ways import Ways
from houselayout_shared.contracts.errors import InvalidRequest
from houselayout_shared.contracts.scene_graph import SceneGraph

MAX_ATTEMPTS = 500
PROMISED: dict[Feature, Label] = {"mirrors": Label.MIRROR, "pillars": Label.COLUMN, "beams": Label.BEAM}


@dataclass(frozen=True)
class Building:
    seed: int
    plan: Plan
    ways: Ways
    scenery: Scenery

    @cached_property
    def truth(self) -> SceneGraph:
        return scene_graph_of(self.plan)


def build(seed: int = 0, design: Design | str | None = None) -> Building:
    """`design` is a Design or the name of a preset; without one, a house of any kind is drawn from the seed."""
    chosen = PRESETS[design] if isinstance(design, str) else design or draw_design(seed)
    for attempt in range(MAX_ATTEMPTS):
        try:
            return _attempt(seed, chosen, np.random.default_rng([seed, 1, attempt]))
        except Unbuildable:
            continue
    raise InvalidRequest("invalid_design", f"Found no way to build this: {chosen}.")


def _attempt(seed: int, design: Design, rng: Generator) -> Building:
    plan = draw_floors(design, rng)
    plan.cells = draw_cells(plan, rng)
    add_doors(plan, rng)
    add_windows(plan, rng)
    shop = Workshop()
    rooms = [Furnisher(shop, plan, room, rng) for room in plan.spaces]
    for room in rooms:
        room.furnish()
    ways = Ways(plan, {room.room: room.free for room in rooms})
    add_shell(shop, plan)
    for door in plan.doors:
        add_door(shop, door)
    for window in plan.windows:
        add_window(shop, window, rng)
    add_stairs(shop, plan, rng)
    if "beams" in design.features:
        add_beams(shop, plan, rng)
    add_garden(shop, plan, rng)
    scenery = shop.finish()
    if any(feature in design.features and label not in scenery.labels for feature, label in PROMISED.items()):
        raise Unbuildable
    return Building(seed, plan, ways, scenery)
