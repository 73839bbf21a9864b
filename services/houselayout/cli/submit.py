"""`houselayout submit`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from houselayout.cli.options import CaptureCommand

if TYPE_CHECKING:
    from houselayout_shared.contracts.options import Options

DEFAULT_URL = "http://127.0.0.1:8000"


@click.command(cls=CaptureCommand)
@click.argument("capture", type=click.Path(exists=True, path_type=Path))
@click.option("-o", "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="Results folder")
@click.option("--reference", help="Your own label for the capture")
def submit(capture: Path, out: Path, reference: str | None, options: "Options") -> None:
    """Send a capture to the service and download its results.

    CAPTURE is a file, a folder or an archive. The service is at HOUSELAYOUT_URL (default http://127.0.0.1:8000), and
    the key is in HOUSELAYOUT_API_KEY. After any break, the same command carries on where it stopped.
    """
    key = os.environ.get("HOUSELAYOUT_API_KEY", "").strip()
    if not key:
        raise click.UsageError("Set HOUSELAYOUT_API_KEY to your API key.")
    submit_and_report(os.environ.get("HOUSELAYOUT_URL") or DEFAULT_URL, key, capture, out, options, reference)


def submit_and_report(url: str, key: str, capture: Path, out: Path, options: "Options", reference: str | None) -> None:
    from pydantic import ValidationError

    from houselayout.cli.display import print_summary, progress_display
    from houselayout.client import submitting
    from houselayout.client.connection import Connection
    from houselayout_shared.contracts.scene_graph import SceneGraph
    from houselayout_shared.contracts.uploads import Order

    try:
        order = Order(options=options, reference=reference)
    except ValidationError as error:
        raise click.BadParameter(error.errors()[0]["msg"], param_hint="--reference") from error
    with progress_display() as progress:
        connection = Connection(url, key, on_wait=lambda: progress("waiting for the service", 0))
        ended = submitting.submit(connection, capture, out, order, progress)
    print_summary(SceneGraph.model_validate_json((out / "layout.json").read_bytes()), out)
    click.echo(f"Capture {ended.id}")
