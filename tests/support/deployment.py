"""Real servers, gateways and workers as processes on loopback, for tests and benchmarks to use and to break."""

import json
import sys
import tempfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil
from sqlalchemy import insert

from houselayout.local.daemon import stop_together
from houselayout.local.data_folder import free_ports
from houselayout.local.programs import installed_programs
from houselayout.local.servers import local_servers
from houselayout.local.service import wait_until_ready
from houselayout_shared.backends import lifecycle
from houselayout_shared.backends.keys import add_key, new_key
from houselayout_shared.backends.revisions import add_revision
from houselayout_shared.backends.services import open_backends
from houselayout_shared.backends.tables import captures
from houselayout_shared.contracts.captures import ACTIVE
from houselayout_workers.settings import WorkerSettings

STAND_IN = Path(__file__).with_name("stand_in.py")
PATIENCE_S = 120  # only ever used up by a test that fails
SETTINGS = {"tick_s": "0.25", "webhook_hosts": "127.0.0.1", "webhook_private_networks": "127.0.0.1"}


def eventually(condition, patience_s=PATIENCE_S):
    deadline = time.monotonic() + patience_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.05)
    return result


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@contextmanager
def deployed(data, **settings):
    deployment = Deployment(data, SETTINGS | settings)
    try:
        deployment.servers.start()
        yield deployment
    finally:
        stop_together(deployment.started, 0)
        deployment.backends.database.dispose()
        deployment.servers.stop()


class Deployment:
    def __init__(self, data, settings):
        self.servers = local_servers(installed_programs(print), data)
        self.started = []
        self._settings = settings
        found_by = {
            name.removeprefix("HOUSELAYOUT_").lower(): value for name, value in self.servers.environment.items()
        }
        self.settings = WorkerSettings(**found_by, **settings)
        self.backends = open_backends(self.settings)

    def gateway(self, **settings):
        (port,) = free_ports(1)
        daemon = self._start(self._python("gateway", "houselayout_api", port=str(port), **settings))
        daemon.url = f"http://127.0.0.1:{port}"
        wait_until_ready(daemon, daemon.url)
        return daemon

    def worker(self, queue, **settings):
        return self._start(self._python(queue, "houselayout_workers", queue, **settings))

    def stand_in_worker(self, queue, **settings):
        daemon = self._python(queue, "", **settings)
        daemon.command = [sys.executable, str(STAND_IN), "worker", queue]
        return self._start(daemon)

    def caller(self, gateway, organisation=None):
        """Of a new organisation, unless one is named."""
        return Caller(self, gateway.url, organisation or uuid.uuid4().hex)

    def _python(self, name, *command, **settings):
        return self.servers.python(f"{name}-{len(self.started)}", *command, **self._settings | settings)

    def _start(self, daemon):
        self.started.append(daemon)
        daemon.start()
        return daemon


class Caller:
    def __init__(self, deployment, url, organisation):
        self.deployment, self.url, self.organisation, self.key = deployment, url, organisation, new_key()
        with deployment.backends.database.begin() as db:
            add_key(db, self.key, organisation, "test")
        headers = {"Authorization": f"Bearer {self.key}"}
        self.client = httpx.Client(base_url=url, headers=headers, timeout=PATIENCE_S, trust_env=False, verify=False)

    def post(self, files, headers=None, **fields):
        parts = [("files", (name, content)) for name, content in files.items()]
        return self.client.post("/v1/captures", files=parts, data=fields, headers=headers)

    def send(self, script=None, files=None, **fields):
        """Returns the id of a capture for the stand-in stage."""
        response = self.post({"script.json": json.dumps(script or {}, default=str).encode(), **(files or {})}, **fields)
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def capture(self, capture_id):
        """Waits while a backend is away."""

        def answer():
            response = self.client.get(f"/v1/captures/{capture_id}")
            return response.status_code != 503 and response.raise_for_status().json()

        return eventually(answer)

    def ended(self, capture_id):
        return eventually(lambda: (capture := self.capture(capture_id))["status"] not in ACTIVE and capture)

    def file(self, capture_id, name, **parameters):
        return self.client.get(f"/v1/captures/{capture_id}/files/{name}", params=parameters).raise_for_status()

    def seeded(self, graph, extra_files=None):
        """Returns the id of a capture that has succeeded with this layout and its real exports."""
        from houselayout.pipeline.export import export

        backends, capture_id = self.deployment.backends, uuid.uuid4()
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            export(graph, folder)
            for file_name, content in (extra_files or {}).items():
                (folder / file_name).write_bytes(content)
            files = {path.name: backends.objects.put_file(capture_id, path) for path in folder.iterdir()}
        with backends.database.begin() as db:
            db.execute(insert(captures).values(id=capture_id, organisation=self.organisation, status="running"))
            add_revision(db, capture_id, "pipeline", graph.model_dump(mode="json"), files)
            lifecycle.finish(db, capture_id, "succeeded")
        return str(capture_id)
