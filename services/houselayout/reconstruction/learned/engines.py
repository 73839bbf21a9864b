"""The learned engines that this machine can run, and what became of each in one job."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

from houselayout.geometry.arrays import Floats, Ints, Pixels
from houselayout.model.views import Camera
from houselayout.reconstruction.learned.settings import JOBS, Job, ModelSettings, gpu_memory_gib, model_settings
from houselayout.reconstruction.learned.weights import ONNX_FILE, ModelUnavailable, is_folder, locate, obtain

RESULT_KEYS: dict[Job, str] = {"depth": "depth_model", "labels": "segmentation", "splats": "splats"}


class DepthModel(Protocol):
    scale_sigma: float  # of its metres over a whole building, as a fraction

    def __call__(self, picture: Pixels, camera: Camera, /) -> Floats:
        """(h, w) z-depth in metres, for an upright RGB picture through a pinhole lens."""


LabelModel = Callable[[Pixels, Camera], Ints]  # likewise, each pixel's `Category`
SplatTrainer = Callable[[Path, int], None]  # on a part's folder, with at most this many splats


@dataclass
class Engines:
    depth: DepthModel | None = None
    labels: LabelModel | None = None
    splats: SplatTrainer | None = None
    names: dict[Job, str] = field(default_factory=dict)
    faults: dict[Job, str] = field(default_factory=dict)  # why one that was wanted is not used
    required: tuple[Job, ...] = ()

    @contextmanager
    def attempting(self, job: Job) -> Iterator[None]:
        """The work goes on without an engine that fails, unless the operator requires it."""
        try:
            yield
        except Exception as error:
            self.faults[job] = str(error).strip().partition("\n")[0] or type(error).__name__
            if job in self.required:
                raise ModelUnavailable(
                    f"HOUSELAYOUT_REQUIRE_MODELS has {job}, which cannot be met. {self.state(job)}."
                ) from error

    def state(self, job: Job) -> str:
        fault = f"not used, as {self.faults[job]}" if job in self.faults else ""
        return ": ".join(filter(None, (self.names.get(job), fault)))

    def report(self) -> dict[str, str]:
        """For the operator."""
        report: dict[str, str] = {job: self.state(job) for job in JOBS}
        for job, model in (("depth", self.depth), ("labels", self.labels)):
            if device := getattr(model, "device", None):
                report[job] += f", on {device}"
        return report

    def for_result(self) -> dict[str, str]:
        """A result goes to customers, who need not know the server's folders and addresses."""
        return {RESULT_KEYS[job]: re.sub(r"\S*/\S*/\S*", "...", self.state(job)) for job in self.names}


def load_engines(jobs: Sequence[Job] = JOBS, settings: ModelSettings | None = None) -> Engines:
    """Without weights or CUDA, this imports nothing heavy and takes no time."""
    settings = settings or model_settings()
    engines = Engines(required=settings.require_models)
    for job in jobs:
        with engines.attempting(job):
            if job == "splats":
                _load_splats(engines, settings)
            else:
                _load_model(engines, job, settings)
    return engines


def _load_model(engines: Engines, job: Job, settings: ModelSettings) -> None:
    if not (candidates := settings.candidates(job)):
        raise ModelUnavailable("it is switched off")
    name = next((name for name in candidates if locate(name)), candidates[0])
    engines.names[job] = Path(name).name if is_folder(name) else name
    folder = obtain(name, settings.downloads(job))
    if job == "depth" and (folder / ONNX_FILE).exists() and not any(folder.glob("*.safetensors")):
        if not find_spec("onnxruntime"):
            raise ModelUnavailable("it needs the extra houselayout[metric3d]")
        from houselayout.reconstruction.learned.metric3d import Metric3D

        engines.depth = Metric3D(folder / ONNX_FILE)
        return
    from houselayout.reconstruction.learned.networks import TransformersDepth, TransformersLabels

    if job == "depth":
        engines.depth = TransformersDepth(folder)
    else:
        engines.labels = TransformersLabels(folder)


def _load_splats(engines: Engines, settings: ModelSettings) -> None:
    if not settings.splats:
        raise ModelUnavailable("it is switched off")
    if not gpu_memory_gib():
        raise ModelUnavailable("there is no CUDA device")
    engines.names["splats"] = "nerfstudio, houselayout-splats"
    if not find_spec("nerfstudio"):
        raise ModelUnavailable("it needs the extra houselayout[splats]")
    from houselayout.reconstruction.splats.process import train_in_process

    engines.splats = train_in_process
