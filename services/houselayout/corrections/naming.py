"""Corrections that move nothing."""

from houselayout.corrections.lookup import changed, find, replaced
from houselayout_shared.contracts.corrections import (
    RenameLevel,
    RenameRoom,
    RetypeRoom,
    SetGrade,
    SetPlanUnits,
    SetTitle,
)
from houselayout_shared.contracts.scene_graph import SceneGraph


def rename_room(graph: SceneGraph, edit: RenameRoom) -> SceneGraph:
    return changed(graph, rooms=replaced(graph.rooms, changed(find(graph.rooms, edit.room, "room"), name=edit.name)))


def retype_room(graph: SceneGraph, edit: RetypeRoom) -> SceneGraph:
    return changed(graph, rooms=replaced(graph.rooms, changed(find(graph.rooms, edit.room, "room"), type=edit.type)))


def rename_level(graph: SceneGraph, edit: RenameLevel) -> SceneGraph:
    level = find(graph.levels, edit.level, "level")
    return changed(graph, levels=replaced(graph.levels, changed(level, name=edit.name)))


def set_grade(graph: SceneGraph, edit: SetGrade) -> SceneGraph:
    level = find(graph.levels, edit.level, "level")
    return changed(graph, levels=replaced(graph.levels, changed(level, grade=edit.grade)))


def set_title(graph: SceneGraph, edit: SetTitle) -> SceneGraph:
    return changed(graph, title=edit.title)


def set_plan_units(graph: SceneGraph, edit: SetPlanUnits) -> SceneGraph:
    return changed(graph, plan_units=edit.units)
