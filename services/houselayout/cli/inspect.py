"""`houselayout inspect`."""

import dataclasses
import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from houselayout.cli.options import CaptureCommand
from houselayout_shared.contracts.errors import CaptureRejected

if TYPE_CHECKING:
    from houselayout.pipeline.inspect import Inspection
    from houselayout_shared.contracts.options import Options


@click.command(cls=CaptureCommand)
@click.argument("capture", type=click.Path(exists=True, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON")
def inspect(capture: Path, as_json: bool, options: "Options") -> None:
    """Say in seconds what a capture is, and whether it looks good enough.

    Exits with 3 if it should be captured again.
    """
    from houselayout.pipeline import inspect as pipeline

    report = pipeline.inspect(capture, options)
    if as_json:
        click.echo(json.dumps(dataclasses.asdict(report), default=dict, indent=2))
    else:
        _print(report)
    if report.rejection:
        raise CaptureRejected(report.rejection.code, report.rejection.message)


def _print(report: "Inspection") -> None:
    rows = [
        ("Format", report.format),
        *report.facts.items(),
        *(("Skipped", f"{name}: {reason}") for name, reason in report.skipped.items()),
        *(("Note", note.message) for note in report.notes),
        *(("Doubt", doubt.message) for doubt in report.doubts),
        (
            "Verdict",
            "capture again" if report.rejection else "capture more if you can" if report.doubts else "looks good",
        ),
    ]
    for heading, text in rows:
        click.echo(f"{heading:<12}" + "".join(letter if letter.isprintable() else "?" for letter in text))
