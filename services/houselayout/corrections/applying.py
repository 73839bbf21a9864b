"""Applies corrections in order. Each is a pure function of the graph, and refuses what would break it."""

from collections.abc import Callable, Sequence
from typing import Any

from houselayout.corrections import apertures, naming, walls
from houselayout.corrections.merging import merge_rooms
from houselayout.corrections.rescaling import set_length
from houselayout.corrections.splitting import split_room
from houselayout_shared.contracts import corrections as edits
from houselayout_shared.contracts.errors import InvalidRequest
from houselayout_shared.contracts.scene_graph import SceneGraph

HANDLERS: dict[type[edits.Edit], Callable[[SceneGraph, Any], SceneGraph]] = {
    edits.RenameRoom: naming.rename_room,
    edits.RetypeRoom: naming.retype_room,
    edits.MergeRooms: merge_rooms,
    edits.SplitRoom: split_room,
    edits.MoveWall: walls.move_wall,
    edits.SetWallThickness: walls.set_wall_thickness,
    edits.AddDoor: apertures.add_door,
    edits.AddWindow: apertures.add_window,
    edits.RemoveDoor: apertures.remove_door,
    edits.RemoveWindow: apertures.remove_window,
    edits.SetSwing: apertures.set_swing,
    edits.SetLength: set_length,
    edits.SetGrade: naming.set_grade,
    edits.RenameLevel: naming.rename_level,
    edits.SetTitle: naming.set_title,
    edits.SetPlanUnits: naming.set_plan_units,
}


def apply(graph: SceneGraph, corrections: Sequence[edits.Correction]) -> SceneGraph:
    for number, correction in enumerate(corrections, start=1):
        try:
            graph = HANDLERS[type(correction)](graph, correction)
        except InvalidRequest as error:
            if len(corrections) == 1:
                raise
            raise InvalidRequest(error.code, f"Correction {number} ({correction.op}): {error}") from error
    return graph
