"""CPU seconds and peak memory to read the largest captures, each in a fresh process with its imports.

python benchmarks/largest.py FOLDER    writes 50 million points and 2,000 photos there, and measures those
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

POINTS = 50_000_000
PHOTOS = 2000
PHOTO_SIZE = (4000, 3000)
WORKING_SIDE_PX = 960


def measure(path: Path) -> None:
    from houselayout.captures.reading import read_capture
    from houselayout.model.progress import silent
    from houselayout.reconstruction.scan import reconstruct_scan
    from houselayout_shared.contracts.options import Options

    with tempfile.TemporaryDirectory() as scratch:
        capture = read_capture(path, Path(scratch))
        if capture.geometry:
            scan = reconstruct_scan(capture, Options(), Path(scratch), silent)
            result = f"{len(scan.points):,} samples, {100 * scan.spacing:.1f} cm apart"
        else:
            result = f"{sum(frame.read_image(WORKING_SIDE_PX).any() for frame in capture.frames):,} photos shrunk"
    usage = resource.getrusage(resource.RUSAGE_SELF)
    print(f"{path}: {result}; {usage.ru_utime + usage.ru_stime:.1f} CPU s, {usage.ru_maxrss / 2**20:.2f} GB")


def write_large(folder: Path) -> None:
    import laspy
    import numpy as np
    from PIL import Image

    from houselayout.simulation.building import build
    from houselayout.simulation.design import Design
    from houselayout.simulation.filming import Film

    building, rng = build(0, Design(2)), np.random.default_rng(0)
    triangles = building.scenery.triangles
    edges = triangles[:, 1:] - triangles[:, :1]
    areas = np.linalg.norm(np.cross(edges[:, 0], edges[:, 1]), axis=1)
    header = laspy.LasHeader(point_format=0)
    header.scales = np.full(3, 0.001)
    (folder / "photos").mkdir(parents=True)
    with laspy.open(folder / "cloud.laz", "w", header=header) as writer:
        for _ in range(POINTS // 1_000_000):
            owners = np.repeat(np.arange(len(areas)), rng.multinomial(1_000_000, areas / areas.sum()))
            weights = np.diff(np.sort(rng.random((len(owners), 2))), prepend=0)
            points = triangles[owners, 0] + np.einsum("ne,ned->nd", weights, edges[owners])
            records = laspy.ScaleAwarePointRecord.zeros(len(points), header=header)
            records.x, records.y, records.z = rng.normal(points, 0.003).T
            writer.write_points(records)
    Image.fromarray(Film(building).image(0)).resize(PHOTO_SIZE).save(folder / "photos/0.jpg", quality=92)
    for number in range(1, PHOTOS):
        os.link(folder / "photos/0.jpg", folder / f"photos/{number}.jpg")


def in_child(*arguments: object) -> None:
    subprocess.run([sys.executable, __file__, *map(str, arguments)], check=True)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--measure", path]:
            measure(Path(path))
        case ["--write", folder]:
            write_large(Path(folder))
        case [folder] if not folder.startswith("-"):
            if not Path(folder, "cloud.laz").exists():
                in_child("--write", folder)
            in_child("--measure", Path(folder, "cloud.laz"))
            in_child("--measure", Path(folder, "photos"))
        case _:
            print(__doc__)
