"""Stereo and the models on a CPU and on CUDA, and what splats do to the surface.

python -m benchmarks.gpu CAPTURE

CAPTURE is RGB-D with poses, in metres. Only its pictures and poses are used; its depth is the reference.
"""

import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from unittest import mock

import click
import cv2
import numpy as np
import torch
from scipy.spatial import cKDTree

from houselayout.captures.reading import read_capture
from houselayout.geometry.arrays import Floats
from houselayout.model.progress import silent
from houselayout.model.views import DepthView
from houselayout.reconstruction.fusion import fuse
from houselayout.reconstruction.learned.asking import ask
from houselayout.reconstruction.learned.engines import load_engines
from houselayout.reconstruction.poses.estimation import estimate_poses
from houselayout.reconstruction.poses.posed import Shot
from houselayout.reconstruction.samples import Samples
from houselayout.reconstruction.sightings.objects import Detector
from houselayout.reconstruction.splats.refining import on_poisson_surface, rendered_depths
from houselayout.reconstruction.stereo.agreement import DepthMap
from houselayout.reconstruction.stereo.carving import carve
from houselayout.reconstruction.stereo.depth import completed_depths, fused, matched_depths
from houselayout.reconstruction.stereo.partners import choose_partners
from houselayout.reconstruction.stereo.plain import surface_directions

Result = TypeVar("Result")

DEVICES = ("cpu", "cuda")
SAME = 0.005  # as a fraction
NEAR_M = 0.05
MODEL_PICTURES = 6
LOADERS: dict[str, Callable[[], Any]] = {
    "depth": lambda: load_engines(["depth"]).depth,
    "labels": lambda: load_engines(["labels"]).labels,
    "objects": lambda: (detector := Detector.load()) and detector.classes,
}


@click.command(help=__doc__)
@click.argument("capture", type=click.Path(exists=True, path_type=Path))
def main(capture: Path) -> None:
    if not torch.cuda.is_available():
        raise click.ClickException("There is no CUDA device.")
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}")
    with tempfile.TemporaryDirectory() as scratch:
        posed = estimate_poses(read_capture(capture, Path(scratch)), Path(scratch), silent)
        partners = choose_partners(posed)
        shots = [posed.shots[each.shot] for each in partners]
        stereo = partial(matched_depths, posed, partners, silent)
        stereo()  # CUDA loads each kernel at its first use
        on_cpu, matched = (timed(f"Stereo, {len(shots)} views", device, stereo) for device in DEVICES)
        print_agreement([view.depth for view in on_cpu], [view.depth for view in matched])
        for name, load in LOADERS.items():
            compare_model(name, load, shots[:: len(shots) // MODEL_PICTURES][:MODEL_PICTURES])
        if train := load_engines(["splats"]).splats:
            directions = surface_directions(fused(posed, partners, matched, 1).normals)
            depths = completed_depths(posed, partners, matched, directions, silent)
            rendered = timed("Splats", "cuda", partial(rendered_depths, train, shots, matched, depths, 1, silent))
            before, after = (fused(posed, partners, maps, 1) for maps in (depths, rendered))
            reference = sensed(shots)
            for name, samples in (("stereo", before), ("splats", after), ("Poisson", on_poisson_surface(after, 1))):
                print(f"  {name}: {surface_error(samples, depths, reference)}")


def timed(name: str, device: str, work: Callable[[], Result]) -> Result:
    """The memory is this process's: splats train in another."""
    torch.cuda.reset_peak_memory_stats()
    start, held = time.perf_counter(), torch.cuda.memory_allocated()
    with seeing(device):
        result = work()
    more = (torch.cuda.max_memory_allocated() - held) / 2**30
    print(f"{name}, {device}: {time.perf_counter() - start:.2f} s, {more:.2f} GiB more on the card", flush=True)
    return result


def seeing(device: str) -> Any:
    return mock.patch.object(torch.cuda, "is_available", lambda: False) if device == "cpu" else nullcontext()


def print_agreement(on_cpu: Sequence[Floats], on_cuda: Sequence[Floats]) -> None:
    same = [np.isclose(one, other, rtol=SAME).mean() for one, other in zip(on_cpu, on_cuda, strict=True)]
    print(f"  pixels that agree: {np.mean(same):.3%}, and {min(same):.3%} in the worst picture")


def compare_model(name: str, load: Callable[[], Any], shots: Sequence[Shot]) -> None:
    answers = []
    for device in DEVICES:
        with seeing(device):
            if not (model := load()):
                return
        answers_for(model, shots[:1])
        answers.append(timed(f"{name.capitalize()}, {len(shots)} pictures", device, partial(answers_for, model, shots)))
    print_agreement(*answers)


def answers_for(model: Any, shots: Sequence[Shot]) -> list[Floats]:
    return [ask(model, shot, -shot.camera.pose[:3, 1], shot.frame.size) for shot in shots]


def sensed(shots: Sequence[Shot]) -> Samples:
    def view(shot: Shot) -> DepthView:
        assert shot.frame.read_depth, "the capture has no depth"
        depth = cv2.resize(shot.frame.read_depth(), shot.frame.size, interpolation=cv2.INTER_NEAREST_EXACT)
        return DepthView(shot.camera, depth.copy)

    return fuse([view(shot) for shot in shots], silent)


def surface_error(samples: Samples, depths: Sequence[DepthMap], reference: Samples) -> str:
    """After carving, as the layout gets it."""
    samples = carve(samples, depths, 1).samples
    gaps, nearest = cKDTree(reference.points).query(samples.points)
    off = np.abs(((samples.points - reference.points[nearest]) * reference.normals[nearest]).sum(axis=1))
    turned = np.degrees(np.arccos(np.clip((samples.normals * reference.normals[nearest]).sum(axis=1), -1, 1)))
    covered = cKDTree(samples.points).query(reference.points)[0] < NEAR_M
    return (
        f"median {1000 * np.median(off):.1f} mm and {np.median(turned):.1f} degrees off; "
        f"{np.mean(gaps < NEAR_M):.1%} is within 5 cm of the reference, and covers {covered.mean():.1%} of it"
    )


if __name__ == "__main__":
    main()
