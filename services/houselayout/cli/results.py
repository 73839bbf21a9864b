"""The RESULT argument: a folder that `run` or `submit` wrote, or its layout.json."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from pydantic import ValidationError

    from houselayout_shared.contracts.scene_graph import SceneGraph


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
        return SceneGraph.model_validate_json(file.read_text(encoding="utf-8-sig", errors="replace"))
    except ValidationError as error:
        raise click.UsageError(f"{file} is not a layout: {first_fault(error)}") from error


def first_fault(error: "ValidationError") -> str:
    fault = error.errors()[0]
    place = ".".join(map(str, fault["loc"]))
    return f"{place}: {fault['msg']}" if place else fault["msg"]
