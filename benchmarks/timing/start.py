"""What every run pays before its work: imports, and the first run's cold caches."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.timing.inputs import Inputs
from benchmarks.timing.processes import HOUSELAYOUT, timed, typical
from benchmarks.timing.tables import against, heading, row

ROOT = Path(__file__).parents[2]
HELP_TARGET_S = 0.3
FIRST_RUN_TARGET_RATIO = 1.25
SCAN_LIBRARIES = "click, rich.progress, pydantic.main, numpy, scipy.spatial, scipy.sparse.csgraph, shapely, cv2, numba"
IMPORTS = {
    "Bare Python": "pass",
    "The libraries of a scan": f"import {SCAN_LIBRARIES}",
    "The same, with our modules and kernels": "import houselayout.cli.display, houselayout.pipeline.run",
    "The libraries of the other exports": "import ezdxf, ifcopenshell, reportlab.pdfgen.canvas",
    "The libraries of pictures": f"import {SCAN_LIBRARIES}, av, PIL.Image, torch",
}


def imports_and_help(_inputs: Inputs) -> None:
    heading("Start-up", "Process", "Seconds", "Target", "Peak GB")
    for name, code in IMPORTS.items():
        process = typical(sys.executable, "-c", code)
        row(name, process.seconds, None, process.peak_gb)
    for arguments in (["--help"], ["run", "--help"]):
        process = typical(HOUSELAYOUT, *arguments, runs=5)
        row(f"`{' '.join(arguments)}`", process.seconds, against(process.seconds, HELP_TARGET_S), process.peak_gb)


def first_run(inputs: Inputs) -> None:
    """pip builds and installs the wheel from a copy of the tracked files. Its libraries are this environment's."""
    folder, case = inputs.work / "first-run", inputs.simulated("house", "cloud.laz")
    shutil.rmtree(folder, ignore_errors=True)
    for name in subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines():
        (folder / "clone" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / "clone" / name)
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", folder / "site", folder / "clone"]
    typical(*install, runs=1)
    environment = os.environ | {"PYTHONPATH": str(folder / "site")}
    first, second = (
        timed(HOUSELAYOUT, "run", case.capture, "-o", folder / out, environment=environment) for out in ("1", "2")
    )
    ratio = first.seconds / second.seconds
    heading("After `pip install .`", "Capture", "First run, s", "Second, s", "Ratio", "Target")
    row(first.failure or case.name, first.seconds, second.seconds, ratio, against(ratio, FIRST_RUN_TARGET_RATIO))
