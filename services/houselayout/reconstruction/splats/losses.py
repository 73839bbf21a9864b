"""DN-Splatter's geometric terms. Only torch is used. Pictures are (h, w, channels), and lengths are metres."""

import torch
from torch import Tensor
from torch.nn import functional

NORMAL_STEP_PX = 4  # wide enough to see past the noise of stereo depth
MAX_BEND = 0.02  # of the depth, across that step; more is an edge


def depth_loss(depth: Tensor, prior: Tensor, picture: Tensor) -> Tensor:
    """Logarithmic, so that a wrong prior pulls weakly; and weaker at the picture's edges, where depth is least sure."""
    error, known = torch.log1p((depth - prior).abs()), prior > 0
    along = (
        _mean(
            error.narrow(axis, 1, error.shape[axis] - 1) * torch.exp(-picture.diff(dim=axis).abs().mean(-1, True)),
            known.narrow(axis, 1, known.shape[axis] - 1),
        )
        for axis in (0, 1)
    )
    return torch.stack(list(along)).sum()


def normal_loss(normals: Tensor, prior: Tensor) -> Tensor:
    """`prior` is zero where it is unknown."""
    return _mean((normals - prior).abs().mean(-1, True), prior.any(-1, True))


def smoothness_loss(normals: Tensor) -> Tensor:
    return normals.diff(dim=0).abs().mean() + normals.diff(dim=1).abs().mean()


def flatness_loss(scales: Tensor) -> Tensor:
    """Makes discs of the splats, so that each has a normal."""
    return scales.amin(dim=1).mean()


def normals_of_depth(depth: Tensor, matrix: Tensor) -> Tensor:
    """Unit normals in the camera's axes, toward it; zero at holes and edges. `matrix` is the lens's."""
    height, width, step = *depth.shape[:2], NORMAL_STEP_PX
    v, u = torch.meshgrid(*(torch.arange(n, device=depth.device) + 0.5 for n in (height, width)), indexing="ij")
    points = torch.stack([u, v, torch.ones_like(u)], dim=-1) @ torch.linalg.inv(matrix).T * depth
    padded = functional.pad(points, (0, 0, step, step, step, step))
    left, right = padded[step:-step, : -2 * step], padded[step:-step, 2 * step :]
    above, below = padded[: -2 * step, step:-step], padded[2 * step :, step:-step]
    bend = torch.maximum((left + right - 2 * points).abs(), (above + below - 2 * points).abs())[..., 2:]
    return functional.normalize(torch.linalg.cross(below - above, right - left), dim=-1) * (bend < MAX_BEND * depth)


def _mean(values: Tensor, where: Tensor) -> Tensor:
    return (values * where).sum() / where.sum().clamp(min=1)
