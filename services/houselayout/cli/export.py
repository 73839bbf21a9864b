"""`houselayout export`"""

from pathlib import Path

import click

from houselayout.cli.results import read_layout, result_argument, write_results


@click.command()
@result_argument
@click.option("-o", "--out", type=click.Path(file_okay=False, path_type=Path), help="Default: beside the layout.")
@click.option("--imperial/--metric", default=None, help="The units on the plans. Default: as the layout says.")
def export(result: Path, out: Path | None, imperial: bool | None) -> None:
    """Write the model, plans, CAD, BIM and area files of a layout again."""
    graph, out = read_layout(result), out or result.parent
    if imperial is not None:
        graph = graph.model_copy(update={"plan_units": "imperial" if imperial else "metric"})
    write_results(graph, result, out)
    click.echo(f"Results are in {click.format_filename(out)}")
