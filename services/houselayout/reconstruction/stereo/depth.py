"""Multi-view stereo over a whole capture."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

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
from houselayout.reconstruction.stereo.sweep import estimate_depth

CACHED_EYES = 600
RELATIVE_NOISE = 0.015
MAX_DEPTH_M = 8.0


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def matched_depths(posed: Posed, partners: Sequence[Partners], progress: Progress) -> list[DepthMap]:
    """One for each of `partners`, where the pictures have texture and other views agree."""
    eye = lru_cache(CACHED_EYES)(lambda shot: eye_of(posed.shots[shot]))

    def swept(each: Partners) -> DepthMap:
        sources = [eye(shot) for shot in each.sources]
        depth, shown = estimate_depth(eye(each.shot), sources, each.max_nearness, best_device())
        return DepthMap(depth * shown, eye(each.shot).projection)

    with one_thread_each():
        maps = list(in_parallel(swept, partners, "matching pictures", part(progress, 0, 0.9)))
    return cross_checked(maps, maps, partners, 1, part(progress, 0.9, 1))


def cross_checked(
    maps: Sequence[DepthMap], against: Sequence[DepthMap], partners: Sequence[Partners], least: int, progress: Progress
) -> list[DepthMap]:
    of_shot = {each.shot: view for each, view in zip(partners, against, strict=True)}

    def checked(row: int) -> DepthMap:
        witnesses = [of_shot[shot] for shot in partners[row].witnesses]
        return DepthMap(confirmed(maps[row], witnesses, least, best_device()), maps[row].projection)

    with one_thread_each():
        return list(in_parallel(checked, range(len(maps)), "checking depth", progress))


@contextmanager
def one_thread_each() -> Iterator[None]:
    """Views are worked on side by side; their tensors are too small to share out."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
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
