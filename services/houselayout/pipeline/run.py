"""The whole method in one process."""

from pathlib import Path

from houselayout.model.progress import Progress, part
from houselayout.model.results import replacing_results
from houselayout.pipeline.export import export
from houselayout.pipeline.lay_out import lay_out
from houselayout.pipeline.reconstruct import SKELETON, reconstruct
from houselayout_shared.contracts.options import Options
from houselayout_shared.contracts.scene_graph import SceneGraph


def run(capture: Path, out: Path, options: Options, progress: Progress) -> SceneGraph:
    with replacing_results(capture, out) as results:
        reconstruct(capture, results, options, part(progress, 0.0, 0.7))
        graph = lay_out(results / SKELETON, part(progress, 0.7, 0.93))
        (results / SKELETON).unlink()
        progress("exporting", 0.93)
        export(graph, results)
    return graph
