"""`houselayout serve`: its start, what it adds to a job, and its quick calls."""

import json
import os
import secrets
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median

import httpx
import psutil

from benchmarks.timing.inputs import SIMULATED_CAMERA_HEIGHT_M, Case, Inputs
from benchmarks.timing.processes import HOUSELAYOUT, peak_memory
from benchmarks.timing.runs import run
from benchmarks.timing.tables import against, heading, row
from houselayout.local.data_folder import free_ports
from houselayout_shared.contracts.captures import ACTIVE

ADDED_TARGET_S = 3
POLL_EVERY_S = 0.1
IDLE_WINDOW_S, IDLE_CPU_S = 0.5, 0.1
CALLS = 5


def over_http(inputs: Inputs) -> None:
    house = inputs.simulated("house", "cloud.laz")
    cases = [
        inputs.simulated("one-room", "cloud.laz"),
        house,
        *(inputs.simulated("house", kind) for kind in ("mesh.ply", "rgbd")),
        *inputs.given("Institute, cloud", "simulated/institute/cloud.laz"),
        inputs.simulated("one-room", "video.mp4", ("--camera-height", str(SIMULATED_CAMERA_HEIGHT_M))),
    ]
    with tempfile.TemporaryDirectory() as data:
        heading("The service's start", "`serve`", "Seconds until ready")
        with _serving(Path(data)) as (_, _, seconds):
            row("With a new data folder", seconds)
        with _serving(Path(data)) as (client, server, seconds):
            row("Again", seconds)
            columns = ("POST to downloaded layout.glb, s", "`run`, s", "Added, s", "Target", "All processes, peak GB")
            heading("Jobs over HTTP", "Capture", "Status", *columns)
            paths = {case: _job(inputs, case, client, server) for case in cases}
            heading("Calls over HTTP", "Capture", "Call", "Seconds")
            for case in (case for case in cases if case is house or "Institute" in case.name):
                _calls(case, client, paths[case])


@contextmanager
def _serving(data: Path) -> Iterator[tuple[httpx.Client, psutil.Process, float]]:
    port, key, started = free_ports(1)[0], secrets.token_hex(24), time.monotonic()
    command = [HOUSELAYOUT, "serve", "--port", str(port), "--data", data]
    environment = os.environ | {"HOUSELAYOUT_API_KEY": key}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            if not any(line.startswith("Ready") for line in server.stdout or ()):
                raise RuntimeError("The service did not start.")
            seconds, url = time.monotonic() - started, f"http://127.0.0.1:{port}"
            headers = {"Authorization": f"Bearer {key}"}
            with httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False) as client:
                yield client, psutil.Process(server.pid), seconds
        finally:
            server.terminate()


def _job(inputs: Inputs, case: Case, client: httpx.Client, server: psutil.Process) -> str:
    """A job on an idle service, against the same capture through `run`. Gives the capture's path."""
    _wait_until_idle(server)
    alone = run(inputs, case).process.seconds
    paths = [path for path in sorted(case.capture.rglob("*")) if path.is_file()] or [case.capture]
    files = [("files", (str(path.relative_to(case.capture.parent)), path.read_bytes())) for path in paths]
    options = {flag[2:].replace("-", "_"): value for flag, value in zip(*[iter(case.options)] * 2, strict=True)}
    with peak_memory(server.pid) as peak:
        started = time.monotonic()
        sent = client.post("/v1/captures", data={"options": json.dumps(options)}, files=files).raise_for_status()
        path = sent.headers["location"]
        while (status := client.get(path).json()["status"]) in ACTIVE:
            time.sleep(POLL_EVERY_S)
        client.get(f"{path}/files/layout.glb")
        seconds = time.monotonic() - started
    row(case.name, status, seconds, alone, seconds - alone, against(seconds - alone, ADDED_TARGET_S), peak.gb)
    return path


def _calls(case: Case, client: httpx.Client, path: str) -> None:
    start, goal = client.get(f"{path}/files/layout.json").json()["stairs"][0]["rooms"]
    gets = {"Status": "", "Route, up a stair": f"/route?from={start}&to={goal}"}
    gets |= {name: f"/files/{name}" for name in ("layout.glb", "mesh.ply")}
    for name, rest in gets.items():
        row(case.name, name, median(_seconds(client.get(path + rest)) for _ in range(CALLS)))
    edits = {
        "Correction, a name": {"op": "rename_room", "room": start, "name": "Snug"},
        "Correction, the scale": {"op": "set_length", "shown": 4, "true": 4.1},
    }
    for revision, (name, edit) in enumerate(edits.items(), 1):
        headers = {"If-Match": f'"{revision}"'}
        made = client.post(f"{path}/corrections", json={"corrections": [edit]}, headers=headers)
        row(case.name, name, _seconds(made))


def _seconds(response: httpx.Response) -> float:
    return response.raise_for_status().elapsed.total_seconds()


def _wait_until_idle(server: psutil.Process) -> None:
    """Workers import ahead of their next job, which would take the cores from whatever is timed."""

    def cpu_seconds() -> float:
        total = 0.0
        for process in server.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:2])
        return total

    before = 0.0
    while abs((now := cpu_seconds()) - before) > IDLE_CPU_S:
        before = now
        time.sleep(IDLE_WINDOW_S)
