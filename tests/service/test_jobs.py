import json
from datetime import timedelta
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import func, select, update

from houselayout_shared.backends.queue import wake_worker
from houselayout_shared.backends.tables import captures, chunks, manifests, revisions
from houselayout_workers.sweeper import delete_expired_captures
from tests.support.deployment import eventually
from tests.support.problems import refusal

pytestmark = pytest.mark.usefixtures("workers")


def metric(caller, name, **labels):
    families = text_string_to_metric_families(caller.client.get("/metrics").raise_for_status().text)
    samples = [sample for family in families for sample in family.samples]
    return sum(sample.value for sample in samples if (sample.name, sample.labels) == (f"houselayout_{name}", labels))


def test_progress_comes_from_the_stage(caller, diary, workers):
    capture_id = caller.send(diary.script(gpu=["hold"]))
    running = eventually(lambda: (capture := caller.capture(capture_id))["stage"] == "acting on gpu" and capture)
    assert (running["status"], running["progress"], running["files"]) == ("running", pytest.approx(0.425), [])
    assert refusal(caller.client.get(f"/v1/captures/{capture_id}/files/layout.json")) == (409, "wrong_status")
    diary.release()
    ended = caller.ended(capture_id)
    assert (ended["status"], ended["progress"], ended["stage"], ended["error"]) == ("succeeded", 1, None, None)
    assert ended["files"] == ["layout.glb", "layout.json", "mesh.ply"]
    assert [warning["code"] for warning in ended["warnings"]] == ["stand_in"]
    (run,) = diary.runs("gpu")
    assert run["secrets"] == []
    eventually(lambda: not Path(run["folder"]).exists())
    diary.assert_no_process_is_left()
    logged = [json.loads(line) for line in workers["gpu"].log.read_text().splitlines()]
    assert "job started" in [line["message"] for line in logged if line.get("job_id") == capture_id]


def test_a_message_delivered_five_times_runs_the_job_once(caller, deployment, diary):
    second_worker = deployment.stand_in_worker("gpu")
    capture_id = caller.send(diary.script(gpu=["hold"]))
    diary.wait_for_run("gpu")
    for _ in range(5):
        wake_worker(deployment.backends.queue, "gpu")
        wake_worker(deployment.backends.queue, "cpu")
    eventually(lambda: not deployment.backends.redis.llen("gpu"))
    diary.release()
    assert caller.ended(capture_id)["revision"] == 1
    assert (len(diary.runs("gpu")), len(diary.runs("cpu"))) == (1, 1)
    second_worker.kill()


@pytest.mark.parametrize(("queue", "act"), [("gpu", "abort"), ("cpu", "raise")])
def test_a_stage_that_always_crashes_fails_after_three_attempts(caller, diary, queue, act):
    failed_before = metric(caller, "outcomes_total", status="failed")
    crashes_before = metric(caller, "crashes_total", queue=queue)
    capture_id = caller.send(diary.script(**{queue: [act]}), {"walk.mp4": b"a site visit"})
    ended = caller.ended(capture_id)
    assert (ended["status"], ended["error"]["code"]) == ("failed", "crashed")
    assert "secret" not in ended["error"]["message"]
    assert len(diary.runs(queue)) == 3
    assert metric(caller, "outcomes_total", status="failed") == failed_before + 1
    assert metric(caller, "crashes_total", queue=queue) == crashes_before + 3
    assert caller.client.get(f"/v1/captures/{capture_id}/inputs/walk.mp4").content == b"a site visit"
    diary.assert_no_process_is_left()


def test_a_stage_that_names_our_fault_is_not_run_again(caller, diary):
    ended = caller.ended(caller.send(diary.script(gpu=["fail"])))
    assert (ended["status"], ended["error"]["code"], len(diary.runs("gpu"))) == ("failed", "no_weights", 1)


