"""`houselayout serve` and `houselayout submit` as a user runs them, with the real pipeline."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager

import httpx
import psutil
import pytest

from houselayout.local.data_folder import free_ports
from houselayout.simulation.building import build
from houselayout.simulation.captures import write_building
from tests.support.deployment import eventually, is_running

HOUSELAYOUT = [sys.executable, "-m", "houselayout.cli"]
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("HOUSELAYOUT_")}
ENVIRONMENT["HOUSELAYOUT_OBJECT_MODEL"] = "none"  # a cloud needs none, and the worker would fetch it at its start
PIPELINE_PATIENCE_S = 600  # a first run also compiles its kernels


@contextmanager
def serving(data, port):
    command = [*HOUSELAYOUT, "serve", "--port", str(port), "--data", data]
    with subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as serve:
        try:
            said = ""
            while "Ready at" not in said:
                line = serve.stdout.readline()
                assert line, said
                said += line
            yield serve, said
        finally:
            serve.kill()


def stop(serve, stop_signal):
    """Returns its exit status, once nothing that it started is left."""
    started = psutil.Process(serve.pid).children(recursive=True)
    assert len(started) >= 14  # seven programs, each with its watcher
    serve.send_signal(stop_signal)
    status = serve.wait(30)
    eventually(lambda: not any(is_running(process.pid) for process in started))
    return status


def test_a_job_is_finished_although_serve_is_stopped_and_started_in_the_middle(tmp_path):
    building = build(1, "one-room")
    write_building(building, tmp_path / "site", ["cloud.laz"])
    data, out, (port,) = tmp_path / "my data", tmp_path / "out", free_ports(1)
    with serving(data, port) as (serve, said):
        key = re.search(r"HOUSELAYOUT_API_KEY=(\S+)", said)[1]
        url = f"http://127.0.0.1:{port}"
        client = httpx.Client(base_url=url, headers={"Authorization": f"Bearer {key}"}, timeout=60, trust_env=False)
        second = subprocess.run([*HOUSELAYOUT, "serve", "--data", data], capture_output=True, text=True)
        assert (second.returncode, "is using" in second.stderr) == (1, True)
        submit = subprocess.Popen(
            [*HOUSELAYOUT, "submit", tmp_path / "site/cloud.laz", "-o", out],
            env={**ENVIRONMENT, "HOUSELAYOUT_URL": url, "HOUSELAYOUT_API_KEY": key},
            stdout=subprocess.PIPE,
            text=True,
        )
        eventually(lambda: client.get("/v1/captures?status=running").json()["items"])
        assert stop(serve, signal.SIGTERM) == 0
    assert submit.poll() is None

    with submit, serving(data, port) as (serve, said):
        assert "HOUSELAYOUT_API_KEY" not in said
        summary, _ = submit.communicate(timeout=PIPELINE_PATIENCE_S)
        assert (submit.returncode, "1 level, 1 room" in summary) == (0, True), summary
        (room,) = json.loads((out / "layout.json").read_text())["rooms"]
        assert room["floor_area"] == pytest.approx(building.truth.rooms[0].floor_area, rel=0.05)
        assert {"layout.glb", "mesh.ply", "plan.pdf"} <= {path.name for path in out.iterdir()}

        unreadable = client.post("/v1/captures", files={"files": ("scan.ply", b"not a scan")}).headers["location"]
        ended = eventually(lambda: (capture := client.get(unreadable).json())["finished_at"] and capture)
        assert (ended["status"], "scan.ply" in ended["error"]["message"]) == ("rejected", True)

        created = subprocess.run(
            [*HOUSELAYOUT, "keys", "create", "other", "--data", data], capture_output=True, text=True
        )
        theirs = client.get("/v1/captures", headers={"Authorization": f"Bearer {created.stdout.strip()}"})
        assert theirs.json()["items"] == []
        stop(serve, signal.SIGKILL)


def test_a_wrong_setting_of_the_workers_ends_serve_with_its_name(tmp_path):
    command = [*HOUSELAYOUT, "serve", "--port", str(free_ports(1)[0]), "--data", tmp_path]
    environment = {**ENVIRONMENT, "HOUSELAYOUT_RETENTION_DAYS": "30d"}
    ended = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=PIPELINE_PATIENCE_S)
    assert (ended.returncode, "HOUSELAYOUT_RETENTION_DAYS" in ended.stderr) == (1, True), ended.stderr
