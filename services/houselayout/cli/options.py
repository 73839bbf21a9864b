"""The options that `run`, `inspect` and `submit` share."""

from functools import cache
from typing import Any, get_args

import click


class CaptureCommand(click.Command):
    """Has a flag for each field of `Options`, and passes them on as one argument, `options`.

    The flags are made on demand, as pydantic's import would be most of the time that `houselayout --help` takes.
    """

    def get_params(self, context: click.Context) -> list[click.Parameter]:
        own = super().get_params(context)
        return [*own[: len(self.params)], *_flags().values(), *own[len(self.params) :]]

    def invoke(self, context: click.Context) -> Any:
        from pydantic import ValidationError

        from houselayout_shared.contracts.options import Options

        given = {name: value for name in _flags() if (value := context.params.pop(name)) is not None}
        try:
            context.params["options"] = Options(**given)
        except ValidationError as error:
            first = error.errors()[0]
            raise click.BadParameter(first["msg"], context, _flags()[str(first["loc"][0])]) from error
        return super().invoke(context)


@cache
def _flags() -> dict[str, click.Option]:
    from houselayout_shared.contracts.options import Options, Units, UpAxis

    choices = {"units": click.Choice(get_args(Units)), "up": click.Choice(get_args(UpAxis))}
    return {
        name: click.Option(
            ["--" + name.replace("_", "-")],
            type=choices.get(name, click.FLOAT),
            metavar=None if name in choices else "M",
            help=field.description,
        )
        for name, field in Options.model_fields.items()
    }
