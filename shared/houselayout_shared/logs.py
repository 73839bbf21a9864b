"""One JSON object a line on stderr, with the id of the job that is being worked on."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from uuid import UUID

_job_id: ContextVar[UUID | None] = ContextVar("job_id", default=None)
_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "color_message", "data"}


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage(),
            "job_id": _job_id.get(),
            **{name: value for name, value in vars(record).items() if name not in _STANDARD_FIELDS},
            "traceback": self.formatException(record.exc_info) if record.exc_info else None,
        }
        return json.dumps({name: value for name, value in line.items() if value is not None}, default=str)


def configure_logging(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=level, handlers=[handler], force=True)
    logging.captureWarnings(True)
    # These would log every wake-up, every retry, and webhook addresses, which can hold secrets.
    for name in ("celery.app.trace", "celery.worker.strategy", "httpx", "httpcore", "urllib3"):
        logging.getLogger(name).setLevel(logging.ERROR)


@contextmanager
def logging_job(job_id: UUID) -> Iterator[None]:
    token = _job_id.set(job_id)
    try:
        yield
    finally:
        _job_id.reset(token)
