"""From a path on disk to a Capture."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from houselayout.captures.clouds import reading as clouds
from houselayout.captures.posed import reading as posed
from houselayout.captures.upload import SYSTEM_FILE, File, Upload
from houselayout.model.capture import Capture
from houselayout_shared.contracts.errors import CaptureRejected
from houselayout_shared.contracts.scene_graph import Notice

MAX_LISTED_FILES = 40  # for each reason
FORMATS = (
    "Send photos, a video, a nerfstudio or COLMAP folder, an export of Stray Scanner, Record3D, Polycam or "
    "3D Scanner App, or a PLY, OBJ, GLB, PCD, XYZ, LAS, LAZ or E57 file."
)

_KNOWN_SUFFIXES = (
    ".jpg .jpeg .png .heic .webp .tif .tiff .mp4 .mov .zip .r3d .tar .ply .obj .glb .pcd .xyz .las .laz .e57"
)


def read_capture(path: Path, scratch: Path) -> Capture:
    """Archives are unpacked into `scratch`, which must outlive the capture's frames."""
    upload = Upload(path, scratch)
    capture = _best_source(upload)
    upload.accept(r"(LICEN[CS]E|README)(\.txt|\.md)?")
    for file in upload.files:
        if file.name not in upload.used:
            upload.skipped.setdefault(file.name, _why_unused(file, capture))
    skipped = tuple(upload.skipped.items())
    if capture is None or not (capture.frames or capture.videos or capture.geometry):
        causes = listed(skipped) or "It is empty."
        raise CaptureRejected("unreadable", f"Nothing in {path.name} can be read as a capture. {causes} {FORMATS}")
    if capture.geometry is None and not any(frame.read_depth for frame in capture.frames):
        from houselayout.captures.quality import reject_blank

        reject_blank(capture)
    worth_telling = [(name, reason) for name, reason in skipped if reason != SYSTEM_FILE]
    notes = [Notice(code="files_skipped", message=f"Not used. {listed(worth_telling)}")] if worth_telling else []
    return replace(capture, skipped=skipped, notes=(*capture.notes, *notes))


def listed(skipped: Iterable[tuple[str, str]]) -> str:
    """A sentence for each reason, with its files."""
    by_reason = defaultdict(list)
    for name, reason in skipped:
        by_reason[reason].append(name)
    return " ".join(f"{_some(names)}: {reason}." for reason, names in by_reason.items())


def _some(names: list[str]) -> str:
    more = len(names) - MAX_LISTED_FILES
    return ", ".join(names[:MAX_LISTED_FILES]) + (f" and {more} more" if more > 0 else "")


def _best_source(upload: Upload) -> Capture | None:
    """Sensor depth, then a cloud or mesh, then pictures."""
    capture = posed.read(upload)
    if capture is None:
        return clouds.read(upload) or _footage(upload)
    # An app's own mesh comes from its depth sensor. A tool's cloud comes from the same pictures, and has no scale.
    if capture.up is not None and not any(frame.read_depth for frame in capture.frames):
        return clouds.read(upload) or capture
    return capture


def _footage(upload: Upload) -> Capture | None:
    from houselayout.captures import footage

    return footage.read(upload)


def _why_unused(file: File, capture: Capture | None) -> str:
    if file.kind == "empty":
        return "it is empty"
    if file.kind == "utf-16":
        return "it is UTF-16 text, and UTF-8 is needed"
    if file.kind in ("binary", "text", "json", "table") and file.suffix in _KNOWN_SUFFIXES.split():
        return f"its contents are not those of a {file.suffix} file"
    return f"not needed for this {capture.format} capture" if capture else "not a supported format"
