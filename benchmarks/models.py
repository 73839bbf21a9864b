"""What the learned stack adds to a plain-walled simulated video, and what wrong models cost, with stand-ins.

python -m benchmarks.models --work OUT --seed 1 --seed 2
"""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from unittest import mock

import click

from benchmarks.model_stand_ins import GarbageDepth, StandInDepth, StandInLabels, garbage_labels
from houselayout.captures.reading import read_capture
from houselayout.evaluation.entities import Layout, Prediction
from houselayout.evaluation.predictions import read_prediction
from houselayout.evaluation.scores import Scores, mean_scores, score
from houselayout.evaluation.truths import read_truth
from houselayout.model.capture import Capture
from houselayout.model.progress import silent
from houselayout.pipeline.handover import save_skeleton
from houselayout.pipeline.lay_out import lay_out
from houselayout.pipeline.scan_files import write_cameras
from houselayout.reconstruction import photos
from houselayout.reconstruction.learned.engines import Engines
from houselayout.reconstruction.poses.estimation import estimate_poses
from houselayout.reconstruction.poses.posed import Posed
from houselayout.reconstruction.stereo.partners import choose_partners
from houselayout.simulation.building import build
from houselayout.simulation.captures import write_building
from houselayout.simulation.design import Design
from houselayout.simulation.filming import Film, Shoot
from houselayout.skeleton.extraction import extract_skeleton
from houselayout_shared.contracts.errors import CaptureRejected
from houselayout_shared.contracts.options import Options

VARIANTS: dict[str, Callable[[Film], Engines]] = {
    "none": lambda _: Engines(),
    "depth": lambda film: Engines(depth=StandInDepth(film)),
    "labels": lambda film: Engines(labels=StandInLabels(film)),
    "both": lambda film: Engines(StandInDepth(film), StandInLabels(film)),
    "garbage": lambda _: Engines(GarbageDepth(), garbage_labels),
    "poor": lambda film: Engines(StandInDepth(film, error=0.14, bias=1.5), StandInLabels(film, wrong=0.4)),
}
ROOMS = {"one-room": 1, "two-rooms": 2, "house": None}
COLUMNS = {
    "structures_f1@0.5": "Structures F1@0.5",
    "structures_average_f1": "Structures, average F1",
    "doors_f1@0.5": "Doors",
    "windows_f1@0.5": "Windows",
    "depth_within_5cm_pct": "Depth within 5 cm, %",
    "median_area_error_pct": "Area error, %",
}


@click.command(help=__doc__.splitlines()[0], context_settings={"show_default": True})
@click.option("--work", type=click.Path(file_okay=False, path_type=Path), required=True)
@click.option("--seed", "seeds", multiple=True, default=[1000])
@click.option("--size", type=click.Choice(list(ROOMS)), default="house")
@click.option("--capture", "name", type=click.Choice(["video.mp4", "posed"]), default="video.mp4")
@click.option("--variant", "variants", type=click.Choice(list(VARIANTS)), multiple=True, default=list(VARIANTS))
def main(work: Path, seeds: Sequence[int], size: str, name: str, variants: Sequence[str]) -> None:
    os.environ["HOUSELAYOUT_OBJECT_MODEL"] = "none"  # room types are not scored
    print("| Models |", " | ".join(COLUMNS.values()), "|\n" + "|---" * (len(COLUMNS) + 1) + "|")
    results: dict[str, list[Scores]] = {variant: [] for variant in variants}
    for seed in seeds:
        film, folder = plain_film(seed, size), work / f"{size}-{seed}-{name}"
        if not (folder / "truth.json").exists():
            write_building(film.building, folder, [name], shoot=film.shoot)
        capture = read_capture(folder / name, folder / "scratch")
        posed = estimate_poses(capture, folder, silent)
        matched = photos.matched_depths(posed, choose_partners(posed), silent)
        with mock.patch.object(photos, "matched_depths", return_value=matched):  # the same for every variant
            for variant in variants:
                results[variant].append(scores_with(VARIANTS[variant](film), capture, posed, folder, variant))
                print_row(f"{variant}, seed {seed}", results[variant][-1])
    for variant, each in results.items():
        print_row(f"{variant}, mean", mean_scores(each))


def plain_film(seed: int, size: str) -> Film:
    return Film(
        build(seed, Design(levels=1, rooms=ROOMS[size], features=frozenset({"mirrors"}))), Shoot(finish="plain")
    )


def scores_with(engines: Engines, capture: Capture, posed: Posed, folder: Path, variant: str) -> Scores:
    """No length is given, so the area's error includes that of the scale."""
    truth, out = read_truth(folder / "truth.json"), folder / variant
    out.mkdir(exist_ok=True)
    try:
        scan = photos.scan_of(photos.survey_of(capture, posed, silent, engines), Options())
        save_skeleton(extract_skeleton(scan), {}, Options(), out / "skeleton.npz")
        (out / "layout.json").write_text(lay_out(out / "skeleton.npz", silent).model_dump_json())
    except CaptureRejected:
        return score(truth, Prediction(Layout()))
    write_cameras(scan.cameras, out / "cameras.json")
    return score(truth, read_prediction(out / "layout.json", truth))


def print_row(name: str, scores: Scores) -> None:
    print(f"| {name} |", " | ".join(f"{scores[key]:.2f}" if key in scores else "-" for key in COLUMNS), "|", flush=True)


if __name__ == "__main__":
    main()
