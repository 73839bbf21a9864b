"""One measurement of a model's scale."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Estimate:
    metres_per_unit: float
    sigma: float  # as a fraction
    basis: str  # in words, for the user


def combined(estimates: Sequence[Estimate]) -> Estimate:
    """Their weighted mean; less sure than its parts promise where they disagree."""
    logs = np.log([estimate.metres_per_unit for estimate in estimates])
    weights = np.array([estimate.sigma**-2 for estimate in estimates])
    mean = np.average(logs, weights=weights)
    scatter = weights @ (logs - mean) ** 2 / max(len(logs) - 1, 1)
    sigma = np.sqrt(max(scatter, 1) / weights.sum())
    return Estimate(float(np.exp(mean)), float(sigma), ", ".join(estimate.basis for estimate in estimates))
