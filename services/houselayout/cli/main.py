"""The `houselayout` command, and the one place where errors become exit codes."""

import importlib
from typing import Any

import click

from houselayout_shared.contracts.errors import CaptureRejected, HouseLayoutError, InvalidRequest

# Each is the click command `name` in the module cli/name.py.
COMMANDS: list[str] = [
    # one a line, in the order that --help shows
    "run",
    "inspect",
    "serve",
    "submit",
    "keys",
    "demo",
    "evaluate",
    "correct",
    "export",
    "route",
    "simulate",
    "marker",
    "models",
    "doctor",
]

EXIT_FAILED = 1
EXIT_BAD_ARGUMENTS = 2
EXIT_REJECTED = 3


class Exit(click.ClickException):
    def __init__(self, message: str, exit_code: int) -> None:
        super().__init__(message)
        self.exit_code = exit_code  # type: ignore[misc]


class Commands(click.Group):
    """Imports only the command that runs."""

    def list_commands(self, _context: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, _context: click.Context, name: str) -> click.Command | None:
        if name not in COMMANDS:
            return None
        command: click.Command = getattr(importlib.import_module(f"houselayout.cli.{name}"), name)
        return command

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except CaptureRejected as error:
            raise Exit(f"capture rejected ({error.code}). {error}", EXIT_REJECTED) from error
        except InvalidRequest as error:
            raise Exit(str(error), EXIT_BAD_ARGUMENTS) from error
        except BrokenPipeError:
            raise  # click ends quietly when the reader has gone
        except (HouseLayoutError, OSError) as error:
            raise Exit(str(error), EXIT_FAILED) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(package_name="houselayout")
def main() -> None:
    """Turn a building capture into its 3D layout: levels, rooms, walls, doors, windows and stairs."""
