"""Stage 1: from whatever was captured to surface samples in metres, Z up."""

from dataclasses import replace
from pathlib import Path

from houselayout.model.capture import Capture
from houselayout.model.progress import Progress
from houselayout.model.scan import Scan
from houselayout_shared.contracts.options import Options


def reconstruct_scan(
    capture: Capture, options: Options, scratch: Path, progress: Progress, keep: Path | None = None
) -> Scan:
    """Each kind of capture imports only its own libraries: a cloud's whole job takes less time than torch's import."""
    if capture.geometry is not None:
        from houselayout.reconstruction.surfaces import reconstruct_surfaces

        scan = reconstruct_surfaces(capture.geometry, options, progress)
    elif any(frame.read_depth for frame in capture.frames):
        from houselayout.reconstruction.rgbd.sensor import reconstruct_rgbd

        scan = reconstruct_rgbd(capture, options, progress)
    else:
        from houselayout.reconstruction.photos import reconstruct_photos

        scan = reconstruct_photos(capture, options, scratch, progress, keep)
    return replace(scan, warnings=(*capture.notes, *scan.warnings), engines={"reader": capture.format, **scan.engines})
