"""Metric3D v2, the paper's depth model, in its ONNX export."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnxruntime

from houselayout.geometry.arrays import Floats, Pixels
from houselayout.model.views import Camera
from houselayout.reconstruction.learned.memory import Ladder
from houselayout.reconstruction.learned.settings import gpu_memory_gib

INPUT_PX = (616, 1064)  # height and width, for the ViT models
PADDING = (123.675, 116.28, 103.53)  # the mean that the graph itself takes off its 0 to 255 RGB
CANONICAL_FOCAL_PX = 1000.0


class Metric3D:
    scale_sigma = 0.08

    def __init__(self, file: Path) -> None:
        self._file = file
        self._sessions: dict[str, Any] = {}
        on_gpu = (
            ["cuda"] if gpu_memory_gib() and "CUDAExecutionProvider" in onnxruntime.get_available_providers() else []
        )
        self.ladder = Ladder([*on_gpu, "cpu"])  # it was trained at one size

    @property
    def device(self) -> str:
        return self.ladder.size

    def __call__(self, picture: Pixels, camera: Camera) -> Floats:
        height, width = picture.shape[:2]
        zoom = min(INPUT_PX[0] / height, INPUT_PX[1] / width)
        rows, columns = round(height * zoom), round(width * zoom)
        top, left = (INPUT_PX[0] - rows) // 2, (INPUT_PX[1] - columns) // 2
        fitted = np.s_[top : top + rows, left : left + columns]
        canvas = np.full((*INPUT_PX, 3), PADDING, np.float32)
        canvas[fitted] = cv2.resize(picture, (columns, rows))
        pixels = np.ascontiguousarray(canvas.transpose(2, 0, 1)[None])
        canonical = self.ladder.run(lambda device: self._infer(pixels, device))
        metres = canonical[fitted] * (camera.intrinsics.fx * zoom / CANONICAL_FOCAL_PX)
        return np.asarray(cv2.resize(metres, (width, height)), np.float32)

    def _infer(self, pixels: Floats, device: str) -> Floats:
        if device not in self._sessions:
            provider = f"{device.upper()}ExecutionProvider"
            self._sessions = {device: onnxruntime.InferenceSession(self._file, providers=[provider])}
        session = self._sessions[device]
        # The authors' export has `image` and `pred_depth`; the hub's has `pixel_values` and `predicted_depth`.
        wanted = [output.name for output in session.get_outputs() if output.name.endswith("depth")]
        [depth] = session.run(wanted, {session.get_inputs()[0].name: pixels})
        return np.asarray(depth, np.float32).reshape(INPUT_PX)
