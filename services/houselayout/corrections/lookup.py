"""Finding a graph's elements by id, naming new ones, and putting changed ones back."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Protocol, TypeVar

from houselayout.model.interior import Face, Interior
from houselayout_shared.contracts.errors import InvalidRequest
from houselayout_shared.contracts.scene_graph import Frozen, SceneGraph, Wall


class Identified(Protocol):
    @property
    def id(self) -> str: ...


Element = TypeVar("Element", bound=Identified)
Model = TypeVar("Model", bound=Frozen)


def find(elements: Iterable[Element], identifier: str, noun: str) -> Element:
    for element in elements:
        if element.id == identifier:
            return element
    raise InvalidRequest(f"unknown_{noun}", f"The layout has no {noun} with the id {identifier!r}.")


def changed(model: Model, **changes: object) -> Model:
    return model.model_copy(update=changes)


def replaced(elements: Iterable[Element], new: Element) -> list[Element]:
    return [new if element.id == new.id else element for element in elements]


def refusal(reason: str) -> InvalidRequest:
    return InvalidRequest("would_break_layout", reason)


def fresh_ids(graph: SceneGraph, siblings: Sequence[Identified], prefix: str) -> Iterator[str]:
    """Numbered on from their siblings, and unlike any other id in the graph."""
    groups = (graph.levels, graph.rooms, graph.surfaces, graph.walls, graph.doors, graph.windows, graph.openings)
    taken = {element.id for group in (*groups, graph.voids, graph.stairs) for element in group}
    numbered = [match for sibling in siblings if (match := re.fullmatch(r"(\D+)(\d+)", sibling.id))]
    stem, last = numbered[0][1] if numbered else prefix, max((int(match[2]) for match in numbered), default=0)
    return (f"{stem}{number}" for number in count(last + 1) if f"{stem}{number}" not in taken)


def faces_of_wall(interior: Interior, wall: Wall) -> list[Face]:
    faces = [interior.faces[surface] for surface in wall.surfaces if surface in interior.faces]
    if not faces:
        raise refusal(f"Wall {wall.id} has no upright face.")
    return faces
