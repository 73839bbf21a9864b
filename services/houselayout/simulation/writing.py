"""Captures as the files that a user would upload. Each writer returns its entry for `truth.json`."""

import json
from pathlib import Path
from typing import Any

import av
import laspy
import numpy as np
import trimesh
from PIL import Image

from houselayout.geometry.transforms import SWAP_GL_AND_CV
from houselayout.model.capture import Intrinsics
from houselayout.model.progress import Progress, silent
from houselayout.simulation.building import Building
from houselayout.simulation.filming import Film
from houselayout.simulation.scanning import Scanned
from houselayout.simulation.walking import walk

Entry = dict[str, Any]
FRAMES_PER_SECOND = 6
JPEG_QUALITY = 92


def write_scanned(scanned: Scanned, path: Path) -> Entry:
    """A `.laz`, `.las` or `.ply` file, without colours, normals or stations."""
    if path.suffix in (".laz", ".las"):
        header = laspy.LasHeader(point_format=0)
        header.scales = np.full(3, 0.001)
        cloud = laspy.LasData(header)
        cloud.xyz = scanned.points
        cloud.write(path)
    elif scanned.triangles is None:
        trimesh.PointCloud(scanned.points).export(path)  # type: ignore[no-untyped-call]
    else:
        trimesh.Trimesh(scanned.points, scanned.triangles, process=False).export(path)
    return {"capture_from_truth": scanned.capture_from_truth.tolist()}


def write_nerfstudio(film: Film, folder: Path, depth: bool = True, progress: Progress = silent) -> Entry:
    lens = film.lens
    if not isinstance(lens, Intrinsics):
        raise TypeError("A posed capture needs a pinhole lens.")
    frames = []
    for index, pose in enumerate(film.reported_poses):
        progress("rendering", index / len(film))
        frame: Entry = {"file_path": f"images/{index:05d}.jpg", "transform_matrix": (pose @ SWAP_GL_AND_CV).tolist()}
        _save(Image.fromarray(film.image(index)), folder / frame["file_path"])
        if depth:
            frame["depth_file_path"] = f"depth/{index:05d}.png"
            millimetres = (1000 * film.sensed_depth(index)).round().astype(np.uint16)
            _save(Image.fromarray(millimetres), folder / frame["depth_file_path"])
        frames.append(frame)
    camera = {"fl_x": lens.fx, "fl_y": lens.fy, "cx": lens.cx, "cy": lens.cy, "w": lens.width, "h": lens.height}
    (folder / "transforms.json").write_text(json.dumps({"camera_model": "OPENCV", **camera, "frames": frames}))
    return {"capture_from_truth": film.capture_from_truth.tolist()}


def write_photos(film: Film, folder: Path, unordered: bool = False, progress: Progress = silent) -> Entry:
    """JPEG files without EXIF. Unordered ones are shuffled, and a third of them lie on their side."""
    rng = np.random.default_rng([film.building.seed, 8])
    centres = {}
    for number, index in enumerate(rng.permutation(len(film)) if unordered else range(len(film))):
        progress("rendering", number / len(film))
        turns = rng.choice([0, 0, 0, 0, 1, 3]) if unordered and isinstance(film.lens, Intrinsics) else 0
        name = f"{number:05d}.jpg"
        _save(Image.fromarray(np.rot90(film.image(index), turns)), folder / name)
        centres[name] = film.poses[index, :3, 3].round(5).tolist()
    return {"camera_height": film.shoot.height, "centres": centres}


def write_video(film: Film, path: Path, progress: Progress = silent) -> Entry:
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", FRAMES_PER_SECOND, {"crf": "19", "preset": "veryfast"})
        stream.width, stream.height, stream.pix_fmt = film.lens.width, film.lens.height, "yuv420p"
        for index in range(len(film)):
            progress("rendering", index / len(film))
            container.mux(stream.encode(av.VideoFrame.from_ndarray(film.image(index), "rgb24")))
        container.mux(stream.encode())
    return {"fps": FRAMES_PER_SECOND, "camera_height": film.shoot.height}


def write_truth(building: Building, captures: dict[str, Entry], path: Path, video: Film | None = None) -> None:
    """The scene graph, with how each capture lies in it and the poses of the walk (those of the video's frames)."""
    poses = walk(building) if video is None else video.poses
    extras = {"design": str(building.plan.design), "captures": captures, "poses": poses.round(5).tolist()}
    path.write_text(json.dumps(building.truth.model_dump(mode="json") | extras))


def _save(image: Image.Image, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, quality=JPEG_QUALITY, compress_level=1)
