"""A worker process: a Celery consumer of one queue, with the chores that every worker shares beside it."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial

from celery import signals

from houselayout_shared.backends.queue import CALL_TASK, QUICK_QUEUE, WAKE_TASK, JobQueue
from houselayout_shared.backends.services import OUTAGES, Backends, open_backends
from houselayout_shared.logs import configure_logging
from houselayout_workers.runner import Runner
from houselayout_workers.settings import WorkerSettings
from houselayout_workers.sweeper import remove_deleted_objects, sweep
from houselayout_workers.webhooks import deliver_due

CALL_THREADS = 8

logger = logging.getLogger(__name__)


def work_on_jobs(queue: JobQueue, stage: Sequence[str], prepare: Callable[[], None] = lambda: None) -> None:
    """`stage` is the command of the child process that does each job's computing."""
    settings, backends = _start()
    prepare()
    with closing(Runner(settings, backends, queue, stage)) as runner:

        def wake() -> None:
            runner.drain()

        backends.queue.task(wake, name=WAKE_TASK)
        signals.worker_shutting_down.connect(lambda **_: runner.stop(), weak=False)
        # The solo pool forks nothing, and takes no message while it works.
        _consume(backends, queue, pool_cls="solo", concurrency=1)


def work_on_calls(serve_call: Callable[[WorkerSettings, Backends, str], None]) -> None:
    settings, backends = _start()

    def call(message: str) -> None:
        serve_call(settings, backends, message)

    backends.queue.task(call, name=CALL_TASK)
    _consume(backends, QUICK_QUEUE, pool_cls="threads", concurrency=CALL_THREADS)


def _start() -> tuple[WorkerSettings, Backends]:
    settings = WorkerSettings.from_environment()
    configure_logging(settings.log_level)
    backends = open_backends(settings)
    chores: list[Callable[[], None]] = [
        partial(sweep, settings, backends),
        partial(remove_deleted_objects, backends),
        partial(deliver_due, settings, backends.database),
    ]
    if settings.alive_file:
        chores.append(settings.alive_file.touch)
    for chore in chores:
        threading.Thread(target=_repeat, args=(chore, settings.tick_s), daemon=True).start()
    return settings, backends


def _consume(backends: Backends, queue: str, **pool: object) -> None:
    signals.setup_logging.connect(lambda **_: None, weak=False)  # or Celery would replace ours
    backends.queue.Worker(
        queues=[queue],
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
        **pool,
    ).start()


def _repeat(chore: Callable[[], None], every_s: float) -> None:
    while True:
        try:
            chore()
        except OUTAGES as error:
            logger.warning("a backend is unavailable", extra={"cause": str(error)})
        except Exception:
            logger.exception("a chore failed")
        time.sleep(every_s)
