"""A process that cannot outlive the one that started it, and takes with it whatever it has started itself."""

import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from typing import Any


class Tethered:
    """A shell leads the process group and waits on a pipe that only we hold, so it acts however we end."""

    def __init__(self, command: Sequence[str], stop_signal: signal.Signals, **popen: Any) -> None:
        self._stop_signal = stop_signal
        watch = f"read _; kill -{stop_signal.value} 0"
        self._watcher = subprocess.Popen(["/bin/sh", "-c", watch], stdin=subprocess.PIPE, process_group=0)
        self.process = subprocess.Popen(command, process_group=self._watcher.pid, **popen)

    def ask_to_stop(self) -> None:
        self.process.send_signal(self._stop_signal)

    def kill(self) -> None:
        if self._watcher.returncode is None:  # until it is waited for, the group's number cannot be reused
            with suppress(ProcessLookupError):
                os.killpg(self._watcher.pid, signal.SIGKILL)
            self._watcher.communicate()
        self.process.kill()
        self.process.communicate()
