"""A quick look at a sample of a capture's pictures: blank, dark, blurred or bare."""

from collections.abc import Iterator

import cv2
import numpy as np

from houselayout.captures.damage import Unreadable
from houselayout.geometry.arrays import Pixels
from houselayout.geometry.voxels import spread
from houselayout.model.capture import Capture
from houselayout_shared.contracts.errors import CaptureRejected

SIDE_PX = 480
MIN_CONTRAST = 3.0  # standard deviation of grey levels, after smoothing away the sensor's noise
MIN_HIGHLIGHT = 45  # grey level that the brightest twentieth reaches
MIN_SHARPNESS = 1.35  # how much steeper the strongest edges are than after a further blur of 2 pixels
MIN_CORNERS = 15
BLANK_SAMPLE = 30


def faults(capture: Capture, most: int) -> Iterator[tuple[str, str | None]]:
    """The name of each sampled picture, and what is wrong with it."""
    frames = [frame for frame in capture.frames if frame.has_picture]
    for frame in (frames[index] for index in spread(len(frames), most)):
        try:
            yield frame.name, fault_of(frame.read_image(SIDE_PX))
        except Unreadable:
            yield frame.name, "unreadable"
    for video in capture.videos:
        for index in spread(video.frame_count, max(2, most // len(capture.videos))) if video.read_frame else ():
            assert video.read_frame is not None
            time, pixels = video.read_frame(int(index), SIDE_PX)
            yield f"{video.name} at {int(time // 60)}:{int(time % 60):02}", fault_of(pixels)


def fault_of(image: Pixels) -> str | None:
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    fine = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 0.7)
    coarse = cv2.GaussianBlur(fine, (0, 0), 2)
    if np.asarray(coarse).std() < MIN_CONTRAST:
        return "blank"
    if np.percentile(np.asarray(coarse), 95) < MIN_HIGHLIGHT:
        return "dark"
    for axis in (0, 1):  # shake blurs one direction only
        sharp, soft = (np.percentile(np.abs(np.diff(each, axis=axis)), 99.5) for each in (fine, coarse))
        if sharp < MIN_SHARPNESS * soft:
            return "blurred"
    return "bare" if len(cv2.FastFeatureDetector.create(10).detect(grey)) < MIN_CORNERS else None


def reject_blank(capture: Capture) -> None:
    """Stops at the first picture that shows something, so a good capture pays for one."""
    names = []
    for name, fault in faults(capture, BLANK_SAMPLE):
        if fault not in ("blank", "unreadable"):
            return
        names.append(name)
    raise CaptureRejected(
        "blank_pictures",
        f"The pictures are blank or unreadable: all {len(names)} that were looked at, such as {', '.join(names[:3])}. "
        "Uncover the lens, switch on the lights, and stand back so that each picture shows corners and furniture.",
    )
