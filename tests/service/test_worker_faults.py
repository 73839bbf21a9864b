"""Each test starts workers of its own, to kill, freeze or limit."""

import signal
from pathlib import Path

import pytest
from sqlalchemy import func, update

from houselayout.local.daemon import stop_together
from houselayout_shared.backends.tables import captures
from tests.support.deployment import eventually

# Under load so short a lease can run out by itself, which must not fail the capture.
SHORT_LEASE = {"lease_s": "2", "max_lost_leases": "100"}


@pytest.fixture
def start_worker(deployment):
    started = []

    def start(queue, **settings):
        started.append(deployment.stand_in_worker(queue, **settings))
        return started[-1]

    yield start
    stop_together(started, 0)


@pytest.fixture(scope="module", autouse=True)
def cpu_worker(deployment):
    worker = deployment.stand_in_worker("cpu")
    yield
    worker.kill()


def assert_succeeds_once(caller, capture_id):
    ended = caller.ended(capture_id)
    assert (ended["status"], ended["revision"]) == ("succeeded", 1)
    assert len(caller.file(capture_id, "layout.glb").content) == 256 * 8192


def test_a_killed_worker_takes_its_stage_with_it_and_another_finishes(caller, diary, start_worker):
    victim = start_worker("gpu", **SHORT_LEASE)
    capture_id = caller.send(diary.script(gpu=["hold"]))
    run = diary.wait_for_run("gpu")
    victim.process.kill()
    diary.assert_no_process_is_left()
    diary.release()
    start_worker("gpu", **SHORT_LEASE)
    assert_succeeds_once(caller, capture_id)
    assert not Path(run["folder"]).exists()


def test_a_job_that_keeps_losing_its_worker_fails_in_the_end(caller, deployment, diary, start_worker):
    victim = start_worker("gpu")
    capture_id = caller.send(diary.script(gpu=["hold"]))
    diary.wait_for_run("gpu")
    victim.kill()
    with deployment.backends.database.begin() as db:
        db.execute(update(captures).filter_by(id=capture_id).values(lost_leases=9, expires_at=func.now()))
    start_worker("cpu", lease_s="2")  # to sweep
    assert caller.ended(capture_id)["error"]["code"] == "crashed"


def test_a_worker_that_wakes_after_losing_its_lease_changes_nothing(caller, diary, start_worker):
    sleeper = start_worker("gpu", **SHORT_LEASE)
    capture_id = caller.send(diary.script(gpu=["hold"]))
    diary.wait_for_run("gpu")
    freeze_between_transactions(sleeper, caller)
    diary.release()
    start_worker("gpu", **SHORT_LEASE)
    assert_succeeds_once(caller, capture_id)
    finished = caller.capture(capture_id)
    sleeper.process.send_signal(signal.SIGCONT)
    eventually(lambda: "job dropped" in sleeper.log.read_text())
    assert caller.capture(capture_id) == finished
    assert len(diary.runs("cpu")) == 1


def freeze_between_transactions(worker, caller):
    """Frozen inside one, it would hold its row until Postgres threw it out a minute later."""
    holding = "SELECT count(*) FROM pg_stat_activity WHERE backend_xid IS NOT NULL OR state = 'active'"

    def frozen():
        worker.process.send_signal(signal.SIGSTOP)
        eventually(lambda: Path(f"/proc/{worker.process.pid}/stat").read_text().split()[2] == "T")
        with caller.deployment.backends.database.connect() as db:
            if db.exec_driver_sql(holding).scalar() == 1:
                return True
        worker.process.send_signal(signal.SIGCONT)
        return False

    eventually(frozen)


def test_a_worker_that_is_told_to_stop_hands_its_job_back_uncounted(caller, diary, start_worker):
    worker = start_worker("gpu", shutdown_grace_s="0", max_crashes="1")
    capture_id = caller.send(diary.script(gpu=["hold"]))
    diary.wait_for_run("gpu")
    worker.ask_to_stop()
    assert worker.process.wait(60) == 0
    assert caller.capture(capture_id)["status"] == "queued"
    diary.assert_no_process_is_left()

    patient = start_worker("gpu", shutdown_grace_s="100")
    diary.wait_for_run("gpu", 2)
    patient.ask_to_stop()
    diary.release()
    assert patient.process.wait(60) == 0
    assert_succeeds_once(caller, capture_id)


@pytest.mark.parametrize(
    ("act", "setting", "code"),
    [("hold", {"max_job_s": "1"}, "time_limit"), ("hoard", {"max_job_memory_bytes": str(2**28)}, "memory_limit")],
)
def test_a_job_over_a_limit_is_stopped(caller, diary, start_worker, act, setting, code):
    start_worker("gpu", **setting)
    ended = caller.ended(caller.send(diary.script(gpu=[act])))
    assert (ended["status"], ended["error"]["code"]) == ("failed", code)
