"""How well floor areas are measured. A space is a connected floor, whether a method cuts it into rooms or not."""

import numpy as np
import shapely

from houselayout.evaluation.entities import Entity
from houselayout.evaluation.joining import joined

MIN_SPACE_M2 = 1.0
SAME_LEVEL_M = 0.3
MIN_OVERLAP = 0.5  # intersection over union


def area_errors(truth: list[Entity], predicted: list[Entity], scale: float) -> list[float]:
    """For each true space, the relative error of its area in the method's own metres; 1 where it was not found."""
    found = _spaces(predicted)
    errors = []
    for height, space in _spaces(truth):
        near = (other for z, other in found if abs(z - height) < SAME_LEVEL_M)
        match = next((other for other in near if (other & space).area > MIN_OVERLAP * (other | space).area), None)
        errors.append(1.0 if match is None else abs(match.area * scale**2 / space.area - 1))
    return errors


def _spaces(floors: list[Entity]) -> list[tuple[float, shapely.Geometry]]:
    return [
        (float(np.mean(floor.vertices[:, 2])), shapely.union_all(shapely.polygons(floor.triangles[..., :2])))
        for floor in joined(floors)
        if floor.area > MIN_SPACE_M2
    ]
