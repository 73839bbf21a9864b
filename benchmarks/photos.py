"""Camera error, scale error, time and memory of the RGB path.

python benchmarks/photos.py lounge/images lounge/transforms.json --camera-height 1.63
python benchmarks/photos.py lounge/images lounge/transforms.json --shuffle 2
python benchmarks/photos.py house/video.mp4 house/truth.json --camera-height 1.45
"""

import json
import os
import resource
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from trimesh.registration import procrustes

from houselayout.captures.reading import read_capture
from houselayout.geometry.arrays import Floats
from houselayout.model.capture import Capture, Frame
from houselayout.model.progress import silent
from houselayout.model.scan import Scan
from houselayout.model.views import Camera
from houselayout.reconstruction.photos import reconstruct_photos
from houselayout_shared.contracts.options import Options

FILE = click.Path(exists=True, path_type=Path)


class Stopwatch:
    """Progress that adds up CPU seconds by step, child processes included."""

    def __init__(self) -> None:
        self.seconds: Counter[str] = Counter()
        self._last = sum(os.times()[:4])

    def __call__(self, step: str, _done: float) -> None:
        now = sum(os.times()[:4])
        self.seconds[step] += now - self._last  # type: ignore[assignment]
        self._last = now


def shuffled(capture: Capture, stride: int) -> Capture:
    """Every so many photos in no order, half of them on their side."""
    rng = np.random.default_rng(0)

    def turned(frame: Frame, turns: int) -> Frame:
        size = (frame.size[1], frame.size[0]) if turns else frame.size
        return replace(frame, size=size, read_image=lambda side: np.rot90(frame.read_image(side), turns).copy())

    frames = [turned(frame, rng.choice([0, 0, 1, 3])) for frame in capture.frames[::stride]]
    return replace(capture, frames=tuple(frames[row] for row in rng.permutation(len(frames))))


def true_centres(cameras: tuple[Camera, ...], reference: Path, capture_name: str) -> Floats:
    """From a nerfstudio transforms.json, or a simulated building's truth.json."""
    known = json.loads(reference.read_text())
    if "frames" in known:
        centres = {Path(each["file_path"]).name: np.array(each["transform_matrix"])[:3, 3] for each in known["frames"]}
    elif "fps" in (entry := known["captures"][capture_name]):
        return np.array(known["poses"])[[round((camera.time or 0) * entry["fps"]) for camera in cameras], :3, 3]
    else:
        centres = entry["centres"]
    return np.array([centres[Path(camera.name).name] for camera in cameras])


def report(label: str, scan: Scan, truth: Floats) -> None:
    matrix, moved, _ = procrustes(np.array([camera.pose[:3, 3] for camera in scan.cameras]), truth, reflection=False)
    median, most = 100 * np.percentile(np.linalg.norm(moved - truth, axis=1), [50, 90])
    error = 1 / np.cbrt(np.linalg.det(matrix)) - 1
    print(
        f"{label}: {len(truth)} cameras, {median:.1f} cm off at the median and {most:.1f} cm at 90%; "
        f"scale {error:+.1%} ({scan.scale.source}, bound {scan.scale.uncertainty:.1%}); "
        f"{[notice.code for notice in scan.warnings]}"
    )


@click.command(help=__doc__.splitlines()[0])
@click.argument("path", type=FILE)
@click.argument("reference", type=FILE)
@click.option("--camera-height", type=float, help="Also report the scale with this option.")
@click.option("--shuffle", type=click.IntRange(1), help="Use every Nth photo, in no order and half on their side.")
def main(path: Path, reference: Path, camera_height: float | None, shuffle: int | None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch, stopwatch, start = Path(folder), Stopwatch(), time.perf_counter()
        capture = read_capture(path, scratch)
        capture = shuffled(capture, shuffle) if shuffle else capture
        scan = reconstruct_photos(capture, Options(), scratch, stopwatch, scratch / "keep")
        wall, memory = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(f"{wall:.0f} s, {sum(stopwatch.seconds.values()):.0f} CPU s, {memory:.1f} GiB; {scan.engines}")
        print(", ".join(f"{step} {seconds:.0f}" for step, seconds in stopwatch.seconds.items()))
        truth = true_centres(scan.cameras, reference, path.name)
        report("No option", scan, truth)
        if camera_height:
            options = Options(camera_height=camera_height)
            report("With the height", reconstruct_photos(capture, options, scratch, silent, scratch / "keep"), truth)


if __name__ == "__main__":
    main()
