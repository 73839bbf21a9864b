"""Finding a method's prediction for a building, and bringing it into the truth's coordinates."""

from pathlib import Path, PurePosixPath

import numpy as np
from trimesh.registration import procrustes

from houselayout.evaluation import data_set
from houselayout.evaluation.entities import Layout, Prediction
from houselayout.evaluation.files import read_json, read_text, unreadable
from houselayout.evaluation.graph_files import GraphFile
from houselayout.evaluation.roomformer import RoomFormerFile
from houselayout.evaluation.scenescript import read_scenescript
from houselayout.evaluation.truths import Truth
from houselayout.geometry.arrays import Floats
from houselayout_shared.contracts.errors import InvalidRequest
from houselayout_shared.contracts.scene_graph import Frozen, Matrix4

SUFFIXES = (".json", ".txt")
MIN_CAMERAS = 3


class Camera(Frozen):
    transform_matrix: Matrix4
    file_path: str = ""
    time: float | None = None


class Cameras(Frozen):
    frames: list[Camera]


def find_prediction(method: Path, scene: str, truth: Truth, only_scene: bool) -> Prediction | None:
    """From a folder with an entry named after each scene. Where there is only one scene, `method` may be that entry."""
    if scene in data_set.scenes_of(method):
        return Prediction(data_set.read_scene(method, scene).moved(_truth_from_capture(truth)))
    named = [method / f"{scene}{suffix}" for suffix in ("", *SUFFIXES)]
    found = (read_prediction(path, truth) for path in named + [method] * only_scene if path.exists())
    return next(filter(None, found), None)


def read_prediction(path: Path, truth: Truth) -> Prediction | None:
    """A result folder, one file, or a folder with a file for each floor or room."""
    if (path / "layout.json").exists():
        return _ours(path / "layout.json", truth)
    files = [path] if path.is_file() else sorted(file for file in path.iterdir() if file.suffix in SUFFIXES)
    if not files:
        return None
    if files == [path] and path.suffix == ".json" and '"room_polys"' not in read_text(path):
        return _ours(path, truth)
    parts = [read_json(f, RoomFormerFile).layout() if f.suffix == ".json" else read_scenescript(f) for f in files]
    return Prediction(Layout.merged(parts).moved(_truth_from_capture(truth)))


def _ours(path: Path, truth: Truth) -> Prediction:
    graph = read_json(path, GraphFile)
    if truth.placement.capture_from_truth is None:
        truth_from_layout = _by_cameras(path.with_name("cameras.json"), truth)
    else:
        truth_from_layout = _truth_from_capture(truth) @ np.linalg.inv(graph.layout_from_capture)
    layout = graph.layout(truth.stairs_by_flight).moved(truth_from_layout)
    return Prediction(layout, len(graph.levels), float(1 / np.cbrt(np.linalg.det(truth_from_layout))))


def _truth_from_capture(truth: Truth) -> Floats:
    if truth.placement.capture_from_truth is None:
        raise InvalidRequest(
            "no_coordinates", "This capture has no coordinates, so only a result with cameras fits it."
        )
    return np.linalg.inv(truth.placement.capture_from_truth)


def _by_cameras(path: Path, truth: Truth) -> Floats:
    """Pictures alone have no coordinates, so the result is fitted to where they were truly taken, scale included."""
    placement, pairs = truth.placement, []
    for camera in read_json(path, Cameras).frames:
        centre, name = np.array(camera.transform_matrix)[:3, 3], PurePosixPath(camera.file_path).name
        if camera.time is not None and placement.fps and truth.views:
            frame = min(round(camera.time * placement.fps), len(truth.views.poses) - 1)
            pairs.append((centre, truth.views.poses[frame, :3, 3]))
        elif name in placement.centres:
            pairs.append((centre, np.array(placement.centres[name])))
    if len(pairs) < MIN_CAMERAS:
        raise unreadable(path, f"fewer than {MIN_CAMERAS} of its cameras are in the truth")
    found, true = np.array(pairs).transpose(1, 0, 2)
    return np.asarray(procrustes(found, true, reflection=False, return_cost=False))
