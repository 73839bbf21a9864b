"""Smoothing of cost volumes, on any device."""

from itertools import pairwise

import torch
from torch import Tensor
from torch.nn import functional


def box(stack: Tensor, radius: int) -> Tensor:
    """(d, h, w) the mean over each pixel's square. Sums of slices are several times quicker than pooling."""
    side, (height, width) = 2 * radius + 1, stack.shape[1:]
    padded = functional.pad(stack, (radius,) * 4, mode="replicate")
    rows = padded[:, :height].clone()
    for shift in range(1, side):
        rows += padded[:, shift : shift + height]
    total = rows[:, :, :width].clone()
    for shift in range(1, side):
        total += rows[:, :, shift : shift + width]
    return total.div_(side**2)


def semi_global(costs: Tensor, step_penalty: float, jump_penalty: float) -> Tensor:
    """(d, h, w) plus the cheapest way to each pixel from the four sides (Hirschmueller's semi-global matching)."""
    down = _both_ways(costs.permute(1, 0, 2), step_penalty, jump_penalty)
    across = _both_ways(costs.permute(2, 0, 1), step_penalty, jump_penalty)
    return down.permute(1, 0, 2) + across.permute(1, 2, 0)


def _both_ways(lines: Tensor, step_penalty: float, jump_penalty: float) -> Tensor:
    """(n, d, m), along the first axis."""
    totals = torch.cat([lines, lines.flip(0)], dim=2)
    rows = totals.unbind()
    for last, row in pairwise(rows):
        best = (last - last.amin(0)).clamp_(max=jump_penalty)
        stepped = best + step_penalty
        best[1:].clamp_(max=stepped[:-1])
        best[:-1].clamp_(max=stepped[1:])
        row += best
    forward, backward = totals.chunk(2, dim=2)
    return forward + backward.flip(0)
