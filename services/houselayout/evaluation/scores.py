"""All metrics of one prediction, and their means over buildings."""

from collections.abc import Sequence

import numpy as np

from houselayout.evaluation.areas import area_errors
from houselayout.evaluation.depth import depth_errors
from houselayout.evaluation.entities import Entity, Prediction
from houselayout.evaluation.joining import joined
from houselayout.evaluation.matching import THRESHOLDS_M, corner_distances, f1_scores, hausdorff_distances
from houselayout.evaluation.truths import Truth

Scores = dict[str, float]  # a metric that the truth cannot give is left out
MIN_STRUCTURE_M2 = 0.7


def score(truth: Truth, prediction: Prediction, join: bool = False) -> Scores:
    """With `join`, structures that touch in one plane are joined on both sides first. The paper does not do that."""
    wanted, found = truth.layout, prediction.layout
    f1 = {
        "structures": f1_scores(
            _counted(wanted.structures, join), _counted(found.structures, join), hausdorff_distances
        ),
        "doors": f1_scores(wanted.doors, found.doors, corner_distances),
        "windows": f1_scores(wanted.windows, found.windows, corner_distances),
        "stairs": f1_scores(wanted.stairs, found.stairs, hausdorff_distances),
    }
    scores: Scores = {}
    for name, values in f1.items():
        scores |= {f"{name}_f1@0.5": values[THRESHOLDS_M.index(0.5)], f"{name}_average_f1": values.mean()}
    if truth.views and len(errors := depth_errors(wanted.structures, found.structures, truth.views)):
        scores |= {f"depth_within_{cm}cm_pct": 100 * (errors <= cm / 100).mean() for cm in (5, 10)}
    scores["vertices"] = sum(len(e.vertices) for e in found.structures + found.doors + found.windows + found.stairs)
    if errors_of_area := area_errors(wanted.floors, found.floors, prediction.scale):
        scores["median_area_error_pct"] = 100 * np.median(errors_of_area)
    if truth.levels is not None:
        scores["levels_exact"] = truth.levels == prediction.levels
    return {name: float(value) for name, value in scores.items()}


def mean_scores(buildings: Sequence[Scores]) -> Scores:
    """Each metric over the buildings that have it."""
    names = dict.fromkeys(name for scores in buildings for name in scores)
    return {name: float(np.mean([scores[name] for scores in buildings if name in scores])) for name in names}


def _counted(structures: list[Entity], join: bool) -> list[Entity]:
    return [entity for entity in (joined(structures) if join else structures) if entity.area > MIN_STRUCTURE_M2]
