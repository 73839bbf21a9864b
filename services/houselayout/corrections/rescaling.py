"""One true length fixes the scale of the whole layout."""

from houselayout.corrections.lookup import changed, refusal
from houselayout.model.reshaping import moved_graph
from houselayout_shared.contracts.corrections import SetLength
from houselayout_shared.contracts.scene_graph import Scale, SceneGraph, Wall

MAX_FACTOR = 4.0  # more than feet taken for metres; beyond it the figure was typed in another unit
REFERENCE_ERROR_M = 0.02  # of the tape and of the layout's two faces together


def set_length(graph: SceneGraph, edit: SetLength) -> SceneGraph:
    factor = edit.true / edit.shown
    overall = factor * graph.scale.correction
    if not 1 / MAX_FACTOR <= overall <= MAX_FACTOR:
        raise refusal(
            f"That would make the building {overall:.3g} times its scanned size. Give both lengths in metres."
        )
    *rows, last = graph.layout_from_capture
    return changed(
        moved_graph(graph, lambda point: (point[0] * factor, point[1] * factor, point[2] * factor)),
        layout_from_capture=(*(tuple(value * factor for value in row) for row in rows), last),
        scale=Scale(source="reference", uncertainty=REFERENCE_ERROR_M / edit.true, correction=overall),
        levels=[changed(level, elevation=level.elevation * factor) for level in graph.levels],
        walls=[_rescaled(wall, factor) for wall in graph.walls],
        warnings=[notice for notice in graph.warnings if "scale" not in notice.code.split("_")],
    )


def _rescaled(wall: Wall, factor: float) -> Wall:
    """A thickness that was assumed or supplied is in true metres already, unless two faces hold it."""
    if len(wall.surfaces) == 1 and wall.thickness_source != "measured":
        return wall
    return changed(wall, thickness=wall.thickness * factor, thickness_source="measured")
