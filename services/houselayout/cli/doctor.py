"""`houselayout doctor`."""

import os
import platform
import shutil
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from typing import TYPE_CHECKING

import click

from houselayout.cli.models import print_report
from houselayout_shared.contracts.errors import HouseLayoutError

if TYPE_CHECKING:
    from houselayout.reconstruction.learned.engines import Engines
    from houselayout.simulation.trials import Outcome

LIBRARIES = ("torch", "transformers", "open3d", "pycolmap", "nerfstudio", "gsplat", "onnxruntime")
MIN_LAYOUT_F1 = 0.9


@click.command()
def doctor() -> None:
    """Say what this machine has, and try each engine on a simulated room.

    Downloads nothing. Exits with 1 if an engine fails.
    """
    from houselayout.reconstruction.learned.checking import checked_engines
    from houselayout.reconstruction.learned.settings import model_settings

    settings = model_settings()
    for heading, text in _machine():
        click.echo(f"{heading:<12}{text}")
    engines = checked_engines(settings.model_copy(update={"download_models": False, "require_models": ()}))
    print_report(engines.report())
    click.echo("\nAgainst the truth of a simulated room:")
    failed = [name for name, trial in _trials(engines) if not _passes(name, trial)]
    if failed := failed + [job for job in settings.require_models if job in engines.faults]:
        raise HouseLayoutError("engine_failed", f"These do not work here: {', '.join(failed)}.")


def _machine() -> Iterator[tuple[str, str]]:
    import psutil
    import torch

    memory = psutil.virtual_memory().total / 2**30
    yield (
        "Machine",
        f"{platform.platform()}, {os.cpu_count()} cores, {memory:.0f} GiB, Python {platform.python_version()}",
    )
    if torch.cuda.is_available():
        card = torch.cuda.get_device_properties(0)
        yield "GPU", f"{card.name}, {card.total_memory / 2**30:.0f} GiB, CUDA {torch.version.cuda}"
    elif shutil.which("nvidia-smi"):
        yield "GPU", f"none that torch can use: it needs a driver for CUDA {torch.version.cuda} (see nvidia-smi)"
    else:
        yield "GPU", "none"
    yield "Libraries", ", ".join(map(_library, LIBRARIES))


def _library(name: str) -> str:
    try:
        return f"{name} {version(name)}"
    except PackageNotFoundError:
        return f"no {name}"


def _trials(engines: "Engines") -> Iterator[tuple[str, Callable[[], "Outcome"]]]:
    from houselayout.reconstruction.stereo.depth import best_device
    from houselayout.simulation.trials import Trials

    trials = Trials()
    yield "layout", _layout
    yield "stereo", partial(trials.stereo, best_device())
    if engines.depth:
        yield "depth", partial(trials.depth, engines.depth)
    if engines.labels:
        yield "labels", partial(trials.labels, engines.labels)
    if engines.splats:
        yield "splats", partial(trials.splats, engines.splats)


def _passes(name: str, trial: Callable[[], "Outcome"]) -> bool:
    start = time.perf_counter()
    try:
        outcome = trial()
    except Exception as error:
        click.echo(f"{name.capitalize():<12}FAILED  {type(error).__name__}: {error}")
        return False
    verdict = "ok" if outcome.passed else "FAILED"
    click.echo(f"{name.capitalize():<12}{verdict:<8}{outcome.figures} ({time.perf_counter() - start:.1f} s)")
    return outcome.passed


def _layout() -> "Outcome":
    """The whole pipeline, from a laser scan."""
    import tempfile
    from pathlib import Path

    from houselayout.evaluation.comparison import compare
    from houselayout.model.progress import silent
    from houselayout.pipeline.run import run
    from houselayout.simulation.building import build
    from houselayout.simulation.captures import write_building
    from houselayout.simulation.trials import Outcome
    from houselayout_shared.contracts.options import Options

    with tempfile.TemporaryDirectory(prefix="houselayout-") as folder:
        room, out = Path(folder, "room"), Path(folder, "out")
        write_building(build(0, "one-room"), room, ["cloud.laz"])
        run(room / "cloud.laz", out, Options(), silent)
        f1 = compare(room, {"ours": out})["ours"].scenes["room"]["structures_f1@0.5"]
    return Outcome(f1 >= MIN_LAYOUT_F1, f"structures score {f1:.2f} F1")
