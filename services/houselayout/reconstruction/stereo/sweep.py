"""One picture's depth from a few others: a coarse plane sweep, then a fine search about its surface.

Only torch and numpy are used, and the steps are the same on any device. Nearness is inverse depth.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from houselayout.reconstruction.stereo.smoothing import box, semi_global

PLANES = (48, 160)  # the fewest and the most; wide baselines need more
PLANE_STEP_PX = 1.2
PLANES_AT_ONCE = {"cpu": 8, "cuda": PLANES[1]}  # a CPU wants its work in its cache, and a GPU wants few calls
MAX_DIFFERENCE = 1.2  # in local standard deviations; more is an occlusion or a wrong depth, however much more
UNSEEN_COST = 0.6
STEP_PENALTY, JUMP_PENALTY = 0.2, 2.5
FINE_SEARCHES = ((3, 0.5), (1, 0.35))  # steps to each side, and their size in coarse planes
FINE_RADIUS_PX = 3
MIN_CORRELATION = 0.55
MIN_CONTRAST = 0.25  # in the units of `local_contrast`
MIN_SHARPNESS = 0.02  # rise in cost one coarse plane from the best; an edge along the baseline has none
MIN_PARALLAX = 0.03  # of the picture's side
_LIFT = 100.0  # added to pictures, so that a sample from outside is told by its value


@dataclass(frozen=True)
class Eye:
    """A pinhole picture."""

    coarse: NDArray[np.float32]  # local contrast, at half the size of `fine`
    fine: NDArray[np.float32]
    projection: NDArray[np.float64]  # (4, 4) world to (x z, y z, z, 1), with x and y from -1 to 1 across the picture


@dataclass(frozen=True)
class Sweep:
    reference: Eye
    sources: Sequence[Eye]
    max_nearness: float


Estimated = tuple[NDArray[np.float32], NDArray[np.bool_]]  # depth at the fine size, and where the pictures show it


def estimate_depths(sweeps: Sequence[Sweep], device: torch.device) -> list[Estimated]:
    """Each comes out as it would alone."""
    totals = semi_global([_plane_costs(sweep, device) for sweep in sweeps], STEP_PENALTY, JUMP_PENALTY)
    return [_refined(sweep, total) for sweep, total in zip(sweeps, totals, strict=True)]


def _plane_costs(sweep: Sweep, device: torch.device) -> Tensor:
    """(d, h, w) at the coarse size, for planes at even steps of nearness."""
    coarse = _Matcher(sweep, lambda eye: eye.coarse, device)
    count = int(np.clip(coarse.travel() * sweep.max_nearness / PLANE_STEP_PX, *PLANES))
    planes = (torch.arange(count, device=device) + 0.5)[:, None, None] * (sweep.max_nearness / count)
    return torch.cat([box(coarse.costs(some), 1) for some in torch.split(planes, PLANES_AT_ONCE[device.type])])


def _refined(sweep: Sweep, costs: Tensor) -> Estimated:
    device, step = costs.device, sweep.max_nearness / len(costs)
    fine, index = _Matcher(sweep, lambda eye: eye.fine, device), _lowest(costs)[0]
    nearness = functional.interpolate((index[None, None] + 0.5) * step, fine.picture.shape, mode="bilinear")[0, 0]
    for reach, size in FINE_SEARCHES:
        nearness = _smoothed(nearness, step)
        offsets = torch.arange(-reach, reach + 1, device=device)[:, None, None] * size * step
        best, curvature = _lowest(box(fine.costs(nearness + offsets), FINE_RADIUS_PX))
        nearness = nearness + (best - reach) * size * step
    shown = fine.resembles(nearness) & (curvature / size > MIN_SHARPNESS) & (fine.parallax(nearness) > MIN_PARALLAX)
    return (1 / nearness.clamp(min=step / 2)).cpu().numpy(), shown.cpu().numpy()


class _Matcher:
    def __init__(self, sweep: Sweep, picture_of: Callable[[Eye], NDArray[np.float32]], device: torch.device) -> None:
        self.picture = torch.as_tensor(picture_of(sweep.reference), device=device)
        rays = pixel_rays(self.picture.shape, device)
        self.sources = []
        for eye in sweep.sources:
            relative = (eye.projection @ np.linalg.inv(sweep.reference.projection)).astype(np.float32)
            far = torch.einsum("ij,jhw->ihw", torch.as_tensor(relative[:3, :3], device=device), rays)
            lifted = torch.as_tensor(picture_of(eye), device=device) + _LIFT
            self.sources.append((lifted, far, relative[:3, 3].tolist()))

    def warped(self, nearness: Tensor) -> list[Tensor]:
        """Each source as it would look from the reference, for (d, h, w) or (d, 1, 1) nearness; lifted."""
        pictures = []
        for picture, far, shift in self.sources:
            z = torch.add(far[2], nearness, alpha=shift[2]).clamp_(min=1e-4)
            grid = torch.stack([torch.add(far[axis], nearness, alpha=shift[axis]).div_(z) for axis in (0, 1)], dim=-1)
            batch = picture.expand(len(grid), 1, *picture.shape)
            pictures.append(functional.grid_sample(batch, grid, align_corners=False)[:, 0])
        return pictures

    def costs(self, nearness: Tensor) -> Tensor:
        total, count = self.picture.new_tensor(UNSEEN_COST / 4), self.picture.new_tensor(1 / 4)
        for other in self.warped(nearness):
            inside = (other - (_LIFT - 6)).clamp_(0, 1)
            difference = other.sub_(self.picture + _LIFT).abs_().clamp_(max=MAX_DIFFERENCE)
            total, count = torch.addcmul(total, difference, inside), count + inside
        return total / count

    def travel(self) -> float:
        """Pixels that a point moves in a usual source, for each unit of nearness."""
        moves = np.array([shift for _, _, shift in self.sources]) * (
            *self.picture.shape[::-1],
            max(self.picture.shape) / 2,
        )
        return float(np.median(np.linalg.norm(moves, axis=1))) / 2

    def parallax(self, nearness: Tensor) -> Tensor:
        """How far each pixel is from where it would be at infinity, in the source where that is most."""
        most = torch.zeros_like(nearness)
        for _, far, shift in self.sources:
            near = far + far.new_tensor(shift)[:, None, None] * nearness
            place = near[:2] / near[2].clamp(min=1e-4)
            moved = torch.hypot(*(place - far[:2] / far[2].clamp(min=1e-4)))
            most = torch.maximum(most, moved * (place.abs().amax(0) < 1))
        return most / 2

    def resembles(self, nearness: Tensor) -> Tensor:
        """Where the picture has texture, and the sources together show the same."""
        others = torch.cat(self.warped(nearness[None])) - _LIFT
        other = (others * (others > -6)).sum(0)
        both, own, theirs = box(torch.stack([self.picture * other, self.picture**2, other**2]), FINE_RADIUS_PX)
        return torch.logical_and(both > MIN_CORRELATION * (own * theirs).sqrt(), own > MIN_CONTRAST**2)


def pixel_rays(shape: tuple[int, ...], device: torch.device) -> Tensor:
    """(3, h, w) each pixel's centre as (x, y, 1), from -1 to 1 across the picture."""
    y, x = torch.meshgrid(*((2 * torch.arange(n, device=device) + 1) / n - 1 for n in shape), indexing="ij")
    return torch.stack([x, y, torch.ones_like(x)])


def _lowest(costs: Tensor) -> tuple[Tensor, Tensor]:
    """Where along the first axis the cost is least, between samples; and how steeply it rises there."""
    index = costs[1:-1].min(0, keepdim=True).indices
    before, at, after = (costs.gather(0, index + shift)[0] for shift in range(3))
    curvature = before - 2 * at + after
    return index[0] + 1 + ((before - after) / (2 * curvature.clamp(min=1e-6))).clamp(-1, 1), curvature


def _smoothed(nearness: Tensor, step: float) -> Tensor:
    """Windows are matched on this surface, so it follows slopes; steps in depth stay as they are."""
    mean = box(nearness[None], FINE_RADIUS_PX)[0]
    return torch.where((mean - nearness).abs() < step, mean, nearness)
