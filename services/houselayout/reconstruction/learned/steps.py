"""Where the learned engines join a reconstruction. Each may be absent or fail, and leaves things as they were."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch

from houselayout.geometry.arrays import Floats, Ints
from houselayout.model.progress import Progress, part
from houselayout.model.votes import NO_VOTES, Votes
from houselayout.reconstruction.learned.engines import Engines
from houselayout.reconstruction.learned.filling import filled, model_depths, overruled
from houselayout.reconstruction.learned.voting import cast_votes, segment
from houselayout.reconstruction.poses.posed import Posed
from houselayout.reconstruction.samples import Samples
from houselayout.reconstruction.scale.estimate import Estimate
from houselayout.reconstruction.stereo.agreement import DepthMap
from houselayout.reconstruction.stereo.depth import fused
from houselayout.reconstruction.stereo.partners import Partners


@dataclass(frozen=True)
class Learned:
    depths: Sequence[DepthMap]
    samples: Samples
    votes: Votes
    scale: Estimate | None


def with_models(
    engines: Engines,
    posed: Posed,
    partners: Sequence[Partners],
    matched: Sequence[DepthMap],
    depths: Sequence[DepthMap],
    up: Floats,
    metres_per_unit: float,
    progress: Progress,
) -> Learned:
    """`matched` is what stereo measured, and `depths` the same with planes filled in. The scale may be rough."""
    shots = [posed.shots[each.shot] for each in partners]
    labels: dict[int, Ints] = {}
    scale = None
    if engines.labels:
        with engines.attempting("labels"):
            labels = segment(engines.labels, shots, up, part(progress, 0, 0.25))
    if engines.depth:
        with engines.attempting("depth"):
            guessed, scale = model_depths(
                engines.depth, posed, partners, matched, labels, up, part(progress, 0.25, 0.5)
            )
            depths = filled(overruled(depths, matched, guessed), guessed)
    samples = None
    if engines.splats:
        from houselayout.reconstruction.splats.refining import on_poisson_surface, rendered_depths

        torch.cuda.empty_cache()  # training has a process of its own
        with engines.attempting("splats"):
            rendered = rendered_depths(engines.splats, shots, matched, depths, metres_per_unit, part(progress, 0.5, 1))
            samples = on_poisson_surface(fused(posed, partners, rendered, metres_per_unit), metres_per_unit)
    samples = samples or fused(posed, partners, depths, metres_per_unit)
    votes = cast_votes(shots, labels, (depths[row].depth for row in labels)) if labels else NO_VOTES
    return Learned(depths, samples, votes, scale)
