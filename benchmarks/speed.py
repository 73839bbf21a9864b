"""Times every feature as a whole process, through the command line and HTTP, beside its target.

python -m benchmarks.speed --data FOLDER --work OUT [SECTION]...

FOLDER holds real/ and simulated/, as the sections name them. Without it, only simulated captures are timed.
"""

import os
from pathlib import Path

import click

from benchmarks.timing import commands, pictures, scaling, service, start
from benchmarks.timing.inputs import Inputs

SECTIONS = {
    "start": start.imports_and_help,
    "first-run": start.first_run,
    "scans": commands.scans,
    "results": commands.results,
    "scaling": scaling.ten_times,
    "service": service.over_http,
    "pictures": pictures.small,
    "lounge": pictures.lounge,
    "video": pictures.house_video,
}
FOLDER = click.Path(file_okay=False, resolve_path=True, path_type=Path)


@click.command(help=__doc__.splitlines()[0], context_settings={"show_default": True})
@click.argument("sections", type=click.Choice(list(SECTIONS)), nargs=-1)
@click.option("--data", type=FOLDER, help="The benchmark captures.")
@click.option("--work", type=FOLDER, required=True, help="Keeps the simulated captures, and each run's results.")
@click.option("--seed", default=3000, help="Of the simulated buildings. Seeds below 3000 were used for tuning.")
@click.option("--colmap-limit", default=2.2, help="COLMAP is stopped at this multiple of our time. 0 leaves it out.")
def main(sections: tuple[str, ...], data: Path | None, work: Path, seed: int, colmap_limit: float) -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every run would compile our modules again
    inputs = Inputs(data, work, seed, colmap_limit)
    for name in sections or SECTIONS:
        SECTIONS[name](inputs)


if __name__ == "__main__":
    main()
