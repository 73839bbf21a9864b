"""Smoothing of cost volumes, on any device."""

from collections.abc import Sequence
from itertools import pairwise

from torch import Tensor
from torch.nn import functional

_NEVER = 1e6  # the cost of padding, which no way takes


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


def semi_global(volumes: Sequence[Tensor], step_penalty: float, jump_penalty: float) -> list[Tensor]:
    """Each (d, h, w) plus the cheapest way to each pixel from the four sides (Hirschmueller's semi-global matching)."""
    downs = _both_ways([costs.permute(1, 0, 2) for costs in volumes], step_penalty, jump_penalty)
    acrosses = _both_ways([costs.permute(2, 0, 1) for costs in volumes], step_penalty, jump_penalty)
    return [down.permute(1, 0, 2) + across.permute(1, 2, 0) for down, across in zip(downs, acrosses, strict=True)]


def _both_ways(volumes: Sequence[Tensor], step_penalty: float, jump_penalty: float) -> list[Tensor]:
    """Each (n, d, m), along the first axis. They lie side by side, since a GPU takes as long over one as over all."""
    ways = [way for lines in volumes for way in (lines, lines.flip(0))]
    lengths, planes, widths = zip(*(way.shape for way in ways), strict=True)
    totals = ways[0].new_full((max(lengths), max(planes), sum(widths)), _NEVER)
    lanes = totals.split_with_sizes(widths, dim=2)
    ways = [lane[: way.shape[0], : way.shape[1]].copy_(way) for lane, way in zip(lanes, ways, strict=True)]
    for last, row in pairwise(totals.unbind()):
        best = (last - last.amin(0)).clamp_(max=jump_penalty)
        stepped = best + step_penalty
        best[1:].clamp_(max=stepped[:-1])
        best[:-1].clamp_(max=stepped[1:])
        row += best
    return [forward + backward.flip(0) for forward, backward in zip(ways[::2], ways[1::2], strict=True)]
