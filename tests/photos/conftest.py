from functools import cache

import pytest

from houselayout.reconstruction.scale.sheet import sheet_image
from houselayout.simulation.building import build
from houselayout.simulation.filming import Film, Shoot
from houselayout.simulation.rendering import lay_sheet, pinhole


@pytest.fixture(scope="package", autouse=True)
def no_detector():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOUSELAYOUT_OBJECT_MODEL", "none")
        yield


@pytest.fixture(scope="session")
def film():
    """One furnished room with the marker on its floor. Each picture is rendered once."""
    building = build(3, "one-room")
    film = Film(building, Shoot(lens=pinhole(480, 360), sheets=(lay_sheet(building, sheet_image(), (0.21, 0.297)),)))
    film.renderer.image = _remembering(film.renderer.image, film)
    return film


def _remembering(render, film):
    poses = {pose.tobytes(): pose for pose in film.poses}
    remembered = cache(lambda key: render(poses[key], film.lens))
    return lambda pose, lens: remembered(pose.tobytes())
