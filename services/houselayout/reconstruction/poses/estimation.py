"""Chooses the way to the poses by what the capture holds."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from houselayout.model.capture import Capture, Frame, Video
from houselayout.model.progress import Progress, part
from houselayout.model.views import Camera
from houselayout.reconstruction.poses.given import with_given_poses
from houselayout.reconstruction.poses.keyframes import Keyframes, frame_of, is_walk, thinned
from houselayout.reconstruction.poses.panoramas import MAX_FACE_PX, faces_of, is_wide, made_whole, wraps_around
from houselayout.reconstruction.poses.posed import Posed, Shot
from houselayout.reconstruction.poses.stills import pose_stills
from houselayout.reconstruction.poses.walks import pose_walks

MIN_SIDE_PX = 64
GLANCE_PX = 512
PANORAMA_GAP_S = 1.0  # between the frames taken from a 360 degree video
GOOD_SHARE = 0.9  # of ordered photos; with fewer posed, they are also tried as if they had no order


def estimate_poses(capture: Capture, scratch: Path, progress: Progress) -> Posed:
    frames = [frame for frame in capture.frames if frame.has_picture and min(frame.size) >= MIN_SIDE_PX]
    posed = _estimate(frames, capture.videos, scratch, progress)
    return replace(posed, missed=posed.missed + [frame for frame in capture.frames if min(frame.size) < MIN_SIDE_PX])


def _estimate(frames: Sequence[Frame], all_videos: Sequence[Video], scratch: Path, progress: Progress) -> Posed:
    given = [
        Shot(frame, Camera(frame.name, frame.intrinsics, frame.pose, frame.time))
        for frame in frames
        if frame.pose is not None and frame.intrinsics is not None
    ]
    if given:
        return with_given_poses(given, progress)
    is_panorama = [is_wide(frame.size) and wraps_around(frame.read_image(GLANCE_PX)) for frame in frames]
    photos = [frame for frame, whole in zip(frames, is_panorama, strict=True) if not whole]
    panoramas = [frame for frame, whole in zip(frames, is_panorama, strict=True) if whole]
    videos = [video for video in all_videos if not _is_panoramic(video)]
    for video in (video for video in all_videos if video not in videos):
        panoramas += [frame_of(video, *timed) for timed in thinned(video, 3 * MAX_FACE_PX, PANORAMA_GAP_S)]
    return made_whole(_pose(videos, photos, panoramas, scratch, progress), panoramas)


def _pose(
    videos: Sequence[Video], photos: list[Frame], panoramas: Sequence[Frame], scratch: Path, progress: Progress
) -> Posed:
    cubes = [faces_of(panorama) for panorama in panoramas]
    faces = [face for cube in cubes for face in cube]
    panorama_of = np.array([-1] * len(photos) + [number for number, cube in enumerate(cubes) for _ in cube], int)
    ordered = not faces and is_walk(photos)
    if not videos and not ordered:
        return pose_stills(photos + faces, panorama_of, scratch, progress)
    keyframes, count = Keyframes(), len(videos) + ordered
    for done, video in enumerate(videos):
        keyframes.add_video(video, part(progress, 0.2 * done / count, 0.2 * (done + 1) / count))
    if ordered:
        keyframes.add_photos(photos, part(progress, 0.2 * len(videos) / count, 0.2))
    posed = pose_walks(keyframes, [] if ordered else photos + faces, part(progress, 0.2, 1))
    if videos or posed.share >= GOOD_SHARE:
        return posed
    return max(posed, pose_stills(photos, panorama_of, scratch, part(progress, 1, 1)), key=lambda each: each.share)


def _is_panoramic(video: Video) -> bool:
    return is_wide(video.size) and wraps_around(next(video.read_frames(GLANCE_PX))[1])