def test_a_rejected_capture_is_retried_with_new_options_and_what_it_had_found(caller):
    capture_id = caller.send({"gpu": ["need_height"]})
    ended = caller.ended(capture_id)
    assert (ended["status"], ended["error"]) == (
        "rejected",
        {"code": "no_scale", "message": "walk.mp4 gives no scale."},
    )
    retried = caller.client.post(f"/v1/captures/{capture_id}/retry", json={"options": {"camera_height": 1.5}})
    assert (retried.status_code, retried.json()["error"]) == (202, None)
    assert caller.ended(capture_id)["status"] == "succeeded"
    seen = caller.file(capture_id, "layout.json").json()["provenance"]["parameters"]
    assert (seen["options"], seen["reused"]) == ({"camera_height": 1.5}, True)


def test_a_retry_after_an_upgrade_reuses_nothing_and_keeps_the_old_revision(caller, deployment, diary):
    capture_id = caller.send(diary.script())
    caller.ended(capture_id)
    with deployment.backends.database.begin() as db:
        db.execute(update(captures).filter_by(id=capture_id).values(made_by="0.0.1"))
    caller.client.post(f"/v1/captures/{capture_id}/retry").raise_for_status()
    assert (caller.ended(capture_id)["revision"], len(diary.runs("gpu"))) == (2, 2)
    assert not caller.file(capture_id, "layout.json").json()["provenance"]["parameters"]["reused"]
    assert caller.file(capture_id, "layout.json", revision=1).headers["etag"] == '"1"'


def test_a_capture_with_a_lost_chunk_is_never_worked_on(caller, deployment, diary):
    blocker = caller.send(diary.script(gpu=["hold"]))
    capture_id = caller.send()
    with deployment.backends.database.begin() as db:
        db.execute(update(chunks).filter_by(capture_id=capture_id).values(sha256="0" * 64))
    diary.release()
    assert caller.ended(capture_id)["error"]["code"] == "object_lost"
    assert caller.ended(blocker)["status"] == "succeeded"


def test_cancel_stops_the_stage_and_retry_reuses_the_reconstruction(caller, diary):
    capture_id = caller.send(diary.script(cpu=["hold"]))
    path = f"/v1/captures/{capture_id}"
    diary.wait_for_run("cpu")
    assert refusal(caller.client.post(f"{path}/retry")) == (409, "wrong_status")
    assert [caller.client.post(f"{path}/cancel").json()["status"] for _ in range(2)] == ["cancelled"] * 2
    diary.assert_no_process_is_left()
    diary.release()
    caller.client.post(f"{path}/retry").raise_for_status()
    assert caller.ended(capture_id)["status"] == "succeeded"
    assert (len(diary.runs("gpu")), len(diary.runs("cpu"))) == (1, 2)
    assert refusal(caller.client.post(f"{path}/cancel")) == (409, "wrong_status")


def test_a_backlog_does_not_starve_another_organisation(caller, deployment, gateway, diary):
    backlog = [caller.send(diary.script(gpu=["hold"]))]
    diary.wait_for_run("gpu")
    backlog += [caller.send() for _ in range(2)]
    other = deployment.caller(gateway)
    latecomer = other.send()
    assert metric(caller, "queue_depth", queue="gpu") == 3
    assert metric(caller, "queue_age_seconds", queue="gpu") > 0
    assert metric(caller, "jobs_running", queue="gpu") == 1
    diary.release()
    other.ended(latecomer)
    for capture_id in backlog:
        caller.ended(capture_id)
    with deployment.backends.database.connect() as db:
        ours = select(captures.c.id).where(captures.c.id.in_([*backlog, latecomer]))
        in_order_of_reconstruction = [str(each) for each in db.scalars(ours.order_by(captures.c.queued_at))]
    assert in_order_of_reconstruction == [backlog[0], latecomer, *backlog[1:]]
    assert metric(caller, "stage_seconds_count", stage="reconstruct") >= 4


