"""A Scan from posed depth maps."""

import numpy as np

from houselayout.model.capture import Capture
from houselayout.model.progress import Progress
from houselayout.model.scan import Scan
from houselayout.model.views import Camera, DepthView
from houselayout.reconstruction.fusion import fuse
from houselayout.reconstruction.gravity import find_up
from houselayout.reconstruction.placing import place
from houselayout.reconstruction.units import SENSOR_SCALE
from houselayout_shared.contracts.options import Options


def reconstruct_rgbd(capture: Capture, options: Options, progress: Progress) -> Scan:
    views = [
        DepthView(Camera(f.name, f.intrinsics, f.pose, f.time), f.read_depth) for f in capture.frames if f.read_depth
    ]
    samples = fuse(views, progress)
    up = find_up(samples, np.array([v.camera.pose for v in views]), capture.up)
    return place(samples, up, 1.0, SENSOR_SCALE, cameras=[v.camera for v in views])
