import numpy as np
import torch

from houselayout.reconstruction.stereo.eyes import eye_of
from houselayout.reconstruction.stereo.sweep import Sweep, estimate_depths
from houselayout.simulation.rendering import pinhole
from tests.learned.corner import corner_views


def test_sweeps_of_any_shape_come_out_of_a_batch_as_they_do_alone():
    sweeps, cpu = [], torch.device("cpu")
    for size, max_nearness in (((96, 64), 2.0), ((64, 96), 12.0), ((40, 30), 1.5)):
        reference, *sources = map(eye_of, corner_views(pinhole(*size))[0])
        sweeps.append(Sweep(reference, sources, max_nearness))
    for sweep, (depth, shown) in zip(sweeps, estimate_depths(sweeps, cpu), strict=True):
        [(depth_alone, shown_alone)] = estimate_depths([sweep], cpu)
        assert shown.any()
        assert np.array_equal(depth, depth_alone)
        assert np.array_equal(shown, shown_alone)