def test_the_list_is_paged_and_filtered(caller):
    references = ["a", "b'; --", "a", "a", "b'; --"]
    manifest = [{"path": "a", "size": 1}]
    ids = [caller.client.post("/v1/uploads", json={"files": manifest, "reference": r}).json()["id"] for r in references]
    caller.client.post(f"/v1/captures/{ids[2]}/cancel").raise_for_status()

    def listed(**parameters):
        page = caller.client.get("/v1/captures", params={"limit": 2, **parameters}).json()
        rest = listed(**{**parameters, "cursor": page["next_cursor"]}) if page["next_cursor"] else []
        return [ids.index(item["id"]) for item in page["items"]] + rest

    assert listed() == [4, 3, 2, 1, 0]
    assert listed(reference="b'; --") == [4, 1]
    assert listed(reference="a", status="uploading") == [3, 0]
    assert refusal(caller.client.post(f"/v1/captures/{ids[2]}/retry")) == (409, "upload_incomplete")


def assert_gone(caller, deployment, capture_id):
    assert refusal(caller.client.get(f"/v1/captures/{capture_id}")) == (404, "not_found")
    eventually(lambda: not deployment.backends.objects.names(capture_id))
    with deployment.backends.database.connect() as db:
        for table in (chunks, manifests, revisions):
            assert not db.execute(select(table).filter_by(capture_id=capture_id)).all()


def test_delete_stops_the_stage_and_removes_every_object(caller, deployment, diary):
    done = caller.send()
    caller.ended(done)
    running = caller.send(diary.script(cpu=["hold"]))
    diary.wait_for_run("cpu")
    for capture_id in (done, running):
        assert len(deployment.backends.objects.names(capture_id)) > 1
        assert caller.client.delete(f"/v1/captures/{capture_id}").status_code == 204
        assert_gone(caller, deployment, capture_id)
    diary.assert_no_process_is_left()


def test_retention_is_off_until_set_and_quiet_uploads_expire(caller, deployment):
    old, recent = caller.send(), caller.send()
    caller.ended(old), caller.ended(recent)
    quiet = caller.client.post("/v1/uploads", json={"files": [{"path": "a", "size": 1}]}).json()["id"]
    caller.client.put(f"/v1/uploads/{quiet}/chunks/0", content=b"a").raise_for_status()
    with deployment.backends.database.begin() as db:
        db.execute(update(captures).filter_by(id=old).values(finished_at=func.now() - timedelta(days=31)))
        db.execute(update(captures).filter_by(id=quiet).values(expires_at=func.now()))
    eventually(lambda: caller.client.get(f"/v1/captures/{quiet}").status_code == 404)
    assert_gone(caller, deployment, quiet)
    assert caller.capture(old)["status"] == "succeeded"
    delete_expired_captures(deployment.settings.model_copy(update={"retention_days": 30}), deployment.backends)
    assert_gone(caller, deployment, old)
    assert caller.file(recent, "layout.json").json()


def test_downloads_have_types_etags_and_ranges(caller):
    capture_id = caller.send()
    caller.ended(capture_id)
    whole = caller.file(capture_id, "layout.glb")
    assert (whole.headers["content-type"], whole.headers["etag"]) == ("model/gltf-binary", '"1"')
    size = len(whole.content)

    def get(**headers):
        return caller.client.get(whole.url, headers={name.replace("_", "-"): value for name, value in headers.items()})

    for asked, span in {"5-9": (5, 9), "1500000-": (1_500_000, size - 1), "-3": (size - 3, size - 1)}.items():
        part = get(range=f"bytes={asked}", if_range='"1"')
        assert (part.status_code, part.content) == (206, whole.content[span[0] : span[1] + 1])
        assert part.headers["content-range"] == f"bytes {span[0]}-{span[1]}/{size}"
    assert get(range="bytes=5-9", if_range='"0"').content == whole.content
    assert refusal(get(range=f"bytes={size}-")) == (416, "range_not_satisfiable")
    assert get(if_none_match='"1"').status_code == 304
    assert caller.client.head(whole.url).headers["content-length"] == str(size)
    for name in ("skeleton.npz", "..%2Fmesh.ply"):
        assert refusal(caller.client.get(f"/v1/captures/{capture_id}/files/{name}")) == (404, "not_found")
