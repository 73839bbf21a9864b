"""A building's captures and truth, as a folder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from houselayout.model.progress import Progress, part, silent
from houselayout.reconstruction.scale.sheet import sheet_image
from houselayout.simulation.building import Building, build
from houselayout.simulation.faults import Faults
from houselayout.simulation.filming import Film, Shoot
from houselayout.simulation.rendering import Panorama, Sheet, lay_sheet, pinhole
from houselayout.simulation.scanning import scan_cloud, scan_mesh
from houselayout.simulation.writing import (
    Entry,
    write_nerfstudio,
    write_photos,
    write_scanned,
    write_truth,
    write_video,
)

DEPTH_LENS = pinhole(256, 192)  # an iPhone's LiDAR
POSED_PACE = 2.5  # given poses need far less overlap than a video does
SAMPLE_SEED = 0
A4_M = (0.21, 0.297)


def write_building(
    building: Building,
    folder: Path,
    names: Sequence[str] = ("cloud.laz",),
    faults: Faults | None = None,
    shoot: Shoot | None = None,
    progress: Progress = silent,
) -> None:
    """Writes `truth.json` and each capture named in `design.CAPTURES`."""
    folder.mkdir(parents=True, exist_ok=True)
    entries, shoot = {}, shoot or Shoot()
    for index, name in enumerate(names):
        step = part(progress, index / len(names), (index + 1) / len(names))
        entries[name] = _write(building, folder / name, faults, shoot, step)
    write_truth(building, entries, folder / "truth.json", Film(building, shoot) if "video.mp4" in names else None)


def lay_marker(building: Building) -> Sheet:
    """The page that `houselayout marker` prints, on the floor."""
    return lay_sheet(building, sheet_image(), A4_M)


def write_sample(path: Path) -> float:
    """The demo's capture, a video of one room. Returns the camera's height in metres."""
    film = Film(build(SAMPLE_SEED, "one-room"))
    write_video(film, path)
    return film.shoot.height


def _write(building: Building, path: Path, faults: Faults | None, shoot: Shoot, progress: Progress) -> Entry:
    progress("scanning", 0)
    match path.name:
        case "cloud.laz" | "cloud.ply":
            return write_scanned(scan_cloud(building, faults), path)
        case "mesh.ply":
            return write_scanned(scan_mesh(building, faults), path)
        case "rgbd":
            sparse = replace(shoot, lens=DEPTH_LENS, pace=POSED_PACE * shoot.pace)
            return write_nerfstudio(Film(building, sparse, faults), path, True, progress)
        case "posed":
            return write_nerfstudio(Film(building, shoot, faults), path, False, progress)
        case "photos" | "unordered":
            return write_photos(Film(building, shoot, faults), path, path.name == "unordered", progress)
        case "panoramas":
            around = replace(shoot, lens=Panorama(4 * shoot.lens.width, 2 * shoot.lens.width))
            return write_photos(Film(building, around, faults), path, False, progress)
        case "video.mp4":
            return write_video(Film(building, shoot, faults), path, progress)
    raise ValueError(f"No such capture: {path.name}")
