"""Which models this deployment uses, and what its GPU can hold."""

import ctypes
from functools import cache
from typing import Annotated, Literal

from pydantic import BeforeValidator, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from houselayout_shared.contracts.errors import InvalidRequest

Job = Literal["depth", "labels", "splats"]
JOBS: tuple[Job, ...] = ("depth", "labels", "splats")

# The licence of each default plainly allows commercial use.
DEPTH_MODEL = "depth-anything/Depth-Anything-V2-Metric-Indoor-Small-hf"
SMALL_LABEL_MODEL = "shi-labs/oneformer_ade20k_swin_tiny"
LARGE_LABEL_MODEL = "shi-labs/oneformer_ade20k_swin_large"
OBJECT_MODEL = "facebook/detr-resnet-50"
LARGE_MODEL_GIB = 7.0  # of GPU memory


def _split(names: object) -> object:
    return names.replace(",", " ").split() if isinstance(names, str) else names


class ModelSettings(BaseSettings):
    """A model is `auto`, `none`, a name on the model hub, or a folder."""

    model_config = SettingsConfigDict(env_prefix="HOUSELAYOUT_", env_ignore_empty=True, frozen=True)

    depth_model: str = "auto"
    label_model: str = "auto"
    object_model: str = "auto"
    splats: bool = True  # wherever there is CUDA
    require_models: Annotated[tuple[Job, ...], NoDecode, BeforeValidator(_split)] = ()
    download_models: bool | None = None

    @property
    def detector(self) -> str:
        return OBJECT_MODEL if self.object_model == "auto" else self.object_model

    def chosen(self, job: Job) -> str:
        return self.depth_model if job == "depth" else self.label_model

    def candidates(self, job: Job) -> list[str]:
        """The models for depth or labels, the best first."""
        if self.chosen(job) != "auto":
            return [] if self.chosen(job) == "none" else [self.chosen(job)]
        if job == "depth":
            return [DEPTH_MODEL]
        return [LARGE_LABEL_MODEL, SMALL_LABEL_MODEL] if gpu_memory_gib() > LARGE_MODEL_GIB else [SMALL_LABEL_MODEL]

    def downloads(self, job: Job) -> bool:
        """On a CPU the models take seconds for each picture, so they are fetched only when somebody asks for them."""
        if self.download_models is not None:
            return self.download_models
        return self.chosen(job) != "auto" or job in self.require_models or gpu_memory_gib() > 0


def model_settings() -> ModelSettings:
    try:
        return ModelSettings()
    except ValidationError as error:
        first = error.errors()[0]
        raise InvalidRequest(
            "invalid_setting", f"HOUSELAYOUT_{str(first['loc'][0]).upper()}: {first['msg']}."
        ) from None


@cache
def gpu_memory_gib() -> float:
    """0 without CUDA. Where there is no driver, that is known without torch's slow import."""
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return 0.0
    import torch

    return torch.cuda.get_device_properties(0).total_memory / 2**30 if torch.cuda.is_available() else 0.0
