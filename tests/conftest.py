"""One set of real servers for the whole run, started when a test first needs it."""

import pytest


@pytest.fixture(scope="session")
def deployment(tmp_path_factory):
    from tests.support.deployment import deployed

    with deployed(tmp_path_factory.mktemp("deployment")) as deployment:
        yield deployment


@pytest.fixture(scope="session")
def gateway(deployment):
    return deployment.gateway()


@pytest.fixture(scope="session")
def quick_worker(deployment):
    return deployment.worker("quick")


@pytest.fixture(scope="session")
def service(deployment, quick_worker, gateway):
    """A caller (`url`, `key`, `client`, `seeded`) of a gateway with the real worker for corrections and routes."""
    return deployment.caller(gateway)
