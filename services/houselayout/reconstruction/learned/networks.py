"""Depth and label models that run through transformers."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from houselayout.geometry.arrays import Floats, Ints, Pixels
from houselayout.model.views import Camera
from houselayout.model.votes import Category
from houselayout.reconstruction.learned.classes import category_table
from houselayout.reconstruction.learned.memory import Ladder
from houselayout.reconstruction.learned.weights import ModelUnavailable
from houselayout.reconstruction.stereo.depth import best_device

GPU_ZOOMS = (1.0, 0.7, 0.5)
RESIZABLE = ("depth_anything", "mask2former", "maskformer", "oneformer", "segformer", "upernet", "zoedepth")
SIZE_STEP_PX = 32
OPTIONAL_WEIGHTS = "backbone|encoder|criterion|auxiliary"  # published files omit some that inference never uses


class _Network:
    def __init__(self, model_class: Any, processor: Any, folder: Path) -> None:
        transformers.logging.disable_progress_bar()
        self.processor = processor
        self.model, report = model_class.from_pretrained(folder, dtype=torch.float32, output_loading_info=True)
        # Such a model would run, with a head of random numbers.
        if lacking := [key for key in report["missing_keys"] if not re.search(OPTIONAL_WEIGHTS, key)]:
            raise ModelUnavailable(f"its weights lack {min(lacking)}")
        zooms = GPU_ZOOMS if self.model.config.model_type in RESIZABLE else GPU_ZOOMS[:1]
        on_gpu = [("cuda", zoom) for zoom in zooms] if best_device().type == "cuda" else []
        self.ladder = Ladder([*on_gpu, ("cpu", 1.0)])

    @property
    def device(self) -> str:
        return self.ladder.size[0]

    def _outputs(self, picture: Pixels, device: str, zoom: float, **more: object) -> Any:
        if zoom < 1:
            size = dict(getattr(self.processor, "image_processor", self.processor).size)
            more["size"] = {key: SIZE_STEP_PX * -(-int(side * zoom) // SIZE_STEP_PX) for key, side in size.items()}
        inputs = self.processor(images=picture, return_tensors="pt", **more)
        model = self.model.to(device)
        with torch.no_grad():
            return model(**inputs.to(device))


class TransformersDepth(_Network):
    # Blind to the focal length, such a model can be a third off for a whole capture.
    scale_sigma = 0.25

    def __init__(self, folder: Path) -> None:
        if getattr(transformers.AutoConfig.from_pretrained(folder), "depth_estimation_type", "metric") != "metric":
            raise ModelUnavailable("it gives relative depth, not metres")
        processor = transformers.AutoImageProcessor.from_pretrained(folder)
        super().__init__(transformers.AutoModelForDepthEstimation, processor, folder)

    def __call__(self, picture: Pixels, _camera: Camera) -> Floats:
        outputs = self.ladder.run(lambda size: self._outputs(picture, *size))
        # ZoeDepth reads the second argument as the size before padding, and the others as the size wanted.
        [result] = self.processor.post_process_depth_estimation(outputs, [picture.shape[:2]])
        return np.asarray(result["predicted_depth"].squeeze().cpu().numpy(), np.float32)


class TransformersLabels(_Network):
    def __init__(self, folder: Path) -> None:
        config = transformers.AutoConfig.from_pretrained(folder)
        self._categories = category_table(config.id2label)
        if not {Category.WALL, Category.FLOOR} <= set(self._categories.tolist()):
            raise ModelUnavailable("its config.json names no wall and floor among its classes")
        self._task: dict[str, Any] = {}
        if config.model_type == "oneformer":
            # Its class list is needed only for training, and would be fetched from another repository.
            images = transformers.OneFormerImageProcessor.from_pretrained(folder, class_info_file=None)
            processor = transformers.OneFormerProcessor(images, transformers.CLIPTokenizer.from_pretrained(folder))
            self._task = {"task_inputs": ["semantic"]}
        else:
            processor = transformers.AutoImageProcessor.from_pretrained(folder)
        if type(config) in transformers.MODEL_FOR_UNIVERSAL_SEGMENTATION_MAPPING:
            super().__init__(transformers.AutoModelForUniversalSegmentation, processor, folder)
        else:
            super().__init__(transformers.AutoModelForSemanticSegmentation, processor, folder)

    def __call__(self, picture: Pixels, _camera: Camera) -> Ints:
        def classes(size: tuple[str, float]) -> Any:
            outputs = self._outputs(picture, *size, **self._task)
            # EoMT joins its patches by the size that it is given here, so that must be the picture's own.
            return self.processor.post_process_semantic_segmentation(outputs, target_sizes=[picture.shape[:2]])[0]

        return np.asarray(self._categories[self.ladder.run(classes).cpu().numpy()])
