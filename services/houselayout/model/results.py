"""The user's results folder, as `run` and `submit` both fill it."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from houselayout_shared.contracts.errors import InvalidRequest

_SOMETIMES_WRITTEN = ("cameras.json", "plan-*.svg")


@contextmanager
def replacing_results(capture: Path, out: Path) -> Iterator[Path]:
    """Gives a folder to write to. An earlier result in `out` is replaced only once the new one is whole."""
    _check_apart(capture.resolve(), out.resolve())
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out, prefix=".unfinished-") as folder:
        yield Path(folder)
        _publish(Path(folder), out)


def _check_apart(capture: Path, out: Path) -> None:
    """A result's mesh.ply would overwrite a capture of that name, or be read as part of the capture next time."""
    if out.is_relative_to(capture) or capture == out / "mesh.ply":
        raise InvalidRequest("output_in_capture", f"Choose an output folder apart from the capture: {out} is not.")


def _publish(results: Path, out: Path) -> None:
    if (out / "layout.json").exists():
        for stale in (file for pattern in _SOMETIMES_WRITTEN for file in out.glob(pattern)):
            stale.unlink()
    for file in results.iterdir():
        file.replace(out / file.name)
