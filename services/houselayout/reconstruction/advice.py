"""The honest ending for photos and videos: how much was used, and what to film again."""

from collections.abc import Sequence
from itertools import groupby

from houselayout.model.capture import Frame
from houselayout.model.views import Camera
from houselayout.reconstruction.poses.posed import Posed
from houselayout_shared.contracts.errors import CaptureRejected
from houselayout_shared.contracts.scene_graph import Notice

MIN_SHARE = 0.5
WHOLE_SHARE = 0.9  # with less, rooms may be missing altogether
MIN_CAMERAS = 3
MAX_NAMED = 8
HOW = (
    "Walk slowly with the lights on, keep furniture or a corner in view rather than a bare wall, and let each "
    "picture share two thirds of the one before."
)


def check_poses(posed: Posed) -> list[Notice]:
    total = len(posed.cameras) + len(posed.missed)
    if len(posed.cameras) < MIN_CAMERAS or not len(posed.seen):
        raise no_parallax()
    used = f"{len(posed.cameras)} of {total} pictures ({posed.share:.0%})"
    if posed.share < MIN_SHARE:
        message = f"Only {used} fit together. Capture these again: {named(posed.missed, posed.cameras)}. {HOW}"
        raise CaptureRejected("poses_failed", message)
    if not posed.missed:
        return []
    message = f"{used} were used. These could not be placed: {named(posed.missed, posed.cameras)}."
    notices = [Notice(code="pictures_unused", message=message)]
    if posed.share < WHOLE_SHARE:
        notices.append(Notice(code="partial", message=f"Rooms seen only in the unused pictures are missing. {HOW}"))
    return notices


def no_parallax() -> CaptureRejected:
    message = f"The pictures give no depth: they are too few, too dark or blurred, or all taken from one spot. {HOW}"
    return CaptureRejected("poses_failed", message)


def named(some: Sequence[Frame | Camera], others: Sequence[Frame | Camera]) -> str:
    """Stretches of pictures, by their names or their seconds; the longest ones, in order."""
    marked = sorted(
        [(each.name, each.time, True) for each in some] + [(each.name, each.time, False) for each in others]
    )
    runs = [list(run) for (_, wanted), run in groupby(marked, lambda m: (m[1] is not None and m[0], m[2])) if wanted]
    texts = []
    for run in sorted(sorted(runs, key=len)[-MAX_NAMED:]):
        (first, start, _), (last, end, _) = run[0], run[-1]
        if start is None or end is None:
            texts.append(first if len(run) == 1 else f"{first} to {last}")
        else:
            texts.append(f"seconds {int(start)} to {int(end) + 1} of {first}")
    return ", ".join(texts) + (f" and {len(runs) - MAX_NAMED} more stretches" if len(runs) > MAX_NAMED else "")
