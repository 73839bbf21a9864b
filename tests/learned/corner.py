"""The corner of a room in a few tiny pictures, and gsplat's CUDA kernels redone densely for the CPU."""

import numpy as np
import torch

from houselayout.geometry.transforms import affine, unit
from houselayout.model.capture import Frame
from houselayout.model.views import Camera
from houselayout.reconstruction.poses.posed import Shot
from houselayout.reconstruction.rgbd.pixels import pixel_rays
from houselayout.simulation.rendering import pinhole

EYES = [(0.9, 0.7, 0.7), (0.7, 0.9, 0.7), (0.8, 0.8, 0.9)]


def corner_views(lens=None):
    """Shots and true depths of the planes x = 0, y = 0 and z = 0."""
    lens, shots, depths = lens or pinhole(32, 24), [], []
    for eye in np.array(EYES):
        forward = unit(-eye)
        right = unit(np.cross(forward, [0, 0, 1]))
        pose = affine(np.c_[right, np.cross(forward, right), forward], eye)
        rays = pixel_rays(lens) @ pose[:3, :3].T
        depth = (eye / np.maximum(-rays, 1e-9)).min(axis=2).astype(np.float32)
        picture = (128 + 100 * np.sin(6 * (eye + rays * depth[..., None]))).astype(np.uint8)
        shots.append(Shot(Frame("", (lens.width, lens.height), lambda _, p=picture: p), Camera("", lens, pose)))
        depths.append(depth)
    return shots, depths


def dense_gsplat(monkeypatch):
    """gsplat's own `rasterization` still runs, and checks its arguments, on top of these."""
    from gsplat import rendering
    from gsplat.cuda import _torch_impl as reference

    def project(means, _covariances, quats, scales, views, matrices, width, height, **options):
        covariances, _ = reference._quat_scale_to_covar_preci(quats, scales, True, False)
        return reference._fully_fused_projection(
            means, covariances, views, matrices, width, height, near_plane=options["near_plane"]
        )

    def sort(_centres, radii, depths, *_, **__):
        order = depths[0].argsort()
        return None, None, order[radii[0, order] > 0]

    def blend(centres, conics, colours, opacities, width, height, _tile, _offsets, order, **_):
        if centres.requires_grad:
            centres.register_hook(lambda gradient: setattr(centres, "absgrad", gradient.abs()))
        y, x = torch.meshgrid(torch.arange(height) + 0.5, torch.arange(width) + 0.5, indexing="ij")
        dx, dy = x[..., None] - centres[0, order, 0], y[..., None] - centres[0, order, 1]
        a, b, c = conics[0, order].T
        power = (0.5 * (a * dx * dx + c * dy * dy) + b * dx * dy).clamp(max=20)
        alpha = (opacities[0, order] * torch.exp(-power)).clamp(max=0.999)
        weights = alpha * torch.exp((torch.log1p(-alpha).cumsum(-1) - torch.log1p(-alpha)).clamp(min=-20))
        return (weights @ colours[0, order])[None], weights.sum(-1, True)[None]

    monkeypatch.setattr(rendering, "fully_fused_projection", project)
    monkeypatch.setattr(rendering, "isect_tiles", sort)
    monkeypatch.setattr(rendering, "isect_offset_encode", lambda *_: None)
    monkeypatch.setattr(rendering, "rasterize_to_pixels", blend)
