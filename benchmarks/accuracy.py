"""Accuracy on benchmark buildings or fresh simulated ones, with the paper's ablations.

python benchmarks/accuracy.py --data FOLDER --capture cloud.laz --capture rgbd --work OUT
python benchmarks/accuracy.py --fresh 20 --work OUT --ablations
"""

import json
import subprocess
import sys
import traceback
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import get_args

import click
from accuracy_variants import PRODUCT, VARIANTS, write_variant

from houselayout.evaluation.entities import Layout, Prediction
from houselayout.evaluation.predictions import read_prediction
from houselayout.evaluation.scores import Scores, mean_scores, score
from houselayout.evaluation.truths import read_truth
from houselayout.model.progress import silent
from houselayout.pipeline.reconstruct import reconstruct
from houselayout.simulation.building import build
from houselayout.simulation.captures import lay_marker, write_building
from houselayout.simulation.design import Finish
from houselayout.simulation.faults import Faults
from houselayout.simulation.filming import Shoot
from houselayout_shared.contracts.errors import CaptureRejected
from houselayout_shared.contracts.options import Options

COLUMNS = {
    "structures_f1@0.5": ("Structures F1@0.5", ".3f"),
    "doors_f1@0.5": ("Doors", ".3f"),
    "windows_f1@0.5": ("Windows", ".3f"),
    "stairs_f1@0.5": ("Stairs", ".3f"),
    "depth_within_10cm_pct": ("Depth within 10 cm, %", ".1f"),
    "median_area_error_pct": ("Median area error, %", ".2f"),
    "total_area_error_pct": ("Total area error, %", ".2f"),
    "scale_error_pct": ("Scale error, %", ".2f"),
    "levels_exact": ("Levels exact", ".0%"),
    "structures_average_f1": ("Structures, average F1", ".3f"),
}
# A scorer may import Open3D, which needs our loader on a machine without libusb.
RUN_SCORER = (
    "import runpy, sys; from houselayout.geometry.open3d_loader import load_open3d; load_open3d();"
    "del sys.argv[0]; runpy.run_path(sys.argv[0], run_name='__main__')"
)
FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command(help=__doc__.splitlines()[0], context_settings={"show_default": True})
@click.option("--data", type=FOLDER, help="A building's folder (truth.json and its captures), or a folder of them.")
@click.option("--fresh", type=click.IntRange(1), help="Instead, simulate this many buildings.")
@click.option("--first-seed", default=3000, help="Of the simulated buildings. Seeds below 3000 were used for tuning.")
@click.option("--holes", default=1, help="In simulated captures, for each room.")
@click.option("--marker", is_flag=True, help="In simulated pictures, lay the scale marker on the floor.")
@click.option("--pace", default=1.0, help="Of simulated pictures. At 1 they are at most 11 cm and 7 degrees apart.")
@click.option("--finish", type=click.Choice(get_args(Finish)), default="textured", help="Of simulated surfaces.")
@click.option("--capture", "captures", multiple=True, default=["cloud.laz"], help="Repeatable.")
@click.option("--work", type=FOLDER, required=True, help="Keeps simulated buildings, results and scores.json.")
@click.option("--reuse", is_flag=True, help="Keep the skeletons in WORK, and run only the layout stages again.")
@click.option("--ablations", is_flag=True, help="Also score each stage, and the product without each of its parts.")
@click.option("--scorer", type=click.Path(exists=True), help="Score with `python SCORER RESULT BUILDING CAPTURE`.")
def main(
    data: Path | None,
    fresh: int | None,
    first_seed: int,
    holes: int,
    marker: bool,
    pace: float,
    finish: Finish,
    captures: tuple[str, ...],
    work: Path,
    reuse: bool,
    ablations: bool,
    scorer: str | None,
) -> None:
    if data and not fresh:
        buildings = [path.parent for path in [*data.glob("truth.json")] or sorted(data.glob("*/truth.json"))]
    elif fresh and not data:
        seeds, shoot = range(first_seed, first_seed + fresh), Shoot(pace=pace, finish=finish)
        buildings = [simulated(seed, captures, holes, marker, shoot, work) for seed in seeds]
    else:
        raise click.UsageError("Give either --data or --fresh.")
    jobs = [(building, capture) for capture in captures for building in buildings if (building / capture).exists()]
    if not jobs:
        raise click.UsageError(f"No building there has a truth.json and {' or '.join(captures)}.")
    results: dict[str, dict[str, Scores]] = defaultdict(dict)
    print_heading("Building")
    for building, capture in jobs:
        out = work / "results" / building.resolve().name / capture
        for variant, result in run(building, capture, out, VARIANTS if ablations else [PRODUCT], reuse).items():
            scores = outside_scores(scorer, result, building, capture) if scorer and result else None
            results[f"{capture}, {variant}"][building.resolve().name] = scores or own_scores(result, building, capture)
        print_row(f"{building.resolve().name}, {capture}", results[f"{capture}, {PRODUCT}"][building.resolve().name])
        (work / "scores.json").write_text(json.dumps(results, indent=1))
    print_heading("Mean")
    for name, each in results.items():
        print_row(f"{name} ({len(each)})", mean_scores(list(each.values())))


