"""Loads the engines and runs each model once, as a worker does before it takes a job.

`python -m houselayout.reconstruction.learned.checking` prints the outcome as JSON.
"""

import json

import numpy as np

from houselayout.model.capture import Intrinsics
from houselayout.model.views import Camera
from houselayout.reconstruction.learned.engines import Engines, load_engines
from houselayout.reconstruction.learned.settings import JOBS, ModelSettings, model_settings
from houselayout.reconstruction.learned.weights import ModelUnavailable
from houselayout.reconstruction.splats.process import check_gsplat
from houselayout_shared.contracts.errors import HouseLayoutError

LENS = Intrinsics(640, 480, 500, 500, 320, 240)


def checked_engines(settings: ModelSettings) -> Engines:
    """One that fails is taken out, or raises if it is required."""
    engines = load_engines(JOBS, settings)
    picture = np.random.default_rng(0).integers(256, size=(LENS.height, LENS.width, 3), dtype=np.uint8)
    for job, model in zip(JOBS, (engines.depth, engines.labels), strict=False):
        if model:
            with engines.attempting(job):
                answer = model(picture, Camera("check", LENS, np.eye(4)))
                if answer.shape != picture.shape[:2] or not np.isfinite(answer).all():
                    raise ModelUnavailable("it gives no number for each pixel")
    if engines.splats:
        with engines.attempting("splats"):
            check_gsplat()
    for job in engines.faults:
        setattr(engines, job, None)
    return engines


def check_detector(settings: ModelSettings) -> str:
    """The state of the object detector, which jobs load for themselves and can do without."""
    from houselayout.reconstruction.sightings.objects import Detector

    if settings.detector == "none":
        return "not used, as it is switched off"
    try:
        return Detector(settings).name
    except (ModelUnavailable, OSError, ValueError) as error:
        return f"{settings.detector}: not used, as {str(error).splitlines()[0]}"


if __name__ == "__main__":
    try:
        print(json.dumps(checked_engines(model_settings()).report()))
    except HouseLayoutError as error:
        raise SystemExit(error.message) from None
