"""The RESULT argument: a folder that `run` or `submit` wrote, or its layout.json."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from pydantic import ValidationError

    from houselayout_shared.contracts.scene_graph import SceneGraph

SCAN_FILES = ("mesh.ply", "cameras.json")


def _layout_file(_context: click.Context, _parameter: click.Parameter, path: Path) -> Path:
    file = path / "layout.json" if path.is_dir() else path
    if not file.is_file():
        raise click.BadParameter(f"{path} holds no layout.json")
    return file


result_argument = click.argument("result", type=click.Path(exists=True, path_type=Path), callback=_layout_file)


def read_layout(file: Path) -> "SceneGraph":
    from pydantic import ValidationError

    from houselayout_shared.contracts.scene_graph import SceneGraph

    try:
        graph = SceneGraph.model_validate_json(file.read_text(encoding="utf-8-sig", errors="replace"))
    except ValidationError as error:
        raise click.UsageError(f"{file} is not a layout: {first_fault(error)}") from error
    if missing := _dangling(graph):
        raise click.UsageError(f"{file} is not a layout: it refers to {min(missing)!r}, which it does not hold.")
    return graph


def write_results(graph: "SceneGraph", source: Path, out: Path) -> None:
    """All the layout's files, with the scan's if they lie beside `source`. The layout before is kept in revisions/."""
    from houselayout.model.results import publishing
    from houselayout.pipeline.export import export

    with publishing(out, keep_earlier=True) as folder:
        export(graph, folder)
        for name in SCAN_FILES:
            if (source.parent / name).is_file() and not out.samefile(source.parent):
                shutil.copyfile(source.parent / name, folder / name)


def _dangling(graph: "SceneGraph") -> set[str]:
    links = (graph.doors, graph.windows, graph.openings, graph.voids, graph.stairs)
    rooms = {room for group in links for link in group for room in link.rooms} | {s.room for s in graph.surfaces}
    levels = {room.level for room in graph.rooms} | {level for stair in graph.stairs for level in stair.levels}
    return (rooms - {room.id for room in graph.rooms}) | (levels - {level.id for level in graph.levels})


def first_fault(error: "ValidationError") -> str:
    fault = error.errors()[0]
    place = ".".join(map(str, fault["loc"]))
    return f"{place}: {fault['msg']}" if place else fault["msg"]
