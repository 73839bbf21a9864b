"""The reconstruction job: stages 1 and 2, from a capture to its labelled skeleton."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from houselayout.captures.reading import read_capture
from houselayout.model.progress import Progress, part
from houselayout.pipeline.handover import save_skeleton
from houselayout.pipeline.scan_files import write_cameras, write_mesh
from houselayout.reconstruction.scan import reconstruct_scan
from houselayout.skeleton.extraction import extract_skeleton
from houselayout_shared.contracts.options import Options

SKELETON = "skeleton.npz"


def reconstruct(capture: Path, out: Path, options: Options, progress: Progress, keep: Path | None = None) -> None:
    """Writes skeleton.npz, mesh.ply and, where there are pictures, cameras.json.

    Slow steps that do not depend on the options leave their results in `keep`, and use any that they find there.
    """
    seconds: dict[str, float] = {}
    with tempfile.TemporaryDirectory(prefix="houselayout-") as scratch:
        progress("reading", 0.0)
        with _timed(seconds, "reading"):
            captured = read_capture(capture, Path(scratch, "unpacked"))
        with _timed(seconds, "reconstruction"):
            scan = reconstruct_scan(captured, options, Path(scratch), part(progress, 0.05, 0.8), keep)
    del captured
    progress("labelling", 0.8)
    with _timed(seconds, "skeleton"):
        skeleton = extract_skeleton(scan)
    progress("meshing", 0.95)
    out.mkdir(parents=True, exist_ok=True)
    with _timed(seconds, "mesh"):
        write_mesh(scan, skeleton, out / "mesh.ply")
    if scan.cameras:
        write_cameras(scan.cameras, out / "cameras.json")
    save_skeleton(skeleton, seconds, options, out / SKELETON)


@contextmanager
def _timed(seconds: dict[str, float], stage: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    seconds[stage] = round(time.perf_counter() - start, 3)
