"""The user's results folder, as `run`, `submit`, `correct` and `export` all fill it."""

import filecmp
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from houselayout_shared.contracts.errors import InvalidRequest

_LEVEL_PLAN = re.compile(r"plan-L\d+\.svg")  # not a copy that the user has named, such as plan-final.svg


@contextmanager
def replacing_results(capture: Path, out: Path) -> Iterator[Path]:
    """For a capture's results. The layout before them is kept only if a person has worked on it."""
    _check_apart(capture.resolve(), out.resolve())
    with publishing(out, keep_earlier=(out / "revisions").is_dir()) as folder:
        yield folder


@contextmanager
def publishing(out: Path, *, keep_earlier: bool) -> Iterator[Path]:
    """Gives a folder to write to. An earlier result in `out` is replaced only once the new one is whole."""
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out, prefix=".unfinished-") as folder:
        results = Path(folder)
        yield results
        if (out / "layout.json").exists():
            if keep_earlier and not filecmp.cmp(out / "layout.json", results / "layout.json", shallow=False):
                _keep_revision(out)
            _remove_stale(out, new_scan=(results / "mesh.ply").exists())
        for file in results.iterdir():
            file.replace(out / file.name)


def _check_apart(capture: Path, out: Path) -> None:
    """A result's mesh.ply would overwrite a capture of that name, or be read as part of the capture next time."""
    if out.is_relative_to(capture) or capture == out / "mesh.ply":
        raise InvalidRequest("output_in_capture", f"Choose an output folder apart from the capture: {out} is not.")


def _keep_revision(out: Path) -> None:
    folder = out / "revisions"
    folder.mkdir(exist_ok=True)
    last = max((int(kept.stem) for kept in folder.glob("*.json") if kept.stem.isdecimal()), default=0)
    shutil.copyfile(out / "layout.json", folder / f"{last + 1}.json")


def _remove_stale(out: Path, *, new_scan: bool) -> None:
    """The files that one result has and the next may lack."""
    for file in out.iterdir():
        if _LEVEL_PLAN.fullmatch(file.name) or (new_scan and file.name == "cameras.json"):
            file.unlink()
