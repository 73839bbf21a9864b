"""Times `houselayout run` as a whole process, and lists the lengths to check against a tape measure.

python benchmarks/runs.py --work OUT CAPTURE... [-- OPTIONS OF run]
"""

import argparse
import os
import subprocess
import sys
import time
from itertools import combinations
from pathlib import Path

from houselayout.model.interior import Interior
from houselayout_shared.contracts.scene_graph import SceneGraph

MIN_WALL_M = 1.5
MIN_ABREAST_M = 0.5
MAX_SPAN_M = 30.0
LISTED_ROOMS = 6


def main() -> None:
    ours, theirs = sys.argv[1:], []
    if "--" in ours:
        ours, theirs = ours[: ours.index("--")], ours[ours.index("--") + 1 :]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("captures", type=Path, nargs="+")
    arguments = parser.parse_args(ours)
    for capture in arguments.captures:
        out = arguments.work / f"{capture.parent.name}-{capture.name}"
        start = time.time()
        command = [Path(sys.executable).with_name("houselayout"), "run", capture, "-o", out, *theirs]
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
        print(
            f"{capture}: exit {os.waitstatus_to_exitcode(status)}, {time.time() - start:.1f} s,",
            f"{usage.ru_utime + usage.ru_stime:.1f} CPU s, {usage.ru_maxrss / 2**20:.2f} GB",
        )
        if status == 0:
            print(f"  layout.glb after {(out / 'layout.glb').stat().st_mtime - start:.1f} s")
            describe(SceneGraph.model_validate_json((out / "layout.json").read_text()))


def describe(graph: SceneGraph) -> None:
    print("  stages:", graph.provenance.seconds, "warnings:", [warning.code for warning in graph.warnings])
    print("  levels at", [round(level.elevation, 3) for level in graph.levels], f"with {len(graph.stairs)} stairs")
    interior = Interior(graph)
    for room in graph.rooms if len(graph.rooms) <= LISTED_ROOMS else ():
        walls = [f.span for f in interior.faces_of(room.id) if f.surface.observed and f.span.length > MIN_WALL_M]
        spans = {
            round(b.across(a.at(sum(a.overlap(b)) / 2)), 3)
            for a, b in combinations(walls, 2)
            if a.cosine(b) < 0 and a.shared_length(b, MAX_SPAN_M) > MIN_ABREAST_M
        }
        print(f"  {room.id}: {room.floor_area:.2f} m2, wall to wall", sorted(span for span in spans if span > 0))


if __name__ == "__main__":
    main()
