"""The one file that the reconstruction job leaves for the layout job."""

from pathlib import Path

import numpy as np
from pydantic import BaseModel

from houselayout.model.scan import Sightings, Sightlines
from houselayout.model.skeleton import Flight, Skeleton
from houselayout.model.votes import Votes
from houselayout_shared.contracts.options import Options
from houselayout_shared.contracts.scene_graph import Notice, Scale

ARRAYS = ("points", "normals", "labels", "superpoints", "mirrors", "layout_from_capture")
SIGHTED_ARRAYS = ("object_points", "frames")


class _Facts(BaseModel):
    """The skeleton's fields that are not arrays."""

    flights: tuple[Flight, ...]
    viewpoints_known: bool
    spacing: float
    noise: float
    scale: Scale
    warnings: tuple[Notice, ...]
    engines: dict[str, str]


class _Header(BaseModel):
    facts: _Facts
    object_names: tuple[str, ...]
    seconds: dict[str, float]
    options: Options


def save_skeleton(skeleton: Skeleton, seconds: dict[str, float], options: Options, path: Path) -> None:
    facts = _Facts.model_validate(skeleton, from_attributes=True)
    header = _Header(facts=facts, object_names=skeleton.sightings.object_names, seconds=seconds, options=options)
    np.savez(
        path,
        header=header.model_dump_json(),
        origins=skeleton.sightlines.origins,
        ends=skeleton.sightlines.ends,
        **{name: getattr(skeleton, name) for name in ARRAYS},
        **{name: getattr(skeleton.sightings, name) for name in SIGHTED_ARRAYS},
        **skeleton.sightings.votes.arrays(),
    )


def load_skeleton(path: Path) -> tuple[Skeleton, dict[str, float], Options]:
    """The skeleton, the seconds that its stages took, and the options that it was made with."""
    with np.load(path) as stored:
        header = _Header.model_validate_json(stored["header"].item())
        skeleton = Skeleton(
            sightlines=Sightlines(stored["origins"], stored["ends"]),
            sightings=Sightings(
                object_names=header.object_names,
                votes=Votes.from_arrays(stored),
                **{name: stored[name] for name in SIGHTED_ARRAYS},
            ),
            **{name: stored[name] for name in ARRAYS},
            **dict(header.facts),
        )
    return skeleton, header.seconds, header.options
