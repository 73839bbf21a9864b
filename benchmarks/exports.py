"""Validates and times every export. Run from the repository's root:

python -m benchmarks.exports [RESULTS] [--simulated 20]

RESULTS is a folder with a layout.json anywhere below it for each building.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import click

from houselayout.corrections.applying import apply
from houselayout.pipeline.export import export, warm_up
from houselayout.simulation.building import build
from houselayout_shared.contracts.corrections import SetLength
from houselayout_shared.contracts.scene_graph import SceneGraph
from tests.exports import validators

MAX_AREA_DIFFERENCE = 0.001
COLD_START = """
import json, pathlib, sys, time
from houselayout_shared.contracts.scene_graph import SceneGraph
out = pathlib.Path(sys.argv[1])
graph = SceneGraph.model_validate_json(sys.stdin.read())
start = time.thread_time()
from houselayout.pipeline.export import Interior, export, layout_glb
layout_glb(Interior(graph))
model = time.thread_time()
export(graph, out)
print(json.dumps([model - start, time.thread_time() - model]))
"""


@click.command()
@click.argument("results", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--simulated", default=0, help="How many simulated buildings to add.")
@click.option("--rules", is_flag=True, help="Check the IFC schema's EXPRESS rules too, which is slow.")
def main(results: Path | None, simulated: int, rules: bool) -> None:
    warm_up()
    print("CPU seconds: layout.glb, then all files, in a new process with imports; a correction in a warm one.")
    print(f"{'building':24}{'rooms':>6}{'glb':>7}{'all':>7}{'warm':>7}{'glTF':>6}{'IFC':>5}{'DXF':>5}{'areas':>9}")
    passed = [_check(name, graph, rules) for name, graph in _buildings(results, simulated)]
    print(f"{sum(passed)} of {len(passed)} have no validator fault, and agree on areas within 0.1%")
    sys.exit(not all(passed))


def _buildings(results: Path | None, simulated: int) -> Iterator[tuple[str, SceneGraph]]:
    for file in sorted(results.rglob("layout.json")) if results else []:
        yield file.parent.name, SceneGraph.model_validate_json(file.read_bytes())
    for seed in range(simulated):
        yield f"simulated {seed}", build(seed).truth


def _check(name: str, graph: SceneGraph, rules: bool) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        out, command = Path(scratch), [sys.executable, "-c", COLD_START, scratch]
        model, rest = json.loads(subprocess.check_output(command, input=graph.model_dump_json().encode()))
        start = time.thread_time()
        export(apply(graph, [SetLength(shown=5, true=5.05)]), out / "corrected")
        warm = time.thread_time() - start
        (gltf,) = validators.gltf_faults([out / "layout.glb"])
        ifc, dxf = validators.ifc_faults(out / "layout.ifc", rules=rules), validators.dxf_faults(out / "plan.dxf")
        difference = validators.area_disagreement(out)
    seconds, faults = f"{model:7.2f}{rest:7.2f}{warm:7.2f}", f"{len(gltf):6}{len(ifc):5}{len(dxf):5}"
    print(f"{name:24}{len(graph.rooms):6}{seconds}{faults}{difference:9.4%}", flush=True)
    return not (gltf or ifc or dxf) and difference < MAX_AREA_DIFFERENCE


if __name__ == "__main__":
    main()
