"""The lengths in a result to check against a tape measure: python benchmarks/lengths.py RESULT..."""

import sys
from itertools import combinations
from pathlib import Path

from houselayout.model.interior import Interior
from houselayout_shared.contracts.scene_graph import SceneGraph

MIN_WALL_M = 1.5
MIN_ABREAST_M = 0.3
MAX_SPAN_M = 30.0


def describe(graph: SceneGraph) -> None:
    print("  warnings:", [warning.code for warning in graph.warnings])
    print("  levels at", [round(level.elevation, 3) for level in graph.levels], f"with {len(graph.stairs)} stairs")
    interior = Interior(graph)
    for room in graph.rooms:
        walls = [f.span for f in interior.faces_of(room.id) if f.surface.observed and f.span.length > MIN_WALL_M]
        spans = {
            round(b.across(a.at(sum(a.overlap(b)) / 2)), 3)
            for a, b in combinations(walls, 2)
            if a.cosine(b) < 0 and a.shared_length(b, MAX_SPAN_M) > MIN_ABREAST_M
        }
        print(f"  {room.id}: {room.floor_area:.2f} m2, wall to wall", sorted(span for span in spans if span > 0))


if __name__ == "__main__":
    for result in sys.argv[1:]:
        print(result)
        describe(SceneGraph.model_validate_json(Path(result, "layout.json").read_bytes()))
