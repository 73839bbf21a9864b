"""The servers and the gateway go away in the middle of things."""

import hashlib
import random
import signal

import httpx
import pytest
from click.testing import CliRunner

from houselayout.cli.main import main
from houselayout.client.connection import Connection
from houselayout.client.submitting import submit
from houselayout.local.service import wait_until_ready
from houselayout.model.progress import silent
from houselayout_shared.contracts.uploads import CHUNK_BYTES, Order
from tests.support.deployment import eventually
from tests.support.problems import refusal

pytestmark = pytest.mark.usefixtures("workers")

CHUNKS = 8


@pytest.fixture
def big_capture(tmp_path):
    path = tmp_path / "walk.mp4"
    path.write_bytes(random.Random(2).randbytes(CHUNKS * CHUNK_BYTES - 5))
    return path


def assert_arrived_whole_and_once(caller, capture, out):
    assert hashlib.sha256(capture.read_bytes()).hexdigest() in (out / "mesh.ply").read_text()
    assert sorted(path.name for path in out.iterdir()) == ["layout.glb", "layout.json", "mesh.ply"]
    assert [item["revision"] for item in caller.client.get("/v1/captures").json()["items"]] == [1]


@pytest.mark.parametrize(("server", "name"), [("redis", "Redis"), ("minio", "object store"), ("postgres", "Postgres")])
def test_a_server_restarts_while_one_job_runs_and_another_waits(caller, deployment, gateway, diary, server, name):
    running = caller.send(diary.script(gpu=["hold"]))
    diary.wait_for_run("gpu")
    waiting = caller.send()
    daemon = deployment.servers.daemons[server]
    try:
        if server == "postgres":
            daemon.process.send_signal(signal.SIGQUIT)  # its way to crash: SIGKILL would leave its backends running
            daemon.process.wait()
        daemon.kill()
        diary.release()  # the stage ends while the server is away
        ready = caller.client.get("/readyz")
        assert refusal(ready) == (503, "unavailable")
        assert name in ready.json()["detail"]
        assert caller.client.get("/healthz").status_code == 200
        meanwhile = caller.post({"a": b"a"})
    finally:
        daemon.start()
        wait_until_ready(gateway, gateway.url)
    accepted = [running, waiting]
    if server == "redis":
        accepted.append(meanwhile.raise_for_status().json()["id"])
    else:
        assert refusal(meanwhile) == (503, "unavailable")
    for capture_id in accepted:
        ended = caller.ended(capture_id)
        assert (ended["status"], ended["revision"]) == ("succeeded", 1)
        assert len(caller.file(capture_id, "layout.glb").content) == 256 * 8192
    assert len(caller.client.get("/v1/captures").json()["items"]) == len(accepted)
    assert len(diary.runs("gpu")) == 1
    diary.assert_no_process_is_left()


def test_submit_comes_through_a_gateway_that_is_killed_mid_upload(deployment, big_capture, tmp_path):
    gateway = deployment.gateway()
    caller = deployment.caller(gateway)
    victims = [gateway.process]

    def kill_after_the_first_chunk(step, done):
        if step == "uploading" and victims:
            victims.pop().kill()
            gateway.start()

    submit(Connection(gateway.url, caller.key), big_capture, tmp_path / "out", Order(), kill_after_the_first_chunk)
    assert not victims
    assert_arrived_whole_and_once(caller, big_capture, tmp_path / "out")
    gateway.kill()


def test_submit_run_again_sends_only_what_is_missing(caller, big_capture, tmp_path):
    def interrupt(step, done):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        submit(Connection(caller.url, caller.key), big_capture, tmp_path / "out", Order(), interrupt)
    again = Connection(caller.url, caller.key)
    methods = []
    again.http.event_hooks["request"].append(lambda request: methods.append(request.method))
    submit(again, big_capture, tmp_path / "out", Order(), silent)
    assert methods.count("PUT") < CHUNKS
    assert_arrived_whole_and_once(caller, big_capture, tmp_path / "out")


def test_a_single_request_whose_gateway_is_killed_is_never_worked_on(deployment, caller):
    victim = deployment.gateway()

    def body():
        yield b'--b\r\nContent-Disposition: form-data; name="files"; filename="a"\r\n\r\n' + bytes(CHUNK_BYTES + 100)
        (capture,) = eventually(lambda: caller.client.get("/v1/captures").json()["items"])
        eventually(lambda: deployment.backends.objects.names(capture["id"]))
        victim.kill()
        yield b"\r\n--b--\r\n"

    headers = {"Content-Type": "multipart/form-data; boundary=b", "Idempotency-Key": "once"}
    with pytest.raises(httpx.TransportError):
        caller.client.post(f"{victim.url}/v1/captures", content=body(), headers=headers)
    repeated = caller.post({"a": bytes(CHUNK_BYTES + 100)}, {"Idempotency-Key": "once"}).json()["id"]
    assert caller.ended(repeated)["status"] == "succeeded"
    assert [item["status"] for item in caller.client.get("/v1/captures").json()["items"]] == ["succeeded", "uploading"]


@pytest.mark.parametrize(
    ("script", "key", "exit_code", "said"),
    [
        ("{}", None, 0, "0 rooms"),
        ('{"gpu": ["need_height"]}', None, 3, "gives no scale"),
        ('{"gpu": ["fail"]}', None, 1, "weights are missing"),
        ("{}", "wrong", 1, "does not accept the key"),
        ("{}", "", 2, "HOUSELAYOUT_API_KEY"),
    ],
)
def test_submit_exit_codes(caller, tmp_path, script, key, exit_code, said):
    (tmp_path / "script.json").write_text(script)
    environment = {"HOUSELAYOUT_URL": caller.url, "HOUSELAYOUT_API_KEY": caller.key if key is None else key}
    result = CliRunner().invoke(
        main, ["submit", str(tmp_path / "script.json"), "-o", str(tmp_path / "out")], env=environment
    )
    assert (result.exit_code, said in result.output) == (exit_code, True), result.output


def test_submit_says_what_is_wrong_with_an_address_that_ends_in_v1(caller, tmp_path):
    (tmp_path / "script.json").write_text("{}")
    environment = {"HOUSELAYOUT_URL": f"{caller.url}/v1", "HOUSELAYOUT_API_KEY": caller.key}
    result = CliRunner().invoke(
        main, ["submit", str(tmp_path / "script.json"), "-o", str(tmp_path / "out")], env=environment
    )
    assert (result.exit_code, "without /v1" in result.output) == (1, True), result.output
