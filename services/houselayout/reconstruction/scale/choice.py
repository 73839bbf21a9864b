"""Which source gives the scale: the sensor, the marker, a length from the caller, or the usual sizes of things."""

from dataclasses import dataclass

import numpy as np

from houselayout.reconstruction.scale.estimate import Estimate, combined
from houselayout.reconstruction.units import SENSOR_SCALE
from houselayout_shared.contracts.options import Options
from houselayout_shared.contracts.scene_graph import Notice, Scale

SIGMAS_IN_BOUND = 1.645  # 90%
CAMERA_HEIGHT_SIGMA = 0.03  # nobody knows the height of their hand to better than a few centimetres
CEILING_HEIGHT_SIGMA = 0.012
MAX_DISAGREEMENT_SIGMAS = 3.0
MAX_MODEL_SIGMAS = 2.0  # from the usual sizes of things
BETTER_SCALE = (
    "Film the sheet from `houselayout marker`, give the camera or ceiling height, or correct one known length."
)


@dataclass(frozen=True)
class Cues:
    """What a capture says about its own size. Heights are in its own unit."""

    assumed: Estimate
    camera_height: float | None
    ceiling_height: float | None
    marker: Estimate | None
    sensor: float | None  # metres per unit, where the poses came in metres
    model: Estimate | None = None  # from a metric depth model


def choose_scale(cues: Cues, options: Options) -> tuple[float, Scale, list[Notice]]:
    """Metres per unit, how the result describes them, and what the user should know."""
    stated, notices = [], []
    for name, given, found, sigma, surface in (
        ("camera height", options.camera_height, cues.camera_height, CAMERA_HEIGHT_SIGMA, "floor"),
        ("ceiling height", options.ceiling_height, cues.ceiling_height, CEILING_HEIGHT_SIGMA, "level ceiling"),
    ):
        if given and found:
            stated.append(Estimate(given / found, sigma, f"the {name} given"))
        elif given:
            message = f"The {name} was not used, since too little {surface} was seen."
            notices.append(Notice(code="height_unused", message=message))
    if cues.sensor:
        return cues.sensor, SENSOR_SCALE, []
    if not cues.marker and not stated and cues.model and _sigmas_apart(cues.model, cues.assumed) < MAX_MODEL_SIGMAS:
        best = combined([cues.model, cues.assumed])
        message = f"The scale is estimated ({best.basis}), so lengths may be off by {_bound(best):.0%}. {BETTER_SCALE}"
        notices.append(Notice(code="scale_estimated", message=message))
        return best.metres_per_unit, Scale(source="model", uncertainty=_bound(best)), notices
    if not cues.marker and not stated:
        bound = _bound(cues.assumed)
        message = (
            f"The scale is assumed from usual sizes ({cues.assumed.basis}), so lengths may be off by {bound:.0%}. "
            + BETTER_SCALE
        )
        notices.append(Notice(code="scale_assumed", message=message))
        return cues.assumed.metres_per_unit, Scale(source="assumed", uncertainty=bound), notices
    best = cues.marker or combined(stated)
    for other in (*stated, cues.assumed):
        ratio = other.metres_per_unit / best.metres_per_unit
        if _sigmas_apart(best, other) > MAX_DISAGREEMENT_SIGMAS:
            message = f"The scale comes from {best.basis}. By {other.basis}, lengths would differ by {ratio - 1:+.0%}."
            notices.append(Notice(code="scale_disputed", message=message))
    return best.metres_per_unit, Scale(source="reference", uncertainty=_bound(best)), notices


def _sigmas_apart(one: Estimate, other: Estimate) -> float:
    return float(abs(np.log(one.metres_per_unit / other.metres_per_unit)) / np.hypot(one.sigma, other.sigma))


def _bound(estimate: Estimate) -> float:
    return round(float(np.expm1(SIGMAS_IN_BOUND * estimate.sigma)), 4)
