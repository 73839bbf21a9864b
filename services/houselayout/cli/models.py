"""`houselayout models`."""

import json
from typing import TYPE_CHECKING

import click

from houselayout_shared.contracts.errors import HouseLayoutError

if TYPE_CHECKING:
    from houselayout.reconstruction.learned.engines import Engines


@click.command()
@click.option("--download/--no-download", default=True, help="Fetch what is missing from the model hub (the default)")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON")
def models(download: bool, as_json: bool) -> None:
    """Download the depth and label models, and check that they run.

    HOUSELAYOUT_DEPTH_MODEL and HOUSELAYOUT_LABEL_MODEL choose others, by their name on the hub or their folder. Exits
    with 1 if a model that is wanted cannot be used.
    """
    from houselayout.reconstruction.learned.checking import checked_engines
    from houselayout.reconstruction.learned.settings import model_settings

    engines = checked_engines(model_settings().model_copy(update={"download_models": download}))
    if as_json:
        click.echo(json.dumps(engines.report(), indent=2))
    else:
        print_engines(engines)
    if failed := [job for job in engines.names if job in engines.faults]:
        raise HouseLayoutError("model_unavailable", f"Jobs will run without {' and '.join(failed)}.")


def print_engines(engines: "Engines") -> None:
    for job, state in engines.report().items():
        click.echo(f"{job.capitalize():<12}{state}")
