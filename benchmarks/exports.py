"""Validates every export. Run from the repository's root:

python -m benchmarks.exports [RESULTS] [--simulated 20]

RESULTS is a folder with a layout.json anywhere below it for each building.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click

from houselayout.pipeline.export import export
from houselayout.simulation.building import build
from houselayout_shared.contracts.scene_graph import SceneGraph
from tests.exports import validators

MAX_AREA_DIFFERENCE = 0.001


@click.command()
@click.argument("results", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--simulated", default=0, help="How many simulated buildings to add.")
@click.option("--rules", is_flag=True, help="Check the IFC schema's EXPRESS rules too, which is slow.")
def main(results: Path | None, simulated: int, rules: bool) -> None:
    print(f"{'building':24}{'rooms':>6}{'glTF':>6}{'IFC':>5}{'DXF':>5}{'areas':>9}")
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
        out = Path(scratch)
        export(graph, out)
        (gltf,) = validators.gltf_faults([out / "layout.glb"])
        ifc, dxf = validators.ifc_faults(out / "layout.ifc", rules=rules), validators.dxf_faults(out / "plan.dxf")
        difference = validators.area_disagreement(out)
    faults = f"{len(gltf):6}{len(ifc):5}{len(dxf):5}"
    print(f"{name:24}{len(graph.rooms):6}{faults}{difference:9.4%}", flush=True)
    return not (gltf or ifc or dxf) and difference < MAX_AREA_DIFFERENCE


if __name__ == "__main__":
    main()