def simulated(seed: int, captures: tuple[str, ...], holes: int, marker: bool, shoot: Shoot, work: Path) -> Path:
    folder = work / "buildings" / f"seed-{seed}-holes-{holes}-{shoot.finish}-pace-{shoot.pace}{'-marker' * marker}"
    truth = folder / "truth.json"
    if not truth.exists() or not set(captures) <= set(json.loads(truth.read_text())["captures"]):
        building = build(seed)
        shoot = replace(shoot, sheets=(lay_marker(building),) if marker else ())
        write_building(building, folder, captures, Faults(holes=holes), shoot)
    return folder


def run(building: Path, capture: str, out: Path, variants: list[str], reuse: bool) -> dict[str, Path | None]:
    """Each variant's result folder. None where the product gave no layout, which scores as an empty one."""
    results: dict[str, Path | None] = dict.fromkeys(variants)
    out.mkdir(parents=True, exist_ok=True)
    height = json.loads((building / "truth.json").read_text())["captures"][capture].get("camera_height")
    try:
        if not (reuse and (out / "skeleton.npz").exists()):
            reconstruct(building / capture, out, Options(camera_height=height), silent)
    except Exception as error:
        report(out, error)
        return results
    for variant in variants:
        try:
            results[variant] = write_variant(variant, out)
        except Exception as error:
            report(out / variant, error)
    return results


def report(what: Path, error: Exception) -> None:
    click.echo(f"{what}: no layout", err=True)
    click.echo(error if isinstance(error, CaptureRejected) else "".join(traceback.format_exception(error)), err=True)


def own_scores(result: Path | None, building: Path, capture: str) -> Scores:
    truth = read_truth(building / "truth.json", capture)
    return score(truth, (result and read_prediction(result, truth)) or Prediction(Layout()), join=True)


def outside_scores(scorer: str, result: Path, building: Path, capture: str) -> Scores:
    command = [sys.executable, "-c", RUN_SCORER, scorer, str(result), str(building), capture]
    said = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return {
        **{f"{kind}_f1@0.5": said[kind]["f1@0.5"] for kind in ("structures", "doors", "windows", "stairs")},
        "structures_average_f1": said["structures"]["avg_f1"],
        "depth_within_10cm_pct": said["depth"]["delta10"],
        "median_area_error_pct": said["area"]["median_error_pct"],
        "total_area_error_pct": said["area"]["total_error_pct"],
        **({"scale_error_pct": said["scale"]["error_pct"]} if "scale" in said else {}),
        "levels_exact": float(said["levels"]["truth"] == said["levels"]["found"] == said["levels"]["matched"]),
    }


def print_heading(first: str) -> None:
    click.echo(f"\n| {first} | {' | '.join(label for label, _ in COLUMNS.values())} |\n|{'---|' * (len(COLUMNS) + 1)}")


def print_row(name: str, scores: Scores) -> None:
    cells = (format(scores[metric], style) if metric in scores else "" for metric, (_, style) in COLUMNS.items())
    click.echo(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
