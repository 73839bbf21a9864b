"""MP4 and MOV, upright, tone-mapped, and timed by their own clock."""

import functools
import threading
from collections.abc import Iterator

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import ColorTrc

from houselayout.captures import limits
from houselayout.captures.damage import Unreadable, decoding
from houselayout.captures.kinds import VIDEOS
from houselayout.captures.pictures import fitted
from houselayout.captures.upload import File
from houselayout.geometry.arrays import Floats, Pixels
from houselayout.model.capture import Video

MAX_DECODE_AHEAD = 60  # frames; further than this, seeking is quicker
MAX_FRAME_PIXELS = 40_000_000  # 8K

_BT709_FROM_BT2020 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)


class VideoFile:
    def __init__(self, file: File) -> None:
        self._file = file
        self._lock = threading.Lock()
        self._cursor: tuple[int, Iterator[av.VideoFrame]] | None = None
        if file.kind not in VIDEOS:
            raise Unreadable(file.name, "it is empty" if file.kind == "empty" else "it is not a video")
        with decoding(file.name):
            self._stamps, self.times = self._timeline()
            first = next(self._decode(0))
        limits.check_limit(file.name, self.times[-1], limits.MAX_VIDEO_SECONDS, "seconds", "Film a shorter walk.")
        self.stored_size = (first.width, first.height)
        self._quarter_turns = round(first.rotation / 90) % 4

    def as_video(self) -> Video:
        width, height = self.stored_size[:: -1 if self._quarter_turns % 2 else 1]
        return Video(
            self._file.name,
            (width, height),
            float(self.times[-1]),
            len(self.times),
            self._read_frames,
            self._read_upright,
        )

    def read_frame(self, index: int, longest_side: int) -> Pixels:
        """One frame as it is stored, not turned. Quick when frames are asked for in order."""
        with self._lock, decoding(self._file.name):
            if self._cursor is None or not 0 < index - self._cursor[0] <= MAX_DECODE_AHEAD:
                self._cursor = (index, self._decode(index))
            frames = self._cursor[1]
            self._cursor = (index, frames)
            return _pixels(next(f for f in frames if f.pts is None or f.pts >= self._stamps[index]), longest_side)

    def _read_upright(self, index: int, longest_side: int) -> tuple[float, Pixels]:
        return float(self.times[index]), self._upright(self.read_frame(index, longest_side))

    def _upright(self, stored: Pixels) -> Pixels:
        return np.ascontiguousarray(np.rot90(stored, self._quarter_turns))

    def _read_frames(self, longest_side: int) -> Iterator[tuple[float, Pixels]]:
        with decoding(self._file.name):
            start = None
            for frame in self._decode(0):
                start = frame.time if start is None else start
                yield frame.time - start, self._upright(_pixels(frame, longest_side))

    def _open(self) -> InputContainer:
        # Naming the format keeps FFmpeg from playlists, which can refer to other files.
        return av.open(str(self._file.path.absolute()), "r", format=self._file.kind)

    def _timeline(self) -> tuple[list[int], Floats]:
        with self._open() as container:
            if not container.streams.video:
                raise Unreadable(self._file.name, "it holds no pictures")
            stream = container.streams.video[0]
            limits.check_limit(self._file.name, stream.width * stream.height, MAX_FRAME_PIXELS, "pixels", "Film in 4K.")
            packets = [(p.pts if p.pts is not None else p.dts, p.is_discard) for p in container.demux(stream) if p.size]
            ends = [entry.pos + entry.size for entry in stream.index_entries[-1:]]
            if not packets or max(ends, default=0) > self._file.size:
                raise Unreadable(self._file.name, f"it is cut short after {len(packets)} of {stream.frames} frames")
            stamps = sorted(stamp for stamp, hidden in packets if stamp is not None and not hidden)
            return stamps, (np.array(stamps) - stamps[0]) * float(stream.time_base or 1)

    def _decode(self, index: int) -> Iterator[av.VideoFrame]:
        """From the key frame at or before this one."""
        with self._open() as container:
            stream = container.streams.video[0]
            stream.thread_type = "AUTO"
            if index:
                container.seek(self._stamps[index], stream=stream)
            yield from container.decode(stream)


def _pixels(frame: av.VideoFrame, longest_side: int) -> Pixels:
    width, height = fitted((frame.width, frame.height), longest_side)
    is_hdr = frame.color_trc in (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)
    signal = frame.to_ndarray(width=width, height=height, format="rgb48le" if is_hdr else "rgb24", interpolation="AREA")
    if not is_hdr:
        return np.asarray(signal, np.uint8)
    light = np.maximum(_light_table(frame.color_trc)[np.asarray(signal, np.uint16)] @ _BT709_FROM_BT2020.T, 0)
    shown = light / (1 + light**3) ** (1 / 3)  # highlights roll off and the rest stays as it is
    return np.asarray(255 * shown ** (1 / 2.2) + 0.5, np.uint8)


@functools.cache
def _light_table(transfer: int) -> Floats:
    """Linear light for each 16-bit code, by ITU-R BT.2100, with diffuse white at 1."""
    code = np.linspace(0, 1, 1 << 16)
    if transfer == ColorTrc.SMPTE2084:
        power = code ** (1 / 78.84375)
        light = (
            (np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** (1 / 0.1593017578125) * 10000 / 203
        )
    else:
        light = np.where(code <= 0.5, code**2 / 3, (np.exp((code - 0.55991073) / 0.17883277) + 0.28466892) / 12) / 0.265
    return np.asarray(light, np.float32)
