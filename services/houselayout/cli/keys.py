"""`houselayout keys`."""

import os
import subprocess
from collections.abc import Callable
from pathlib import Path

import click

from houselayout.local.data_folder import default_data_folder, saved_environment

data_option: Callable[[Callable[..., None]], Callable[..., None]] = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder of a running `houselayout serve`. Left out: HOUSELAYOUT_DATABASE_URL, or else the default folder",
)


@click.group()
def keys() -> None:
    """Create, list and revoke API keys."""


@keys.command()
@click.argument("organisation")
@click.option("--name", default="", help="What the key is for")
@data_option
def create(organisation: str, name: str, data: Path | None) -> None:
    """Print a new key. It sees the captures of ORGANISATION, which is made if it is new, and no others."""
    _run(data, "create", "--", organisation, name)


@keys.command("list")
@data_option
def list_keys(data: Path | None) -> None:
    """List all keys, without their secrets."""
    _run(data, "list")


@keys.command()
@click.argument("key_id", metavar="ID", type=click.IntRange(1, 2**31 - 1))
@data_option
def revoke(key_id: int, data: Path | None) -> None:
    """Refuse a key from now on."""
    _run(data, "revoke", str(key_id))


def _run(data: Path | None, *arguments: str) -> None:
    """The database is the gateway's business, so its package does the work."""
    from houselayout.local.service import KEYS_COMMAND

    environment = dict(os.environ)
    if data or "HOUSELAYOUT_DATABASE_URL" not in environment:
        environment |= saved_environment(data or default_data_folder())
    raise click.exceptions.Exit(subprocess.run([*KEYS_COMMAND, *arguments], env=environment).returncode)
