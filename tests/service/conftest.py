import json

import psutil
import pytest

from houselayout.local.daemon import stop_together
from tests.support.deployment import eventually


@pytest.fixture(scope="module")
def workers(deployment):
    started = {queue: deployment.stand_in_worker(queue) for queue in ("gpu", "cpu")}
    yield started
    stop_together(started.values(), 0)


@pytest.fixture
def caller(deployment, gateway):
    return deployment.caller(gateway)


class Diary:
    """What the stand-in stage has done, and the means to let it go on."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()

    def script(self, **acts):
        return {"diary": str(self.folder), **acts}

    def runs(self, queue):
        path = self.folder / queue
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

    def wait_for_run(self, queue, number=1):
        return eventually(lambda: self.runs(queue)[number - 1 :])[0]

    def release(self):
        (self.folder / "released").touch()

    def assert_no_process_is_left(self):
        pids = [pid for queue in ("gpu", "cpu") for run in self.runs(queue) for pid in run["pids"]]
        assert pids
        eventually(lambda: not any(map(is_running, pids)))


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def diary(tmp_path):
    diary = Diary(tmp_path / "diary")
    yield diary
    diary.release()
