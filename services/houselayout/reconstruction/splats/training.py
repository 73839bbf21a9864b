"""Trains one part and renders its views: `python -m houselayout.reconstruction.splats.training FOLDER MAX_SPLATS`."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch

from houselayout.reconstruction.splats.folders import rendering_file
from houselayout.reconstruction.splats.method import STEPS, trainer_config

STEPS_PER_VIEW = 30
MIN_STEPS = 1000
SOLID_ALPHA = 0.9


def make_trainer(folder: Path, steps: int, max_splats: int, device: str) -> Any:
    config = trainer_config(steps)
    config.pipeline.datamanager.data, config.output_dir = folder, folder
    config.pipeline.model.max_splats = max_splats
    config.machine.device_type, config.vis = device, "none"
    torch.manual_seed(0)
    trainer = config.setup()
    trainer.setup()
    return trainer


def render_views(trainer: Any) -> None:
    pipeline = trainer.pipeline.eval()
    frames = pipeline.datamanager.train_dataset
    for index, picture in enumerate(frames.image_filenames):
        outputs = pipeline.model.get_outputs_for_camera(frames.cameras[index : index + 1])
        depth = outputs["depth"] * (outputs["accumulation"] > SOLID_ALPHA)
        np.save(rendering_file(picture), depth.cpu().numpy())


def main(folder: Path, max_splats: int) -> None:
    steps = min(max(STEPS_PER_VIEW * len(list(folder.glob("*.jpg"))), MIN_STEPS), STEPS)
    trainer = make_trainer(folder, steps, max_splats, "cuda")
    trainer.train()
    render_views(trainer)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
