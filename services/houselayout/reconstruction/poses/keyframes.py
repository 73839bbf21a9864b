"""Runs the tracker over videos and ordered photos, and keeps their keyframes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, pairwise

import cv2
import numpy as np

from houselayout.geometry.arrays import Floats, Pixels
from houselayout.geometry.voxels import spread
from houselayout.model.capture import Frame, Video
from houselayout.model.progress import Progress
from houselayout.reconstruction.pictures import shrunk
from houselayout.reconstruction.poses.flow import FlowImage, corners, flow
from houselayout.reconstruction.poses.sparse import SIDE_PX, Tracks
from houselayout.reconstruction.poses.tracking import Followed, Tracker
from houselayout_shared.contracts.errors import CaptureRejected

MAX_KEYFRAMES = 5000
KEPT_SIDE_PX = 960
MIN_FRAME_GAP_S = 0.06  # flow needs no more than 15 frames a second
USUAL_GAP_S = 0.2  # the time in which speeds are measured
WALK_SAMPLES = 16
MIN_WALK_SHARE = 0.85  # of neighbouring photos that flow must join
MIN_FOLLOWED_SHARE = 0.15  # of a photo's corners
MIN_WALK_PHOTOS = 12


@dataclass
class Keyframes:
    frames: list[Frame] = field(default_factory=list)
    corners: list[Tracks] = field(default_factory=list)
    motions: list[Floats] = field(default_factory=list)
    between: list[tuple[Frame, int, Followed]] = field(default_factory=list)  # other photos, and the keyframe before
    next_id: int = 0

    def add_video(self, video: Video, progress: Progress) -> None:
        for time, picture, followed in self._follow(thinned(video, KEPT_SIDE_PX, MIN_FRAME_GAP_S), USUAL_GAP_S):
            if followed.keyframe:
                self._add(frame_of(video, time, picture), followed)
                progress("tracking the walk", min(time / max(video.duration, 1e-3), 1))

    def add_photos(self, photos: Sequence[Frame], progress: Progress) -> None:
        for number, _, followed in self._follow(enumerate(photo.read_image(SIDE_PX) for photo in photos), 1):
            if followed.keyframe:
                self._add(photos[int(number)], followed)
                progress("tracking the walk", number / len(photos))
            else:
                self.between.append((photos[int(number)], len(self.frames) - 1, followed))

    def _follow(
        self, timed: Iterable[tuple[float, Pixels]], usual_gap: float
    ) -> Iterator[tuple[float, Pixels, Followed]]:
        """Each frame comes with its speed, from the steps before and after it."""
        tracker = Tracker(self.next_id)
        steps = ((time, picture, tracker.follow(picture)) for time, picture in timed)
        before = np.full((2, 3), np.nan)
        for step, following in pairwise(chain(steps, [None])):
            assert step is not None
            after = following[2].motion * usual_gap / (following[0] - step[0]) if following else before
            speed = np.nan_to_num(
                (np.where(np.isnan(before), after, before) + np.where(np.isnan(after), before, after)) / 2
            )
            yield step[0], step[1], replace(step[2], motion=speed)
            before = after
        self.next_id = tracker.next_id

    def _add(self, frame: Frame, followed: Followed) -> None:
        if len(self.frames) == MAX_KEYFRAMES:
            message = f"The walk needs more than {MAX_KEYFRAMES:,} keyframes, about 20 minutes. Send it in parts."
            raise CaptureRejected("too_large", message)
        self.corners.append(Tracks(np.full(len(followed.ids), len(self.frames)), followed.ids, followed.xy))
        self.motions.append(followed.motion)
        self.frames.append(frame)


def is_walk(photos: Sequence[Frame]) -> bool:
    """Whether the photos, in the order of their names, follow one another as closely as a video's frames."""
    if len(photos) < MIN_WALK_PHOTOS:
        return False
    joined = []
    for row in spread(len(photos) - 1, WALK_SAMPLES):
        before, after = (FlowImage.of(photo.read_image(SIDE_PX)) for photo in photos[row : row + 2])
        found = flow(before, after, corners(before, np.zeros((0, 2))), np.eye(3))[1]
        joined.append(found.sum() > MIN_FOLLOWED_SHARE * len(found))
    return bool(np.mean(joined) >= MIN_WALK_SHARE)


def thinned(video: Video, longest_side: int, gap_s: float) -> Iterator[tuple[float, Pixels]]:
    last = -np.inf
    for time, picture in video.read_frames(longest_side):
        if time - last >= gap_s:
            last = time
            yield time, picture


def frame_of(video: Video, time: float, picture: Pixels) -> Frame:
    """Held as a JPEG, so that an hour's keyframes fit in memory."""
    encoded = cv2.imencode(".jpg", picture[..., ::-1], (cv2.IMWRITE_JPEG_QUALITY, 97))[1]
    return Frame(video.name, video.size, partial(_decoded, encoded), camera=video.name, time=time)


def _decoded(encoded: Pixels, longest_side: int) -> Pixels:
    return shrunk(np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB), np.uint8), longest_side)
