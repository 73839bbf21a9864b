"""Celery on Redis. The gateway and the workers meet only through these names."""

import logging
from typing import Literal
from uuid import UUID

from celery import Celery
from kombu.exceptions import OperationalError
from pydantic import BaseModel, JsonValue
from redis import RedisError

from houselayout_shared.contracts.scene_graph import Notice
from houselayout_shared.settings import Settings

JobQueue = Literal["gpu", "cpu"]
JOB_QUEUES: tuple[JobQueue, ...] = ("gpu", "cpu")
QUICK_QUEUE = "quick"
CallName = Literal["correct", "route", "answer"]

WAKE_TASK = "houselayout.wake"
CALL_TASK = "houselayout.call"

REDIS_TIMEOUT_S = 3
QUEUE_ERRORS = (OperationalError, RedisError)

logger = logging.getLogger(__name__)


class Call(BaseModel):
    """A short piece of geometry that the gateway waits for."""

    name: CallName
    capture_id: UUID
    revision: int
    arguments: dict[str, JsonValue]
    reply_to: str


class Reply(BaseModel):
    result: JsonValue = None
    error: Notice | None = None


def open_queue(settings: Settings) -> Celery:
    app = Celery("houselayout", broker=settings.redis_url.get_secret_value(), set_as_current=False)
    app.conf.update(
        task_ignore_result=True,
        task_publish_retry_policy={"max_retries": 1, "interval_start": 0},
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_cancel_long_running_tasks_on_connection_loss=True,  # moot with early acks; unset, it warns
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={
            "socket_connect_timeout": REDIS_TIMEOUT_S,
            "socket_timeout": REDIS_TIMEOUT_S,
            "socket_keepalive": True,
            "max_retries": 0,
        },
    )
    return app


def wake_worker(app: Celery, queue: JobQueue) -> None:
    """The message names no capture: a worker takes the next in turn. If it is lost, the sweeper sends another."""
    try:
        app.send_task(WAKE_TASK, queue=queue)
    except QUEUE_ERRORS as error:
        logger.warning("could not wake a worker", extra={"queue": queue, "cause": str(error)})
