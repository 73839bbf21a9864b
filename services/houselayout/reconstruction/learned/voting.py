"""Paper 4.2: each picture is segmented, and some of its pixels are cast into the building as votes."""

from collections.abc import Iterable, Mapping, Sequence

import cv2
import numpy as np

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.transforms import transform_points
from houselayout.geometry.voxels import spread
from houselayout.model.progress import Progress
from houselayout.model.votes import Votes
from houselayout.reconstruction.learned.asking import ask
from houselayout.reconstruction.learned.engines import LabelModel
from houselayout.reconstruction.learned.settings import gpu_memory_gib
from houselayout.reconstruction.poses.posed import Shot
from houselayout.reconstruction.rgbd.pixels import pixel_rays
from houselayout.reconstruction.stereo.eyes import pinhole

VOTES_PER_PICTURE = 5000
MAP_SIDE_PX = 320
MAX_PICTURES_ON_GPU = 1500
MAX_PICTURES_ON_CPU = 200


def segment(model: LabelModel, shots: Sequence[Shot], up: Floats, progress: Progress) -> dict[int, Ints]:
    """Maps of categories, for all the shots or for an even share of very many."""
    chosen = spread(len(shots), MAX_PICTURES_ON_GPU if gpu_memory_gib() else MAX_PICTURES_ON_CPU).tolist()
    maps = {}
    for done, row in enumerate(chosen):
        progress("labelling pictures", done / len(chosen))
        lens = shots[row].camera.intrinsics
        zoom = MAP_SIDE_PX / max(lens.width, lens.height)
        maps[row] = ask(model, shots[row], up, (round(lens.width * zoom), round(lens.height * zoom)))
    return maps


def cast_votes(shots: Sequence[Shot], maps: Mapping[int, Ints], depths: Iterable[Floats]) -> Votes:
    """`depths` are undistorted, one for each map. A pixel with none still gives a ray, as glass and sky do."""
    rng, points, landed, categories = np.random.default_rng(0), [], [], []
    for (row, labelled), depth in zip(maps.items(), depths, strict=True):
        camera, size = pinhole(shots[row].camera), (labelled.shape[1], labelled.shape[0])
        pixels = rng.choice(labelled.size, min(VOTES_PER_PICTURE, labelled.size), replace=False)
        reach = cv2.resize(depth, size, interpolation=cv2.INTER_NEAREST_EXACT).ravel()[pixels]
        rays = pixel_rays(camera.intrinsics.resized(*size)).reshape(-1, 3)[pixels]
        points.append(transform_points(camera.pose, rays * np.where(reach > 0, reach, depth.max() or 1)[:, None]))
        landed.append(reach > 0)
        categories.append(labelled.ravel()[pixels])
    return Votes(
        viewpoints=np.array([shots[row].camera.pose[:3, 3] for row in maps]),
        views=np.repeat(np.arange(len(maps), dtype=np.int32), [len(each) for each in points]),
        points=np.concatenate(points),
        landed=np.concatenate(landed),
        categories=np.concatenate(categories),
    )
