"""The GPU job."""

from pathlib import Path

from houselayout.model.progress import Progress
from houselayout.pipeline.reconstruct import reconstruct
from houselayout_shared.contracts.options import Options
from houselayout_workers.stages.protocol import KEPT, OUTPUTS, capture_in, serve_one_job


def run(folder: Path, options: Options, progress: Progress) -> None:
    reconstruct(capture_in(folder), folder / OUTPUTS, options, progress, folder / KEPT)


if __name__ == "__main__":
    serve_one_job(run)
