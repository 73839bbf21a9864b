"""What ten times the rooms, points or frames costs."""

from benchmarks.timing.inputs import Inputs
from benchmarks.timing.runs import Run, run
from benchmarks.timing.tables import against, heading, row

TIME_TARGET_RATIO = 12
MEMORY_TARGET_RATIO = 10
PAIRS = {
    "Rooms: a house's cloud, and ten copies side by side": ("house", "rooms-1.laz", "rooms-10.laz"),
    "Points: a house's cloud, and ten sweeps of it": ("house", "cloud.laz", "points-10.laz"),
    "Frames: a room's RGB-D, and the same walk ten times as slowly": ("one-room", "rgbd", "frames-10"),
}


def ten_times(inputs: Inputs) -> None:
    """Start-up flatters the ratio of whole processes, so that of the stages alone stands beside it."""
    columns = ("Seconds", "Ratio", "Of the stages alone", "Target", "Peak GB", "Ratio", "Target")
    heading("Ten times as much", "Of", "Result", *columns)
    for name, (building, *captures) in PAIRS.items():
        one, ten = (run(inputs, inputs.simulated(building, capture)) for capture in captures)
        if failure := one.process.failure or ten.process.failure:
            row(name, failure)
            continue
        time, memory = ten.process.seconds / one.process.seconds, ten.process.peak_gb / one.process.peak_gb
        stages = _stage_seconds(ten) / _stage_seconds(one)
        row(
            name,
            f"{one.outcome}, {ten.outcome}",
            f"{one.process.seconds:.1f}, {ten.process.seconds:.1f}",
            time,
            stages,
            against(max(time, stages), TIME_TARGET_RATIO),
            f"{one.process.peak_gb:.2f}, {ten.process.peak_gb:.2f}",
            memory,
            against(memory, MEMORY_TARGET_RATIO),
        )


def _stage_seconds(ran: Run) -> float:
    return float(sum(ran.layout["provenance"]["seconds"].values()))
