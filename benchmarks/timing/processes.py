"""A command's time and peak memory, from its start to its exit."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Thread

import psutil

HOUSELAYOUT = Path(sys.executable).with_name("houselayout")
SAMPLE_EVERY_S = 0.2
GB = 2**30


@dataclass(frozen=True)
class Timed:
    started: float  # on the clock that files are dated by
    seconds: float
    cpu_seconds: float
    peak_gb: float  # 0 where it was too small and brief to tell
    failure: str | None  # the last line that it printed, if it did not succeed


@dataclass
class Peak:
    gb: float = 0.0


def timed(*command: object, environment: Mapping[str, str] | None = None) -> Timed:
    with tempfile.TemporaryFile("w+") as log:
        started = time.time()
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, env=environment)
        with peak_memory(process.pid) as peak:
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.time() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        last_line = (log.read().strip().splitlines() or [f"exit {process.returncode}"])[-1]
    # A child starts with its parent's peak, so only a higher one is its own.
    is_own = usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak_gb = max(peak.gb, is_own * usage.ru_maxrss * 1024 / GB)
    return Timed(started, seconds, usage.ru_utime + usage.ru_stime, peak_gb, last_line if status else None)


def typical(*command: object, runs: int = 3) -> Timed:
    """The median run of a short command, which must succeed."""
    median = sorted((timed(*command) for _ in range(runs)), key=lambda run: run.seconds)[runs // 2]
    if median.failure:
        raise RuntimeError(f"{command}: {median.failure}")
    return median


@contextmanager
def peak_memory(pid: int) -> Iterator[Peak]:
    """Of a process and its children together, sampled while the block runs."""
    peak, done, parent = Peak(), Event(), psutil.Process(pid)

    def sample() -> None:
        while not done.wait(SAMPLE_EVERY_S):
            with suppress(psutil.Error):
                held = sum(each.memory_info().rss for each in (parent, *parent.children(recursive=True)))
                peak.gb = max(peak.gb, held / GB)

    Thread(target=sample, daemon=True).start()
    try:
        yield peak
    finally:
        done.set()
