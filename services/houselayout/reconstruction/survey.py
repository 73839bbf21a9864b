"""All that pictures give before the caller's options are heard, so that a retry with other options starts from it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from houselayout.model.capture import Intrinsics
from houselayout.model.scan import Sightings, Sightlines
from houselayout.model.views import Camera
from houselayout.model.votes import Votes
from houselayout.reconstruction.samples import Samples
from houselayout.reconstruction.scale.choice import Cues
from houselayout_shared.contracts.scene_graph import Notice


class Findings(BaseModel):
    up: tuple[float, float, float]
    cues: Cues
    warnings: list[Notice]
    engines: dict[str, str]


@dataclass(frozen=True)
class Survey:
    """In the poses' own frame and unit."""

    samples: Samples
    cameras: list[Camera]
    sightings: Sightings
    findings: Findings


class _Header(BaseModel):
    findings: Findings
    spacing: float
    noise: float
    cameras: list[tuple[str, Intrinsics, float | None, bool]]
    object_names: tuple[str, ...]


def save_survey(survey: Survey, path: Path) -> None:
    """Whole or not at all."""
    samples, seen = survey.samples, survey.sightings
    assert samples.sightlines is not None
    header = _Header(
        findings=survey.findings,
        spacing=samples.spacing,
        noise=samples.noise,
        cameras=[(camera.name, camera.intrinsics, camera.time, camera.panorama) for camera in survey.cameras],
        object_names=seen.object_names,
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".unfinished.npz")
    np.savez(
        unfinished,
        header=header.model_dump_json(),
        points=samples.points,
        normals=samples.normals,
        origins=samples.sightlines.origins,
        ends=samples.sightlines.ends,
        poses=np.array([camera.pose for camera in survey.cameras]),
        objects=seen.object_points,
        frames=seen.frames,
        **seen.votes.arrays(),
    )
    unfinished.replace(path)


def load_survey(path: Path) -> Survey:
    with np.load(path) as stored:
        header = _Header.model_validate_json(stored["header"].item())
        sightlines = Sightlines(stored["origins"], stored["ends"])
        cameras = zip(header.cameras, stored["poses"], strict=True)
        return Survey(
            Samples(stored["points"], stored["normals"], True, header.spacing, header.noise, sightlines),
            [Camera(name, lens, pose, time, panorama) for (name, lens, time, panorama), pose in cameras],
            Sightings(stored["objects"], header.object_names, frames=stored["frames"], votes=Votes.from_arrays(stored)),
            header.findings,
        )
