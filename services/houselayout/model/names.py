"""What rooms and levels are called in front of a person."""

import re
from collections import Counter

from houselayout_shared.contracts.scene_graph import SceneGraph

NUMBERED_ID = re.compile(r"[A-Za-z_-]*(\d+)")


def room_names(graph: SceneGraph) -> dict[str, str]:
    """By id: the name that a person gave, else `Kitchen`, `Bedroom 2` or `Room 7`."""
    unnamed = [room for room in graph.rooms if not room.name]
    totals = Counter(room.type for room in unnamed)
    so_far: Counter[str] = Counter()
    names = {room.id: room.name or "" for room in graph.rooms}
    for room in unnamed:
        so_far[room.type] += 1
        kind = room.type.replace("_", " ").capitalize()
        if room.type == "unknown":
            names[room.id] = _numbered("Room", room.id)
        else:
            names[room.id] = f"{kind} {so_far[room.type]}" if totals[room.type] > 1 else kind
    return names


def level_names(graph: SceneGraph) -> dict[str, str]:
    return {level.id: level.name or _numbered("Level", level.id) for level in graph.levels}


def _numbered(noun: str, identifier: str) -> str:
    match = NUMBERED_ID.fullmatch(identifier)
    return f"{noun} {match[1] if match else identifier}"
