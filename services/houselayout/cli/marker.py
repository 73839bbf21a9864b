"""`houselayout marker`"""

from pathlib import Path

import click


@click.command()
@click.option("-o", "--out", type=click.Path(dir_okay=False, path_type=Path), default="marker.pdf", show_default=True)
@click.option("--paper", type=click.Choice(["a4", "letter"], case_sensitive=False), default="a4", show_default=True)
def marker(out: Path, paper: str) -> None:
    """Write a sheet to print and film, which gives photos and videos their true scale."""
    from houselayout.cli.display import console
    from houselayout.reconstruction.scale.sheet import INSTRUCTIONS, write_sheet

    write_sheet(out, paper)
    console().print("\n".join((f"Wrote {out}.", *INSTRUCTIONS)))
