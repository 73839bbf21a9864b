"""What a user uploaded, in its own coordinates and units, whatever format it came in."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from houselayout.geometry.arrays import Floats, Ints, Pixels
from houselayout_shared.contracts.scene_graph import Notice


@dataclass(frozen=True)
class Intrinsics:
    """A pinhole camera in pixels, with the image's top left corner at (0, 0)."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()  # OpenCV's order: k1, k2, p1, p2, k3

    def resized(self, width: int, height: int) -> "Intrinsics":
        sx, sy = width / self.width, height / self.height
        return Intrinsics(width, height, self.fx * sx, self.fy * sy, self.cx * sx, self.cy * sy, self.distortion)


@dataclass(frozen=True)
class Frame:
    """One picture. Its pixels are read on demand, so that thousands of frames fit in memory."""

    name: str  # path inside the capture
    size: tuple[int, int]  # width and height as `read_image` gives them at full size
    read_image: Callable[[int], Pixels]  # longest side wanted -> (h, w, 3) RGB, never enlarged
    read_depth: Callable[[], Floats] | None = None  # (h, w) z-depth in the poses' units, 0 where unknown
    intrinsics: Intrinsics | None = None
    pose: Floats | None = None  # (4, 4) camera to world; x right, y down, z forward
    camera: str = ""  # frames that share this were taken with one lens and zoom
    focal_hint: float | None = None  # from EXIF, as a multiple of the longest side
    time: float | None = None  # seconds from the first frame, for a video's frames
    has_picture: bool = True  # some apps keep depth for more frames than they keep pictures


@dataclass(frozen=True)
class Video:
    name: str
    size: tuple[int, int]  # width and height as shown
    duration: float  # s
    frame_count: int
    read_frames: Callable[[int], Iterator[tuple[float, Pixels]]]  # longest side -> seconds from the first, upright RGB
    read_frame: Callable[[int, int], tuple[float, Pixels]] | None = None  # the same for one frame, by its index


@dataclass(frozen=True)
class Geometry:
    """A cloud, or a mesh where it has triangles."""

    points: Floats  # (n, 3) float64, since coordinates may be georeferenced
    triangles: Ints | None = None  # (t, 3)
    viewpoints: Floats | None = None  # (v, 3) scanner stations
    seen_from: Ints | None = None  # (n,) each point's station
    standard_up: Floats | None = None  # (3,) where the format lays it down, though exporters may not heed it


@dataclass(frozen=True)
class Capture:
    format: str
    frames: tuple[Frame, ...] = ()
    videos: tuple[Video, ...] = ()
    geometry: Geometry | None = None
    up: Floats | None = None  # (3,) where the format promises gravity; it then promises metres too
    skipped: tuple[tuple[str, str], ...] = ()  # file and reason
    notes: tuple[Notice, ...] = ()  # choices made in reading that the user should know of
