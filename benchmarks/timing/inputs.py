"""The captures to time: those in the data folder, and simulated ones that are made once and kept."""

import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks.timing.processes import typical

CAMERA_HEIGHTS_M = {"real/lounge/images": 1.63, "simulated/fzk-haus/video.mp4": 1.45}
SIMULATED_CAMERA_HEIGHT_M = 1.45


@dataclass(frozen=True)
class Case:
    name: str
    capture: Path
    options: tuple[str, ...] = ()
    target_s: float | None = None


@dataclass(frozen=True)
class Inputs:
    data: Path | None
    work: Path
    seed: int
    colmap_limit: float

    def given(self, name: str, path: str, target_s: float | None = None) -> list[Case]:
        """The case, or none where the data folder lacks it."""
        if self.data is None or not (self.data / path).exists():
            return []
        options = ("--camera-height", str(CAMERA_HEIGHTS_M[path])) if path in CAMERA_HEIGHTS_M else ()
        return [Case(name, self.data / path, options, target_s)]

    def simulated(self, building: str, capture: str, options: tuple[str, ...] = ()) -> Case:
        """The names are those of `simulating.py`, which runs apart so that this process stays small."""
        path = self.work / f"seed-{self.seed}" / building / capture
        if not path.exists():
            typical(sys.executable, "-m", "benchmarks.timing.simulating", self.seed, path, runs=1)
        return Case(f"Fresh {building}, {capture}", path, options)

    def results_of(self, case: Case) -> Path:
        return self.work / "results" / case.name.lower().replace(",", "").replace(" ", "-")
