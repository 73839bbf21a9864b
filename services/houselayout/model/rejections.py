"""Rejections that more than one stage can reach."""

from houselayout_shared.contracts.errors import CaptureRejected


def no_room(cause: str) -> CaptureRejected:
    return CaptureRejected(
        "no_room",
        f"The capture holds no room. {cause}. Capture again from inside, turning so that every wall of each room is "
        "seen, with the lines where it meets the floor and the ceiling.",
    )
