"""Photos and video through `houselayout run`, each beside COLMAP's poses alone."""

import shutil
import sys

from benchmarks.timing.inputs import SIMULATED_CAMERA_HEIGHT_M, Case, Inputs
from benchmarks.timing.processes import timed
from benchmarks.timing.runs import run
from benchmarks.timing.tables import against, heading, row

KINDS = ("posed", "photos", "unordered", "panoramas", "video.mp4")
IN_SEQUENCE = ("images", "photos", "video.mp4")  # COLMAP's recipe here takes only pinhole pictures in their order


def small(inputs: Inputs) -> None:
    height = ("--camera-height", str(SIMULATED_CAMERA_HEIGHT_M))
    _table("Pictures of one room", inputs, [inputs.simulated("one-room", kind, height) for kind in KINDS])


def lounge(inputs: Inputs) -> None:
    _table("Real photos", inputs, inputs.given("Lounge, photos", "real/lounge/images", 120))


def house_video(inputs: Inputs) -> None:
    _table("A house's video", inputs, inputs.given("FZK-Haus, video", "simulated/fzk-haus/video.mp4", 360))


def _table(title: str, inputs: Inputs, cases: list[Case]) -> None:
    columns = ("To layout.glb, s", "Target", "Whole process, s", "CPU s", "Peak GB", "COLMAP's poses alone")
    heading(title, "Capture", "Result", *columns)
    for case in cases:
        ran = run(inputs, case)
        process, model = ran.process, ran.seconds_to("layout.glb")
        limit_s = inputs.colmap_limit * process.seconds
        rival = _colmap(inputs, case, limit_s) if limit_s and case.capture.name in IN_SEQUENCE else None
        figures = (model, against(model, case.target_s), process.seconds, process.cpu_seconds, process.peak_gb)
        row(case.name, ran.outcome, *figures, rival)


def _colmap(inputs: Inputs, case: Case, limit_s: float) -> str:
    """A video's frames are written out beforehand, which is not counted against COLMAP."""
    folder, images = inputs.work / "colmap", case.capture
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    if case.capture.is_file():
        images = folder / "frames"
        timed(sys.executable, "-m", "benchmarks.timing.frames", case.capture, images)
    process = timed("timeout", limit_s, sys.executable, "-m", "benchmarks.timing.colmap", images, folder)
    if process.seconds >= limit_s:
        return f"over {limit_s:.0f} s"
    return process.failure or f"{process.seconds:.0f} s; {(folder / 'outcome.txt').read_text()}"
