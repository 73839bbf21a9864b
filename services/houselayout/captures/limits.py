"""The most that one capture may hold. Each is checked from headers, before the work that it would cause."""

from houselayout_shared.contracts.errors import CaptureRejected

MAX_FILES = 200_000  # a Stray Scanner walk of 20 minutes has 144,000
MAX_PIXELS = 210_000_000  # in one picture; phones reach 200 megapixels
MAX_DEPTH_PIXELS = 40_000_000
MAX_PHOTOS = 20_000
MAX_VIDEO_SECONDS = 2 * 3600
MAX_POINTS = 2_000_000_000
MAX_WHOLE_FILE_BYTES = 2 << 30  # meshes, JSON and compressed PCD, which their libraries hold in memory
MAX_UNPACKED_BYTES = 200 << 30
MAX_EXPANSION = 100  # unpacked size over packed size
FREE_EXPANSION_BYTES = 256 << 20  # below this, any ratio is harmless
MAX_ARCHIVE_DEPTH = 2


def check_limit(name: str, amount: float, limit: float, what: str, advice: str) -> None:
    if amount > limit:
        raise CaptureRejected("too_large", f"{name} has {amount:,.0f} {what}; the limit is {limit:,.0f}. {advice}")
