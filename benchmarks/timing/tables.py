"""Markdown tables, printed a row at a time."""

import click


def heading(title: str, *columns: str) -> None:
    click.echo(f"\n### {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")


def row(*cells: object) -> None:
    click.echo(f"| {' | '.join(map(_text, cells))} |")


def against(figure: float | None, target: float | None) -> str:
    """The target, marked where the figure is over it."""
    if target is None:
        return ""
    return f"{target:g}" if figure is not None and figure <= target else f"{target:g}, **missed**"


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell:
        return f"{cell:.{3 if abs(cell) < 0.1 else 2 if abs(cell) < 10 else 1}f}"
    return str(cell or "")
