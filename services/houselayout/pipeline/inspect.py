"""What a capture is and whether it looks good enough, in seconds, so that it can be made again on the spot."""

import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from houselayout.captures.quality import faults
from houselayout.captures.reading import read_capture
from houselayout.geometry.transforms import scaled_poses
from houselayout.model.capture import Capture, Geometry
from houselayout.model.rejections import no_room
from houselayout.reconstruction.coverage import Coverage, coverage
from houselayout.reconstruction.gravity import find_up
from houselayout.reconstruction.placing import stated_up
from houselayout.reconstruction.rgbd.keyframes import check_depth, choose_keyframes
from houselayout.reconstruction.rgbd.overlap import thumbnails
from houselayout.reconstruction.rgbd.sensor import glimpse
from houselayout.reconstruction.surfaces import look_over
from houselayout_shared.contracts.errors import CaptureRejected
from houselayout_shared.contracts.options import Options
from houselayout_shared.contracts.scene_graph import Notice

SAMPLED_PICTURES = 40
SAMPLED_DEPTH_MAPS = 400
DOUBTFUL_SHARE = 0.15  # of the pictures
HOPELESS_SHARE = 0.8
MIN_PHOTOS = 40  # for one room
MIN_VIDEO_SECONDS = 15

ADVICE = {
    "blank": "Stand back, so that corners and furniture are in view.",
    "bare": "Stand back, so that corners and furniture are in view.",
    "dark": "Switch on the lights.",
    "blurred": "Move and turn more slowly.",
    "unreadable": "Copy them again.",
}


@dataclass
class Inspection:
    format: str
    skipped: dict[str, str]  # file and reason
    facts: dict[str, str] = field(default_factory=dict)
    notes: list[Notice] = field(default_factory=list)
    doubts: list[Notice] = field(default_factory=list)  # reasons to capture more
    rejection: Notice | None = None


def inspect(path: Path, options: Options) -> Inspection:
    """A rejection is not raised: it comes in the report, with what was found."""
    report = Inspection("unknown", {})
    with tempfile.TemporaryDirectory(prefix="houselayout-") as scratch:
        try:
            capture = read_capture(path, Path(scratch))
            report = Inspection(capture.format, dict(capture.skipped))
            report.notes += [note for note in capture.notes if note.code != "files_skipped"]
            if capture.geometry is not None:
                _surfaces(capture.geometry, options, report)
            elif any(frame.read_depth for frame in capture.frames):
                _depth(capture, options, report)
            else:
                _pictures(capture, report)
        except CaptureRejected as error:
            report.rejection = Notice(code=error.code, message=error.message)
    return report


def _surfaces(geometry: Geometry, options: Options, report: Inspection) -> None:
    mesh = geometry.triangles
    report.facts["Used"] = f"{len(geometry.points):,} points" if mesh is None else f"{len(mesh):,} triangles"
    overview = look_over(geometry, options)
    report.facts["Up"] = ", ".join(f"{round(part, 2) + 0:g}" for part in overview.up)
    report.facts["Unit"] = f"{overview.units.metres:.4g} m"
    report.notes += overview.notes
    _judge(coverage(overview.coarse, overview.up, overview.units.metres), report)


def _depth(capture: Capture, options: Options, report: Inspection) -> None:
    with_depth = sum(frame.read_depth is not None for frame in capture.frames)
    report.facts["Used"] = f"{len(capture.frames):,} posed frames, {with_depth:,} with depth"
    agreement = check_depth(capture, options)
    if agreement.share is not None:
        report.facts["Depth"] = f"neighbouring frames agree on {agreement.share:.0%} of what they share"
    keyframes = choose_keyframes(capture, agreement, SAMPLED_DEPTH_MAPS)
    report.notes += [*agreement.notes, *keyframes.notes]
    poses = scaled_poses(np.array([view.camera.pose for view in keyframes.depths]), agreement.pose_metres)
    samples = glimpse(thumbnails(keyframes.depths).scaled(agreement.pose_metres), poses)
    up = find_up(samples, poses, capture.up if options.up is None else stated_up(options))
    _judge(coverage(samples, up, 1.0), report)


def _judge(seen: Coverage, report: Inspection) -> None:
    report.facts["Extent"] = "{:.1f} x {:.1f} m, {:.1f} m high".format(*seen.size)
    report.facts["Ceiling"] = f"mostly {seen.ceiling:.2f} m high" if seen.ceiling else "hardly seen"
    if seen.sides < 3:
        raise no_room("No floor has walls on three sides")
    if seen.sides < 4:
        report.doubts.append(Notice(code="partial", message="One side is open. Turn to face every wall."))
    if not seen.ceiling:
        report.doubts.append(Notice(code="no_ceiling", message="Little ceiling was seen. Tilt up in each room."))


def _pictures(capture: Capture, report: Inspection) -> None:
    photos, seconds = len(capture.frames), sum(video.duration for video in capture.videos)
    posed = "posed " * any(frame.pose is not None for frame in capture.frames)
    used = [f"{video.name} ({video.size[0]} x {video.size[1]}, {video.duration:.0f} s)" for video in capture.videos]
    report.facts["Used"] = ", ".join([f"{photos:,} {posed}photos"] * bool(photos) + used)
    report.facts["Not checked"] = "whether the pictures overlap and show every wall, which takes the full run"
    by_fault = defaultdict(list)
    for name, fault in faults(capture, SAMPLED_PICTURES):
        by_fault[fault].append(name)
    sampled, good = sum(map(len, by_fault.values())), len(by_fault.pop(None, []))
    report.facts["Pictures"] = f"{good} of {sampled} sampled are sharp, lit and have detail"
    messages = [
        Notice(
            code=f"{fault}_pictures",
            message=f"{len(names)} of {sampled} are {fault}: {', '.join(names[:5])}. {ADVICE[fault]}",
        )
        for fault, names in by_fault.items()
        if fault
    ]
    if good <= (1 - HOPELESS_SHARE) * sampled:
        raise CaptureRejected("poor_pictures", " ".join(notice.message for notice in messages))
    (report.doubts if good < (1 - DOUBTFUL_SHARE) * sampled else report.notes).extend(messages)
    is_panoramic = any(frame.size[0] == 2 * frame.size[1] for frame in capture.frames)
    if photos < MIN_PHOTOS and seconds < MIN_VIDEO_SECONDS and not is_panoramic:
        message = f"A room needs about {MIN_PHOTOS} photos, or {MIN_VIDEO_SECONDS} s of video, at the least. Take more."
        report.doubts.append(Notice(code="few_pictures", message=message))
