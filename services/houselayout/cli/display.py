"""What `run` and `submit` show: progress on stderr while they work, and a summary on stdout at the end."""

from collections.abc import Iterator, Sized
from contextlib import contextmanager
from pathlib import Path

import click
from rich import box
from rich import progress as bars
from rich.console import Console
from rich.table import Column, Table

from houselayout.model.progress import Progress
from houselayout_shared.contracts.scene_graph import SceneGraph


def console(*, stderr: bool = False) -> Console:
    """Prints text as it is: names come from users, and may look like markup."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


@contextmanager
def progress_display() -> Iterator[Progress]:
    """A bar on a terminal; a line for each step in a log."""
    errors = console(stderr=True)
    columns = [
        bars.SpinnerColumn(),
        bars.TextColumn("{task.description:<24}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
    ]
    with bars.Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task = bar.add_task("starting", total=1.0)

        def show(step: str, done: float) -> None:
            if not errors.is_terminal and step != bar.tasks[0].description:
                errors.print(f"{done:4.0%} {step}")
            bar.update(task, description=step, completed=done)

        yield show


def print_summary(graph: SceneGraph, out: Path) -> None:
    output = console()
    output.print(_rooms_table(graph))
    counted: dict[str, Sized] = {
        "level": graph.levels,
        "room": graph.rooms,
        "door": graph.doors,
        "window": graph.windows,
        "stair": graph.stairs,
    }
    output.print(", ".join(f"{len(items)} {noun}{'s' * (len(items) != 1)}" for noun, items in counted.items()))
    output.print(f"Scale: {graph.scale.source}, within {graph.scale.uncertainty:.1%}")
    for warning in graph.warnings:
        output.print(f"Warning ({warning.code}): {warning.message}", style="yellow")
    output.print(f"Results are in {click.format_filename(out)}", soft_wrap=True)


def _rooms_table(graph: SceneGraph) -> Table:
    total = sum(room.floor_area for room in graph.rooms)
    area = Column("Area, m2", footer=f"{total:.2f}", justify="right")
    table = Table(Column("Level", footer="Total"), "Room", "Name", area, box=box.SIMPLE, show_footer=True)
    for level in graph.levels:
        for index, room in enumerate(room for room in graph.rooms if room.level == level.id):
            heading = "" if index else f"{level.id} ({level.elevation:+z.2f} m)"
            name = room.name or ("" if room.type == "unknown" else room.type.replace("_", " "))
            table.add_row(heading, room.id, name, f"{room.floor_area:.2f}")
    return table
