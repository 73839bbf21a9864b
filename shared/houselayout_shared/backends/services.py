"""The three servers, opened together. Nothing connects until it is used."""

from dataclasses import dataclass

import sqlalchemy.exc
from celery import Celery
from redis import Redis
from sqlalchemy import Engine

from houselayout_shared.backends.database import open_database
from houselayout_shared.backends.objects import ObjectStore, StoreUnavailable
from houselayout_shared.backends.queue import QUEUE_ERRORS, REDIS_TIMEOUT_S, open_queue
from houselayout_shared.settings import Settings

# What is raised while a server is away.
OUTAGES: tuple[type[Exception], ...] = (
    sqlalchemy.exc.OperationalError,
    sqlalchemy.exc.TimeoutError,
    StoreUnavailable,
    *QUEUE_ERRORS,
)


@dataclass(frozen=True)
class Backends:
    database: Engine
    objects: ObjectStore
    queue: Celery
    redis: Redis


def open_backends(settings: Settings) -> Backends:
    redis = Redis.from_url(
        settings.redis_url.get_secret_value(), socket_connect_timeout=REDIS_TIMEOUT_S, socket_timeout=REDIS_TIMEOUT_S
    )
    return Backends(open_database(settings), ObjectStore(settings), open_queue(settings), redis)
