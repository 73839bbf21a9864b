"""`houselayout evaluate`."""

import json
from pathlib import Path

import click

ROWS = {
    **{
        f"{kind}_{metric}": (f"{kind.capitalize()}, {label}", ".3f")
        for kind in ("structures", "doors", "windows", "stairs")
        for metric, label in (("f1@0.5", "F1@0.5"), ("average_f1", "average F1"))
    },
    "depth_within_5cm_pct": ("Depth within 5 cm, %", ".1f"),
    "depth_within_10cm_pct": ("Depth within 10 cm, %", ".1f"),
    "vertices": ("Vertices", ".0f"),
    "median_area_error_pct": ("Median area error, %", ".2f"),
    "levels_exact": ("Number of levels exact", ".0%"),
}


@click.command()
@click.argument("truth", type=click.Path(exists=True, path_type=Path))
@click.argument("predictions", nargs=-1, required=True, metavar="[NAME=]PREDICTION...")
@click.option("--capture", help="Which of a truth.json's captures the methods were given, such as cloud.laz.")
@click.option("--scene", "scenes", multiple=True, help="Score only this building. Repeatable.")
@click.option("--join", is_flag=True, help="First join structures that touch in one plane. The paper does not.")
@click.option("--json", "as_json", is_flag=True, help="Print each building's scores and the means as JSON.")
def evaluate(
    truth: Path, predictions: tuple[str, ...], capture: str | None, scenes: tuple[str, ...], join: bool, as_json: bool
) -> None:
    """Score layouts with the paper's metrics.

    TRUTH is the HouseLayout3D data set, a folder with a truth.json, or a folder of such folders. Each PREDICTION is one
    method's: result folders of ours, SceneScript text or RoomFormer JSON, named after the buildings.
    """
    from rich import box
    from rich.table import Column, Table

    from houselayout.cli.display import console, progress_display
    from houselayout.evaluation.comparison import compare
    from houselayout.evaluation.scores import mean_scores

    with progress_display() as progress:
        standings = compare(truth, _methods(predictions), capture, scenes, join, progress)
    means = {name: mean_scores(list(standing.scenes.values())) for name, standing in standings.items()}
    for name, standing in standings.items():
        if standing.missing:
            click.echo(f"{name} has no prediction for {', '.join(standing.missing)}: scored as empty.", err=True)
    if as_json:
        click.echo(json.dumps({name: {"mean": means[name], **vars(s)} for name, s in standings.items()}, indent=2))
        return
    count = len(next(iter(standings.values())).scenes)
    heading = f"Mean of {count} building{'s' * (count != 1)}"
    table = Table(heading, *(Column(name, justify="right", overflow="fold") for name in means), box=box.SIMPLE)
    for metric, (label, style) in ROWS.items():
        if all(metric in scores for scores in means.values()):
            table.add_row(label, *(format(scores[metric], style) for scores in means.values()))
    console().print(table)


def _methods(arguments: tuple[str, ...]) -> dict[str, Path]:
    methods = {}
    for argument in arguments:
        name, _, path = (argument, "", argument) if Path(argument).exists() else argument.partition("=")
        if not path or not Path(path).exists():
            raise click.BadParameter(f"{path or argument} does not exist.", param_hint="PREDICTION")
        if name in methods:
            raise click.BadParameter(f"Two methods are named {name}.", param_hint="PREDICTION")
        methods[name] = Path(path)
    return methods
