import os

import pytest

from houselayout.simulation.building import build
from houselayout.simulation.filming import Film, Shoot
from houselayout.simulation.rendering import pinhole


@pytest.fixture(autouse=True)
def no_model_settings(monkeypatch):
    for name in [
        name for name in os.environ if name.startswith("HOUSELAYOUT_") and ("MODEL" in name or "SPLAT" in name)
    ]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOUSELAYOUT_OBJECT_MODEL", "none")


@pytest.fixture(scope="session")
def film():
    """One room, in small pictures."""
    return Film(build(1, "one-room"), Shoot(lens=pinhole(128, 96), pace=2))


@pytest.fixture(scope="session")
def tiny_models(tmp_path_factory):
    from tests.learned import tiny

    return tiny.save_all(tmp_path_factory.mktemp("models"))
