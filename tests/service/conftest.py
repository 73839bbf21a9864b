import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from houselayout.local.daemon import stop_together
from tests.support.deployment import eventually, is_running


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


@pytest.fixture
def diary(tmp_path):
    diary = Diary(tmp_path / "diary")
    yield diary
    diary.release()


@pytest.fixture
def listener():
    """A loopback server that gives its `answers` in turn, and keeps what it has `received`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            server.received.append((self.path, dict(self.headers), body))
            status, content = server.answers.pop(0)
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(content)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received, server.url = [], f"http://127.0.0.1:{server.server_port}/hook"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()
