"""One long-running program of the local service."""

import os
import signal
import subprocess
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from houselayout.local.tether import Tethered
from houselayout_shared.contracts.errors import HouseLayoutError

SHOWN_LOG_BYTES = 2000
MAX_LOG_BYTES = 100 * 2**20


@dataclass
class Daemon:
    name: str
    command: Sequence[str]
    logs: Path
    environment: Mapping[str, str] = field(default_factory=dict)
    stop_signal: signal.Signals = signal.SIGTERM
    _tethered: Tethered | None = None

    @property
    def log(self) -> Path:
        return self.logs / f"{self.name}.log"

    @property
    def process(self) -> subprocess.Popen[bytes]:
        assert self._tethered, f"{self.name} has not been started"
        return self._tethered.process

    @property
    def running(self) -> bool:
        return self._tethered is not None and self.process.poll() is None

    def start(self) -> None:
        self.kill()
        self.logs.mkdir(exist_ok=True)
        if self.log.exists() and self.log.stat().st_size > MAX_LOG_BYTES:
            self.log.replace(self.log.with_suffix(".old"))
        with self.log.open("ab") as log:
            self._tethered = Tethered(
                self.command,
                self.stop_signal,
                env={**os.environ, **self.environment},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def ask_to_stop(self) -> None:
        if self._tethered:
            self._tethered.ask_to_stop()

    def kill(self) -> None:
        if self._tethered:
            self._tethered.kill()

    def failure(self) -> HouseLayoutError:
        ending = self.log.read_bytes()[-SHOWN_LOG_BYTES:].decode(errors="replace")
        return HouseLayoutError("start_failed", f"{self.name} did not start. {self.log} ends:\n{ending}")


def stop_together(daemons: Iterable[Daemon], patience_s: float) -> None:
    daemons = list(daemons)
    deadline = time.monotonic() + patience_s
    for daemon in daemons:
        daemon.ask_to_stop()
    for daemon in daemons:
        if daemon.running:
            with suppress(subprocess.TimeoutExpired):
                daemon.process.wait(max(deadline - time.monotonic(), 0))
        daemon.kill()
