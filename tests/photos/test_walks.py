import numpy as np
import pytest

from houselayout.geometry.transforms import affine
from houselayout.model.capture import Intrinsics
from houselayout.model.views import Camera
from houselayout.reconstruction.coherence import check_walks
from houselayout_shared.contracts.errors import CaptureRejected

TIMES = np.arange(0, 60, 0.25)


def walk(times, places):
    lens = Intrinsics(4, 3, 4, 4, 2, 1.5)
    return [Camera("a.mp4", lens, affine(np.eye(3), place), time) for time, place in zip(times, places, strict=True)]


def test_a_leap_is_rejected_with_its_seconds_but_a_long_gap_is_walked():
    places = np.outer(TIMES, [0.5, 0, 0])
    filmed = (TIMES < 20) | (TIMES > 35)
    check_walks(walk(TIMES[filmed], places[filmed]))
    places[~filmed] += [0, 5, 0]
    with pytest.raises(CaptureRejected, match="at second 19, 35,"):
        check_walks(walk(TIMES, places))
