"""`houselayout models`."""

import json

import click

from houselayout_shared.contracts.errors import HouseLayoutError


@click.command()
@click.option("--download/--no-download", default=True, help="Fetch what is missing from the model hub (the default)")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON")
def models(download: bool, as_json: bool) -> None:
    """Download the depth, label and object models, and check them.

    HOUSELAYOUT_DEPTH_MODEL and HOUSELAYOUT_LABEL_MODEL choose others, by their name on the hub or their folder. Exits
    with 1 if a model that is wanted cannot be used.
    """
    from houselayout.reconstruction.learned.checking import check_detector, checked_engines
    from houselayout.reconstruction.learned.settings import model_settings

    settings = model_settings().model_copy(update={"download_models": download})
    engines = checked_engines(settings)
    report = engines.report() | {"objects": check_detector(settings)}
    if as_json:
        click.echo(json.dumps(report, indent=2))
    else:
        print_report(report)
    if failed := [job for job in engines.names if job in engines.faults]:
        raise HouseLayoutError("model_unavailable", f"Jobs will run without {' and '.join(failed)}.")


def print_report(report: dict[str, str]) -> None:
    for job, state in report.items():
        click.echo(f"{job.capitalize():<12}{state}")
