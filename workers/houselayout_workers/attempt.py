"""One try at a job: keeps its lease alive, and knows when it must stop."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Self, TypeVar

from sqlalchemy import Connection

from houselayout_shared.backends.lifecycle import PROGRESS_SPANS
from houselayout_shared.backends.services import OUTAGES, Backends
from houselayout_shared.contracts.errors import HouseLayoutError
from houselayout_workers.leases import Lease, LeaseLost, fenced, renew
from houselayout_workers.settings import WorkerSettings

Result = TypeVar("Result")

logger = logging.getLogger(__name__)


class OutOfGrace(Exception):
    """The worker is shutting down, and the job did not end in time."""


class Attempt:
    def __init__(
        self, settings: WorkerSettings, backends: Backends, lease: Lease, stop_by: Callable[[], float]
    ) -> None:
        self.settings = settings
        self.backends = backends
        self.lease = lease
        self._stop_by = stop_by
        self._started = time.monotonic()
        self._position = ("fetching", 0.0)
        self._lost = False
        self._ended = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._keep_lease, daemon=True).start()
        return self

    def __exit__(self, *_error: object) -> None:
        self._ended.set()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def report(self, stage: str, done: float) -> None:
        self._position = (stage, min(1.0, max(0.0, done)))

    def check(self) -> None:
        """Raises if the work must not go on."""
        self._check_wanted()
        if self.seconds > (limit := self.settings.max_job_s):
            raise HouseLayoutError("time_limit", f"The job was stopped at the operator's limit of {limit:g} s.")

    def patiently(self, action: Callable[[], Result]) -> Result:
        """Waits out a server's absence, which is no fault of the capture and must not cost the work done."""
        while True:
            try:
                return action()
            except OUTAGES as error:
                logger.warning("waiting for a backend", extra={"cause": str(error)})
            self._check_wanted()
            time.sleep(self.settings.tick_s)

    def write(self, change: Callable[[Connection], object]) -> None:
        def transaction() -> None:
            with fenced(self.backends.database, self.lease) as db:
                change(db)

        self.patiently(transaction)

    def _check_wanted(self) -> None:
        if self._lost:
            raise LeaseLost
        if time.monotonic() > self._stop_by():
            raise OutOfGrace

    def _keep_lease(self) -> None:
        length = timedelta(seconds=self.settings.lease_s)
        start, end = PROGRESS_SPANS[self.lease.queue]
        while not self._lost and not self._ended.wait(self.settings.tick_s):
            stage, done = self._position
            with suppress(*OUTAGES):
                self._lost = not renew(self.backends.database, self.lease, length, stage, start + done * (end - start))
