"""`houselayout run`."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from houselayout.cli.options import CaptureCommand

if TYPE_CHECKING:
    from houselayout_shared.contracts.options import Options


@click.command(cls=CaptureCommand)
@click.argument("capture", type=click.Path(exists=True, path_type=Path))
@click.option("-o", "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="Folder for results")
def run(capture: Path, out: Path, options: "Options") -> None:
    """Turn a capture into its layout, with no servers.

    CAPTURE is a file, a folder or an archive: photos, a video, an RGB-D export, a mesh or a point cloud.
    """
    from houselayout.cli.display import print_summary, progress_display

    with progress_display() as progress:
        progress("starting", 0.0)
        with _uncollected():
            from houselayout.pipeline import run as pipeline
        graph = pipeline.run(capture, out, options, progress)
    print_summary(graph, out)


@contextmanager
def _uncollected() -> Iterator[None]:
    """For imports: what they make is there to stay, and searching it for garbage adds a quarter to their time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
