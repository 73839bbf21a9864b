"""The whole method in one process."""

import tempfile
from pathlib import Path

from houselayout.model.progress import Progress, part
from houselayout.pipeline.export import export
from houselayout.pipeline.lay_out import lay_out
from houselayout.pipeline.reconstruct import SKELETON, reconstruct
from houselayout_shared.contracts.errors import InvalidRequest
from houselayout_shared.contracts.options import Options
from houselayout_shared.contracts.scene_graph import SceneGraph

_SOMETIMES_WRITTEN = ("cameras.json", "plan-*.svg")


def run(capture: Path, out: Path, options: Options, progress: Progress) -> SceneGraph:
    """An earlier result in `out` is replaced only once the new one is whole."""
    _check_apart(capture.resolve(), out.resolve())
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out, prefix=".unfinished-") as folder:
        results = Path(folder)
        reconstruct(capture, results, options, part(progress, 0.0, 0.7))
        graph = lay_out(results / SKELETON, part(progress, 0.7, 0.93))
        (results / SKELETON).unlink()
        progress("exporting", 0.93)
        export(graph, results)
        _publish(results, out)
    return graph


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
