"""`houselayout simulate`."""

from pathlib import Path

import click

from houselayout.simulation.design import (
    CAPTURES,
    FEATURES,
    PRESETS,
    STAIR_KINDS,
    Feature,
    Finish,
    StairKind,
    draw_design,
)


@click.command(context_settings={"show_default": True})
@click.option("-o", "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="Folder to write.")
@click.option("--seed", default=0, type=click.IntRange(0), help="Draws the building and all that is not chosen below.")
@click.option(
    "--capture", "captures", multiple=True, default=["cloud.laz"], type=click.Choice(CAPTURES), help="Repeatable."
)
@click.option("--preset", type=click.Choice(list(PRESETS)), help="A small flat instead of a house.")
@click.option("--levels", type=click.IntRange(1, 3))
@click.option("--stair", type=click.Choice(STAIR_KINDS))
@click.option(
    "--feature", "features", multiple=True, type=click.Choice(FEATURES), help="Repeatable; only these are built."
)
@click.option(
    "--finish", default="textured", type=click.Choice(["textured", "plain", "repeating"]), help="Of the walls."
)
@click.option("--width", default=480, type=click.IntRange(64, 4096), help="Of the pictures, in pixels.")
@click.option("--marker", is_flag=True, help="Lay the printed scale marker on the floor.")
@click.option("--noise", default=1.0, type=click.FloatRange(0, 20), help="A multiple of the sensor's usual noise.")
@click.option("--holes", default=0, type=click.IntRange(0, 50), help="Patches without a reading, for each room.")
@click.option("--drift", default=0.0, type=click.FloatRange(0, 0.1), help="Share of the distance walked.")
def simulate(
    out: Path,
    seed: int,
    captures: tuple[str, ...],
    preset: str | None,
    levels: int | None,
    stair: StairKind | None,
    features: tuple[Feature, ...],
    finish: Finish,
    width: int,
    marker: bool,
    noise: float,
    holes: int,
    drift: float,
) -> None:
    """Make a furnished building, captures of it, and its exact layout as truth.json."""
    from houselayout.cli.display import console, progress_display
    from houselayout.simulation.building import build
    from houselayout.simulation.captures import lay_marker, write_building
    from houselayout.simulation.faults import Faults
    from houselayout.simulation.filming import Shoot
    from houselayout.simulation.rendering import pinhole

    if preset and (levels or stair or features):
        raise click.UsageError("--preset cannot be combined with --levels, --stair or --feature.")
    design = PRESETS[preset] if preset else draw_design(seed, levels, stair, frozenset(features) or None)
    with progress_display() as progress:
        building = build(seed, design)
        shoot = Shoot(
            pinhole(width // 8 * 8, width // 8 * 6), finish=finish, sheets=(lay_marker(building),) if marker else ()
        )
        write_building(building, out, captures, Faults(noise, holes, drift), shoot, progress)
    console().print(f"Wrote {click.format_filename(out)}: {design}", soft_wrap=True)
