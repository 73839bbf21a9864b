"""`houselayout run` on one capture, and what its results say of the time."""

import json
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from benchmarks.timing.inputs import Case, Inputs
from benchmarks.timing.processes import HOUSELAYOUT, Timed, timed


@dataclass(frozen=True)
class Run:
    process: Timed
    out: Path

    @cached_property
    def layout(self) -> Any:
        return json.loads((self.out / "layout.json").read_bytes())

    @property
    def outcome(self) -> str:
        """So that a quick run is seen to have done its work."""
        if self.process.failure:
            return self.process.failure
        rooms = len(self.layout["rooms"])
        return f"{rooms} room{'s' * (rooms != 1)}"

    def seconds_to(self, name: str) -> float | None:
        """From the start of the process until a result file was written."""
        return None if self.process.failure else (self.out / name).stat().st_mtime - self.process.started


def run(inputs: Inputs, case: Case, program: Path = HOUSELAYOUT) -> Run:
    out = inputs.results_of(case)
    shutil.rmtree(out, ignore_errors=True)
    return Run(timed(program, "run", case.capture, "-o", out, *case.options), out)
