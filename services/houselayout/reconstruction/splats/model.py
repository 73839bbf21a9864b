"""Splatfacto, started as discs on a known surface, and held to depth and normals."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from gsplat import rendering
from gsplat.strategy import DefaultStrategy
from nerfstudio.models.splatfacto import SplatfactoModel, SplatfactoModelConfig, quat_to_rotmat
from pytorch_msssim import SSIM
from scipy.spatial import cKDTree
from torch import Tensor
from torch.nn import functional

from houselayout.reconstruction.splats import losses

SEED_NEIGHBOURS = 12
SEED_OPACITY = 0.8
SEED_THICKNESS = 0.2  # of a disc's radius
MAX_SEED_RADIUS_M = 0.1
NEAR_M = 0.1
GL_TO_CV = (1.0, -1.0, -1.0)


@dataclass
class SurfaceSplatsConfig(SplatfactoModelConfig):  # type: ignore[misc]
    _target: type = field(default_factory=lambda: SurfaceSplats)
    depth_weight: float = 0.5
    normal_weight: float = 0.1
    smoothness_weight: float = 0.1
    flatness_weight: float = 1.0
    max_splats: int = 3_000_000
    sh_degree: int = 0  # only the surface is wanted, so a splat has one colour
    num_downscales: int = 0


class SurfaceSplats(SplatfactoModel):  # type: ignore[misc]
    def populate_modules(self) -> None:
        """Splatfacto's own would download a network for a metric that is not used here."""
        if self.seed_points is None:
            raise ValueError("This method starts from a point cloud: name one as ply_file_path in transforms.json.")
        config, (points, colours) = self.config, self.seed_points
        scales, quats = _discs(points.numpy())
        start = {
            "means": points,
            "scales": scales.log(),
            "quats": quats,
            "features_dc": torch.logit(colours / 255, eps=0.01),
            "features_rest": torch.zeros(len(points), 0, 3),
            "opacities": torch.logit(torch.full((len(points), 1), SEED_OPACITY)),
        }
        self.gauss_params = torch.nn.ParameterDict({name: value.float() for name, value in start.items()})
        self.camera_optimizer = config.camera_optimizer.setup(num_cameras=self.num_train_data, device="cpu")
        self.ssim = SSIM(data_range=1.0, channel=3)
        self.step = 0
        self.strategy = DefaultStrategy(
            prune_opa=config.cull_alpha_thresh,
            grow_grad2d=config.densify_grad_thresh,
            grow_scale3d=config.densify_size_thresh,
            prune_scale3d=config.cull_scale_thresh,
            refine_start_iter=config.warmup_length,
            refine_stop_iter=config.stop_split_at,
            refine_every=config.refine_every,
            reset_every=config.stop_split_at,  # never: fading every splat would throw the start away
            absgrad=config.use_absgrad,
        )
        self.strategy_state = self.strategy.initialize_state(scene_scale=1.0)

    def step_post_backward(self, step: int) -> None:
        if step > 0 and self.num_points < self.config.max_splats:  # the strategy fades all splats at step 0
            super().step_post_backward(step)

    def get_outputs(self, camera: Any) -> dict[str, Tensor]:
        """Colour, z-depth, and normals in the camera's axes (x right, y down, z forward), in one pass."""
        pose = camera.camera_to_worlds[0].to(self.device)
        turn, centre = pose[:, :3] * pose.new_tensor(GL_TO_CV), pose[:, 3]
        view = torch.eye(4, device=self.device)
        view[:3, :3], view[:3, 3] = turn.T, -centre @ turn
        matrices = camera.get_intrinsics_matrices().to(self.device)
        image, alpha, self.info = rendering.rasterization(
            means=self.means,
            quats=self.quats,
            scales=self.scales.exp(),
            opacities=self.opacities.sigmoid()[:, 0],
            colors=torch.cat([self.colors, self._normals(centre) @ turn], dim=1),
            viewmats=view[None],
            Ks=matrices,
            width=int(camera.width.item()),
            height=int(camera.height.item()),
            near_plane=NEAR_M,
            packed=False,
            render_mode="RGB+ED",
            absgrad=self.strategy.absgrad,
        )
        if self.training:
            self.strategy.step_pre_backward(
                self.gauss_params, self.optimizers, self.strategy_state, self.step, self.info
            )
        colour, normals, depth = image[0].split([3, 3, 1], dim=-1)
        # A random background makes a surface pay for being see-through.
        background = torch.rand(3, device=self.device) * self.training
        return {
            "rgb": (colour + (1 - alpha[0]) * background).clamp(0, 1),
            "depth": depth,
            "normals": functional.normalize(normals, dim=-1, eps=1e-3),
            "accumulation": alpha[0],
            "lens": matrices[0],
        }

    def get_outputs_for_camera(self, camera: Any, obb_box: object = None) -> dict[str, Tensor]:  # noqa: ARG002
        with torch.no_grad():
            return {name: image for name, image in self.get_outputs(camera).items() if name != "lens"}

    def get_metrics_dict(self, _outputs: object, _batch: object) -> dict[str, int]:
        return {"gaussian_count": self.num_points}

    def get_loss_dict(
        self, outputs: dict[str, Tensor], batch: dict[str, Tensor], _: object = None
    ) -> dict[str, Tensor]:
        config, picture, prior = self.config, self.get_gt_img(batch["image"]), batch["depth_image"].to(self.device)
        # Phones change their exposure and white balance as they move.
        gain = (picture.mean((0, 1)) / outputs["rgb"].detach().mean((0, 1)).clamp(min=0.01)).clamp(0.5, 2)
        colour, normals = outputs["rgb"] * gain, outputs["normals"]
        unlike = 1 - self.ssim(picture.permute(2, 0, 1)[None], colour.permute(2, 0, 1)[None])
        return {
            "colour": (1 - config.ssim_lambda) * (colour - picture).abs().mean() + config.ssim_lambda * unlike,
            "depth": config.depth_weight * losses.depth_loss(outputs["depth"], prior, picture),
            "normal": config.normal_weight
            * losses.normal_loss(normals, losses.normals_of_depth(prior, outputs["lens"])),
            "smoothness": config.smoothness_weight * losses.smoothness_loss(normals),
            "flatness": config.flatness_weight * losses.flatness_loss(self.scales.exp()),
        }

    def _normals(self, viewpoint: Tensor) -> Tensor:
        """Each splat's shortest axis, toward the viewpoint."""
        axes = quat_to_rotmat(functional.normalize(self.quats, dim=-1))
        normals: Tensor = axes[torch.arange(len(axes), device=self.device), :, self.scales.argmin(dim=1)]
        return torch.where((normals * (viewpoint - self.means)).sum(1, True) < 0, -normals, normals)


def _discs(points: np.typing.NDArray[np.float32]) -> tuple[Tensor, Tensor]:
    """Scales, and quaternions with the scalar first, of discs that lie in the surface and cover it."""
    distances, near = cKDTree(points).query(points, SEED_NEIGHBOURS, workers=-1)
    around = points[near] - points[near].mean(axis=1, keepdims=True)
    normals = np.linalg.eigh(around.transpose(0, 2, 1) @ around)[1][:, :, 0]
    x, y, z = (normals * np.where(normals[:, 2:] < 0, -1, 1)).T
    radii = np.clip(distances[:, -1:] / 2.5, 1e-3, MAX_SEED_RADIUS_M)
    quats = torch.from_numpy(np.c_[1 + z, -y, x, 0 * z])
    return torch.from_numpy(radii * (1, 1, SEED_THICKNESS)), functional.normalize(quats, dim=-1)
