"""Scans through `houselayout run`, and the commands that work on a result."""

import json
from itertools import pairwise

from benchmarks.timing.inputs import Case, Inputs
from benchmarks.timing.processes import HOUSELAYOUT, typical
from benchmarks.timing.runs import Run, run
from benchmarks.timing.tables import against, heading, row

EXPORTS_TARGET_S = 4  # for a house
MAX_HOUSE_ROOMS = 25


def scans(inputs: Inputs) -> None:
    cases = [
        *inputs.given("Laser room, cloud", "real/laser-room/scan.pcd"),
        *inputs.given("Loft, mesh", "real/loft/mesh.ply"),
        *inputs.given("Lounge, RGB-D", "real/lounge"),
        *inputs.given("FZK-Haus, cloud", "simulated/fzk-haus/cloud.laz", 7),
        *inputs.given("Duplex, cloud", "simulated/duplex/cloud.laz"),
        *inputs.given("Institute, cloud", "simulated/institute/cloud.laz", 40),
        *inputs.given("FZK-Haus, RGB-D", "simulated/fzk-haus/rgbd", 30),
        *inputs.given("Duplex, RGB-D", "simulated/duplex/rgbd", 30),
        *(inputs.simulated(size, kind) for kind in ("cloud.laz", "mesh.ply", "rgbd") for size in ("one-room", "house")),
    ]
    columns = ("To layout.glb, s", "Target", "Other exports, s", "Target", "Whole process, s", "CPU s", "Peak GB")
    heading("Scans", "Capture", "Result", *columns)
    runs = {}
    for case in cases:
        runs[case] = ran = run(inputs, case)
        process, model = ran.process, ran.seconds_to("layout.glb")
        rest = model and process.seconds - model
        target = EXPORTS_TARGET_S if model and len(ran.layout["rooms"]) <= MAX_HOUSE_ROOMS else None
        figures = (model, against(model, case.target_s), rest, against(rest, target))
        row(case.name, ran.outcome, *figures, process.seconds, process.cpu_seconds, process.peak_gb)
    _each_export({case: ran for case, ran in runs.items() if not ran.process.failure and "cloud" in case.name})


def _each_export(runs: dict[Case, Run]) -> None:
    """Each file is written as soon as it is made, so their dates part the time."""
    columns = ("layout.glb", "Areas, with all imports", "Plans as PDF and SVG", "plan.dxf", "layout.ifc")
    heading("Each export, in seconds", "Capture", *columns)
    for case, ran in runs.items():
        plans = [path.name for path in ran.out.glob("plan*") if path.suffix != ".dxf"]
        steps = (["layout.json"], ["layout.glb"], ["areas.csv"], plans, ["plan.dxf"], ["layout.ifc"])
        ends = [max(ran.seconds_to(name) or 0 for name in names) for names in steps]
        row(case.name, *(end - start for start, end in pairwise(ends)))


def results(inputs: Inputs) -> None:
    house = inputs.simulated("house", "cloud.laz")
    heading("Commands on a result", "Capture", "Command", "Seconds", "Peak GB")
    for case in [house, *inputs.given("Institute, cloud", "simulated/institute/cloud.laz")]:
        layout, out = inputs.results_of(case) / "layout.json", inputs.work / "results" / "changed"
        if not layout.exists():
            run(inputs, case)
        start, goal = json.loads(layout.read_bytes())["stairs"][0]["rooms"]
        commands = {
            "`inspect`": ["inspect", case.capture],
            "`export`": ["export", layout, "-o", out],
            "`correct`, a name": ["correct", layout, "rename_room", f"room={start}", "name=Snug", "-o", out],
            "`correct`, the scale": ["correct", layout, "set_length", "shown=4", "true=4.1", "-o", out],
            "`route`, up a stair": ["route", layout, start, goal],
        }
        for name, arguments in commands.items():
            process = typical(HOUSELAYOUT, *arguments, runs=1)
            row(case.name, name, process.seconds, process.peak_gb)
