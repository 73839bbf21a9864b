"""The CPU job."""

from pathlib import Path

from houselayout.model.progress import Progress, part
from houselayout.pipeline.export import export, warm_up
from houselayout.pipeline.lay_out import lay_out
from houselayout_shared.contracts.options import Options
from houselayout_workers.stages.protocol import INPUTS, OUTPUTS, SKELETON, serve_one_job

EXPORT_STARTS_AT = 0.8


def run(folder: Path, _options: Options, progress: Progress) -> None:
    graph = lay_out(folder / INPUTS / SKELETON, part(progress, 0, EXPORT_STARTS_AT))
    progress("exporting", EXPORT_STARTS_AT)
    export(graph, folder / OUTPUTS)


if __name__ == "__main__":
    warm_up()
    serve_one_job(run)
