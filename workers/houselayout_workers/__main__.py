"""Runs a worker: `python -m houselayout_workers gpu|cpu|quick`."""

import sys

import click

from houselayout_workers.models import prepare_models
from houselayout_workers.worker import work_on_calls, work_on_jobs


@click.command()
@click.argument("queue", type=click.Choice(["gpu", "cpu", "quick"]))
def main(queue: str) -> None:
    """gpu reconstructs, on the CPU where there is no GPU; cpu lays out; quick corrects and finds routes."""
    if queue == "gpu":
        work_on_jobs("gpu", [sys.executable, "-m", "houselayout_workers.stages.reconstruct"], prepare_models)
    elif queue == "cpu":
        work_on_jobs("cpu", [sys.executable, "-m", "houselayout_workers.stages.lay_out"])
    else:
        # Only this worker holds geometry in its own process.
        from houselayout.pipeline.export import warm_up
        from houselayout_workers.calls import serve_call

        warm_up()
        work_on_calls(serve_call)


main()
