"""The options that `run` and `submit` share."""

import functools
from collections.abc import Callable
from typing import Any, get_args

import click
from pydantic import ValidationError

from houselayout_shared.contracts.options import Options, Units, UpAxis

TYPES: dict[str, click.ParamType[Any]] = {
    "camera_height": click.FLOAT,
    "ceiling_height": click.FLOAT,
    "units": click.Choice(get_args(Units)),
    "up": click.Choice(get_args(UpAxis)),
}


def capture_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds a flag for each field of `Options`, and passes them to the command as one argument, `options`."""

    @functools.wraps(command)
    def with_options(**arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in TYPES}
        command(options=_validated(given), **arguments)

    decorated: Callable[..., None] = with_options
    for name, kind in reversed(TYPES.items()):
        metavar = "M" if kind is click.FLOAT else None
        description = Options.model_fields[name].description
        decorated = click.option(_flag(name), type=kind, metavar=metavar, help=description)(decorated)
    return decorated


def _validated(given: dict[str, Any]) -> Options:
    try:
        return Options(**{name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        raise click.BadParameter(first["msg"], param_hint=_flag(str(first["loc"][0]))) from error


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
