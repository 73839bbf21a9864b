"""The method `houselayout-splats`, as nerfstudio finds it among its entry points."""

from typing import Any

from nerfstudio.configs.base_config import LocalWriterConfig, LoggingConfig
from nerfstudio.data.datamanagers.full_images_datamanager import FullImageDatamanager, FullImageDatamanagerConfig
from nerfstudio.data.dataparsers.nerfstudio_dataparser import NerfstudioDataParserConfig
from nerfstudio.data.datasets.depth_dataset import DepthDataset
from nerfstudio.engine.optimizers import AdamOptimizerConfig
from nerfstudio.engine.schedulers import ExponentialDecaySchedulerConfig
from nerfstudio.engine.trainer import TrainerConfig
from nerfstudio.pipelines.base_pipeline import VanillaPipelineConfig
from nerfstudio.plugins.types import MethodSpecification

from houselayout.geometry.open3d_loader import load_open3d
from houselayout.reconstruction.splats.model import SurfaceSplatsConfig

STEPS = 7000
MEANS_RATE_M = (5e-4, 1e-5)
RATES = {"features_dc": 0.01, "features_rest": 0.0, "opacities": 0.05, "scales": 0.005, "quats": 0.001}


class _Frames(DepthDataset):  # type: ignore[misc]
    def __init__(self, dataparser_outputs: Any, scale_factor: float = 1.0) -> None:
        if not dataparser_outputs.metadata["depth_filenames"]:  # or nerfstudio would download a depth model's code
            raise ValueError("This method needs a depth_file_path for each frame of transforms.json.")
        super().__init__(dataparser_outputs, scale_factor)


class _Datamanager(FullImageDatamanager):  # type: ignore[misc]
    dataset_type = _Frames

    def __init__(self, *args: object, **kwargs: object) -> None:
        load_open3d()  # the parser reads the seed points with it
        super().__init__(*args, **kwargs)


def trainer_config(steps: int = STEPS) -> Any:
    optimizers = {
        name: {"optimizer": AdamOptimizerConfig(lr=rate, eps=1e-15), "scheduler": None} for name, rate in RATES.items()
    }
    optimizers["means"] = {
        "optimizer": AdamOptimizerConfig(lr=MEANS_RATE_M[0], eps=1e-15),
        "scheduler": ExponentialDecaySchedulerConfig(lr_final=MEANS_RATE_M[1], max_steps=steps),
    }
    # Left to itself, the parser would turn and shrink the building.
    in_metres = NerfstudioDataParserConfig(
        orientation_method="none",
        center_method="none",
        auto_scale_poses=False,
        downscale_factor=1,
        eval_mode="all",
        load_3D_points=True,
    )
    return TrainerConfig(
        method_name="houselayout-splats",
        max_num_iterations=steps,
        steps_per_save=0,
        steps_per_eval_batch=0,
        steps_per_eval_image=0,
        steps_per_eval_all_images=0,
        pipeline=VanillaPipelineConfig(
            datamanager=FullImageDatamanagerConfig(
                _target=_Datamanager, dataparser=in_metres, cache_images_type="uint8"
            ),
            model=SurfaceSplatsConfig(stop_split_at=steps * 2 // 3),
        ),
        optimizers=optimizers,
        logging=LoggingConfig(local_writer=LocalWriterConfig(enable=False), profiler="none"),
        vis="tensorboard",
    )


METHOD = MethodSpecification(trainer_config(), "Splats held to depth, normals and flatness, in metres.")
