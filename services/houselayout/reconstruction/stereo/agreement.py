"""Keeps the depths that other views bear out. Only torch and numpy are used."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from houselayout.reconstruction.stereo.sweep import pixel_rays

SAME_DEPTH = 0.025  # as a fraction
SEEN_THROUGH = 0.08


@dataclass(frozen=True)
class DepthMap:
    depth: NDArray[np.float32]  # 0 where unknown
    projection: NDArray[np.float64]  # as an `Eye`'s


def votes(view: DepthMap, witnesses: Sequence[DepthMap], device: torch.device) -> tuple[Tensor, Tensor]:
    """For each pixel, how many witnesses saw a surface at its point, and how many saw past it."""
    depth = torch.as_tensor(view.depth, device=device)
    points = pixel_rays(depth.shape, device) * depth
    agree, deny = torch.zeros_like(depth), torch.zeros_like(depth)
    for witness in witnesses:
        relative = torch.as_tensor(witness.projection @ np.linalg.inv(view.projection), device=device).float()
        local = torch.einsum("ij,jhw->hwi", relative[:3, :3], points) + relative[:3, 3]
        z = local[..., 2].clamp(min=1e-6)
        theirs = torch.as_tensor(witness.depth, device=device)[None, None]
        seen = functional.grid_sample(theirs, (local[..., :2] / z[..., None])[None], "nearest", align_corners=False)
        beyond = seen[0, 0] / z - 1
        agree += beyond.abs() < SAME_DEPTH
        deny += beyond > SEEN_THROUGH
    return agree, deny


def confirmed(view: DepthMap, witnesses: Sequence[DepthMap], least: int, device: torch.device) -> NDArray[np.float32]:
    agree, deny = votes(view, witnesses, device)
    return np.asarray(view.depth * ((agree >= least) & (agree >= deny)).cpu().numpy(), np.float32)
