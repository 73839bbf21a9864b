"""Multi-view stereo over a whole capture."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import lru_cache
from itertools import chain
from threading import Lock

import cv2
import numpy as np
import torch

from houselayout.geometry.arrays import Floats
from houselayout.model.progress import Progress, part, silent
from houselayout.model.views import DepthView
from houselayout.reconstruction.fusion import fuse
from houselayout.reconstruction.pictures import in_parallel
from houselayout.reconstruction.poses.posed import Posed
from houselayout.reconstruction.rgbd.pixels import pixel_rays
from houselayout.reconstruction.samples import Samples
from houselayout.reconstruction.stereo.agreement import DepthMap, confirmed
from houselayout.reconstruction.stereo.eyes import eye_of, pinhole, undistorted
from houselayout.reconstruction.stereo.overruling import nearest_views_only
from houselayout.reconstruction.stereo.partners import Partners
from houselayout.reconstruction.stereo.plain import with_planes
from houselayout.reconstruction.stereo.sweep import Sweep, estimate_depths

CACHED_EYES = 600
SWEEPS_AT_ONCE = {"cpu": 1, "cuda": 8}
RELATIVE_NOISE = 0.015
MAX_DEPTH_M = 8.0


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def matched_depths(posed: Posed, partners: Sequence[Partners], progress: Progress) -> list[DepthMap]:
    """One for each of `partners`, where the pictures have texture and other views agree."""
    device, eye = best_device(), lru_cache(CACHED_EYES)(lambda shot: eye_of(posed.shots[shot]))
    size = SWEEPS_AT_ONCE[device.type]
    batches = [partners[start : start + size] for start in range(0, len(partners), size)]

    def swept(batch: Sequence[Partners]) -> list[DepthMap]:
        sweeps = [Sweep(eye(each.shot), [eye(shot) for shot in each.sources], each.max_nearness) for each in batch]
        with turn:
            found = zip(sweeps, estimate_depths(sweeps, device), strict=True)
        return [DepthMap(depth * shown, sweep.reference.projection) for sweep, (depth, shown) in found]

    with _sharing(device) as turn:
        maps = list(chain(*in_parallel(swept, batches, "matching pictures", part(progress, 0, 0.9))))
    return cross_checked(maps, maps, partners, 1, part(progress, 0.9, 1))


def cross_checked(
    maps: Sequence[DepthMap], against: Sequence[DepthMap], partners: Sequence[Partners], least: int, progress: Progress
) -> list[DepthMap]:
    device, of_shot = best_device(), {each.shot: view for each, view in zip(partners, against, strict=True)}

    def checked(row: int) -> DepthMap:
        witnesses = [of_shot[shot] for shot in partners[row].witnesses]
        with turn:
            return DepthMap(confirmed(maps[row], witnesses, least, device), maps[row].projection)

    with _sharing(device) as turn:
        return list(in_parallel(checked, range(len(maps)), "checking depth", progress))


@contextmanager
def _sharing(device: torch.device) -> Iterator[AbstractContextManager[object]]:
    """Views are worked on side by side, on one core each: their tensors are too small to share out.

    At a GPU they take turns. Its calls are so short that threads would spend their time passing the interpreter round.
    """
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield Lock() if device.type == "cuda" else nullcontext()
    finally:
        torch.set_num_threads(threads)


def completed_depths(
    posed: Posed, partners: Sequence[Partners], matched: Sequence[DepthMap], directions: Floats, progress: Progress
) -> list[DepthMap]:
    """With the holes filled where other views agree. Any source of guessed depth belongs here, under that check."""

    def filled(row: int) -> DepthMap:
        shot, view = posed.shots[partners[row].shot], matched[row]
        size = view.depth.shape[::-1]
        picture = np.asarray(cv2.resize(undistorted(shot, 2 * max(size)), size, interpolation=cv2.INTER_AREA), np.uint8)
        rays = pixel_rays(pinhole(shot.camera).intrinsics.resized(*size))
        depth = with_planes(view.depth, picture, rays, directions @ shot.camera.pose[:3, :3])
        return DepthMap(depth.astype(np.float32), view.projection)

    maps = list(in_parallel(filled, range(len(matched)), "filling plain surfaces", part(progress, 0, 0.8)))
    return cross_checked(maps, maps, partners, 1, part(progress, 0.8, 1))


def fused(posed: Posed, partners: Sequence[Partners], maps: Sequence[DepthMap], metres_per_unit: float) -> Samples:
    views = [
        DepthView(pinhole(posed.shots[each.shot].camera), view.depth.copy)
        for each, view in zip(partners, nearest_views_only(maps, metres_per_unit), strict=True)
    ]
    return fuse(views, silent, metres_per_unit=metres_per_unit, relative_noise=RELATIVE_NOISE, max_depth_m=MAX_DEPTH_M)
