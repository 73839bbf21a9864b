"""The process in which one stage runs. It starts ahead of its job, as imports take seconds."""

import json
import logging
import os
import select
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import Any

import psutil

from houselayout.local.tether import Tethered
from houselayout_shared.contracts.errors import CaptureRejected, HouseLayoutError
from houselayout_shared.settings import ENVIRONMENT_PREFIX
from houselayout_workers.attempt import Attempt
from houselayout_workers.scratch import scratch_folder
from houselayout_workers.settings import WorkerSettings
from houselayout_workers.stages.protocol import INPUTS, KEPT, OUTPUTS

CHECK_EVERY_S = 0.25
LOGGED_OUTPUT_BYTES = 8000
# The child parses what strangers send, and needs none of these.
SECRETS = ("DATABASE_URL", "REDIS_URL", "S3_ACCESS_KEY", "S3_SECRET_KEY", "API_KEY", "CHAT_API_KEY", "METRICS_TOKEN")

logger = logging.getLogger(__name__)


class StageCrashed(Exception):
    """The message is a clause that says how."""


class Child:
    def __init__(self, command: Sequence[str], settings: WorkerSettings) -> None:
        self._cleanup = ExitStack()
        self.folder = self._cleanup.enter_context(scratch_folder(settings.scratch_dir.resolve()))
        for name in (INPUTS, OUTPUTS, KEPT, "tmp"):
            (self.folder / name).mkdir()
        hidden = {ENVIRONMENT_PREFIX + name for name in SECRETS}
        environment = {name: value for name, value in os.environ.items() if name not in hidden}
        self._channel, childs_end = os.pipe()
        self._cleanup.callback(os.close, self._channel)
        with (self.folder / "output.log").open("wb") as output:
            self._tethered = Tethered(
                [*command, str(childs_end)],
                signal.SIGKILL,
                cwd=self.folder,
                env={**environment, "TMPDIR": str(self.folder / "tmp")},
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                pass_fds=[childs_end],
                bufsize=0,
            )
        os.close(childs_end)
        self._cleanup.callback(self._tethered.kill)

    @property
    def alive(self) -> bool:
        return self._tethered.process.poll() is None

    def close(self) -> None:
        """Ends it with all that it started, and removes its folder."""
        self._cleanup.close()

    def run(self, attempt: Attempt) -> None:
        assert self._tethered.process.stdin
        with suppress(BrokenPipeError):
            self._tethered.process.stdin.write(json.dumps(attempt.lease.options).encode() + b"\n")
        for message in self._messages(attempt):
            if message["event"] == "done":
                return
            if message["event"] != "progress":
                kind = CaptureRejected if message["event"] == "rejected" else HouseLayoutError
                raise kind(message["code"], message["message"])
            attempt.report(message["stage"], message["done"])
        raise self._crash()

    def _messages(self, attempt: Attempt) -> Iterator[dict[str, Any]]:
        unread = b""
        next_check_s = 0.0
        while True:
            alive = self.alive  # asked first, so that its last words are read
            if select.select([self._channel], [], [], CHECK_EVERY_S)[0]:
                if not (data := os.read(self._channel, 2**16)):
                    return
                *lines, unread = (unread + data).split(b"\n")
                yield from map(json.loads, lines)
            elif not alive:
                return
            if attempt.seconds >= next_check_s:
                next_check_s = attempt.seconds + CHECK_EVERY_S
                attempt.check()
                self._check_memory(attempt.settings.max_job_memory_bytes)

    def _check_memory(self, limit: int) -> None:
        """An address space limit would break CUDA, so what the processes really hold is summed."""
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(self._tethered.process.pid)
            used = [each.memory_info() for each in (process, *process.children(recursive=True))]
            if sum(each.rss - each.shared for each in used) > limit:
                raise HouseLayoutError(
                    "memory_limit", f"The job was stopped at the operator's limit of {limit / 2**30:.3g} GiB of memory."
                )

    def _crash(self) -> StageCrashed:
        with suppress(subprocess.TimeoutExpired):
            self._tethered.process.wait(1)
        self._tethered.kill()
        code = self._tethered.process.returncode
        output = (self.folder / "output.log").read_bytes()[-LOGGED_OUTPUT_BYTES:].decode(errors="replace")
        logger.error("the stage crashed", extra={"exit_code": code, "output": output})
        return StageCrashed(f"the stage ended with {f'signal {-code}' if code < 0 else 'an internal error'}")
