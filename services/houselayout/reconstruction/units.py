"""The capture's unit of length, from the heights of its storeys and doors."""

from dataclasses import dataclass

import numpy as np

from houselayout.geometry.arrays import Floats
from houselayout.reconstruction.heights import ceiling_heights, lintel_heights, total_height
from houselayout.reconstruction.samples import Samples
from houselayout_shared.contracts.errors import CaptureRejected
from houselayout_shared.contracts.options import Options
from houselayout_shared.contracts.scene_graph import Notice, Scale

METRES_PER_UNIT = {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048, "in": 0.0254}
SENSOR_SCALE = Scale(source="sensor", uncertainty=0.01)
REFERENCE_SCALE = Scale(source="reference", uncertainty=0.02)

USUAL_CEILING_M = 2.6
ROOM_HEIGHTS_M = (1.7, 25.0)
DOOR_HEIGHTS_M = (1.9, 2.25)
MAX_STATED_CEILING_ERROR = 0.06  # within this, a stated height picks the unit and the sensor keeps the scale

_NAMES = {"m": "metres", "cm": "centimetres", "mm": "millimetres", "ft": "feet", "in": "inches"}
_LOG_PRIORS = {"m": -1.0, "cm": -2.0, "mm": -2.0, "ft": -2.5, "in": -3.0}


@dataclass(frozen=True)
class Units:
    metres: float  # in one of the capture's units
    scale: Scale = SENSOR_SCALE
    notes: tuple[Notice, ...] = ()


def find_units(samples: Samples, up: Floats, options: Options, likely: float = 1.0) -> Units:
    """`likely` is the metres in a unit that is taken unless the heights speak against it."""
    ceilings, height = ceiling_heights(samples, up), total_height(samples, up)
    if options.units:
        _check_height(height * METRES_PER_UNIT[options.units], f"Read in {_NAMES[options.units]}, the scan is")
        return Units(METRES_PER_UNIT[options.units])
    if options.ceiling_height and ceilings:
        return _from_stated_ceiling(ceilings, options.ceiling_height, likely)
    lintels = lintel_heights(samples, up)
    priors = {METRES_PER_UNIT[name]: prior for name, prior in _LOG_PRIORS.items()} | {likely: 0.0}
    scores = {
        metres: prior + _likelihood([ceiling * metres for ceiling in ceilings], height * metres, lintels * metres)
        for metres, prior in priors.items()
    }
    best = max(scores, key=scores.__getitem__)
    if not np.isfinite(scores[best]):
        raise CaptureRejected(
            "no_room",
            f"The scan is {height:.3g} units high, which is no room in metres, feet, inches, centimetres or "
            "millimetres. Scan whole rooms, from floor to ceiling. If it has no true scale, give the ceiling's height.",
        )
    if best == likely:
        return Units(best)
    name = next(_NAMES[name] for name, metres in METRES_PER_UNIT.items() if metres == best)
    message = f"The coordinates were read as {name}, from the rooms' height. Give the units if that is wrong."
    return Units(best, notes=(Notice(code="units_inferred", message=message),))


def storey_likeness(length: float) -> float:
    """From 0 to 1: how like a room's height this is, in the unit that suits it best."""
    return float(np.exp(max(_as_storey(length * metres) for metres in METRES_PER_UNIT.values()) / 2))


def _from_stated_ceiling(ceilings: list[float], stated: float, likely: float) -> Units:
    for ceiling in ceilings:
        for metres in (likely, *METRES_PER_UNIT.values()):
            if abs(ceiling * metres / stated - 1) < MAX_STATED_CEILING_ERROR:
                return Units(metres)
    message = f"The ceiling is {ceilings[0]:.4g} units high in the scan, which was scaled to make that {stated:g} m."
    return Units(stated / ceilings[0], REFERENCE_SCALE, (Notice(code="rescaled", message=message),))


def _likelihood(ceilings: list[float], height: float, lintels: Floats) -> float:
    """Log-likelihood that these lengths are metres."""
    if height < ROOM_HEIGHTS_M[0] * 0.7:
        return -np.inf
    # Without a ceiling in view, the top of the walls stands in for it.
    storey = max([_as_storey(height) - 2.0, *(_as_storey(ceiling) - rank for rank, ceiling in enumerate(ceilings))])
    if not ceilings and 1.2 < height < ROOM_HEIGHTS_M[0]:
        storey = -8.0
    low, high = DOOR_HEIGHTS_M
    doors = np.count_nonzero((lintels > low) & (lintels < high))
    others = np.count_nonzero((lintels > 2 * low - high) & (lintels < low))
    return storey + 4.0 * float(np.clip((doors - others) / (0.35 * len(lintels) + 5), 0, 1))


def _as_storey(height: float) -> float:
    if not ROOM_HEIGHTS_M[0] <= height <= ROOM_HEIGHTS_M[1]:
        return -np.inf
    excess = float(np.log(height / USUAL_CEILING_M))
    return -0.5 * (excess / 0.15) ** 2 if excess < 0 else -4.0 * excess  # halls are rare, but crawl spaces rarer


def _check_height(height: float, start: str) -> None:
    if not 1.0 < height < 500:
        raise CaptureRejected(
            "wrong_units", f"{start} {height:.3g} m high. Leave the units out, or give the right ones."
        )
