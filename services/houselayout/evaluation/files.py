"""Reading a JSON file into a model, with errors that name the file."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from houselayout_shared.contracts.errors import InvalidRequest

Model = TypeVar("Model", bound=BaseModel)


def read_json(path: Path, model: type[Model]) -> Model:
    try:
        return model.model_validate_json(read_text(path))
    except ValidationError as error:
        first = error.errors()[0]
        raise unreadable(path, ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))) from error


def read_text(path: Path) -> str:
    return path.read_text("utf-8-sig", "replace")


def unreadable(path: Path, reason: str) -> InvalidRequest:
    return InvalidRequest("unreadable_layout", f"Cannot read {path}: {reason}")
