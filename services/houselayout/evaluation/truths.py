"""The buildings to score against."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from houselayout.evaluation import data_set
from houselayout.evaluation.entities import Layout, Views
from houselayout.evaluation.files import read_json
from houselayout.evaluation.graph_files import IDENTITY, GraphFile, Placement
from houselayout_shared.contracts.errors import InvalidRequest

PHONE_FRUSTUM = ((-0.67, -0.5), (0.67, 0.5))  # truth.json gives poses without a lens


@dataclass(frozen=True)
class Truth:
    layout: Layout
    views: Views | None
    placement: Placement = field(default_factory=lambda: Placement(capture_from_truth=IDENTITY))
    levels: int | None = None
    stairs_by_flight: bool = False


def find_truths(path: Path, capture: str | None = None) -> dict[str, Callable[[], Truth]]:
    """A reader for each building in a HouseLayout3D data set, a truth file, its folder, or a folder of such folders."""
    if scenes := data_set.scenes_of(path):
        return {scene: partial(_read_scene, path, scene) for scene in scenes}
    files = [path] if path.is_file() else [*path.glob("truth.json")] or sorted(path.glob("*/truth.json"))
    if capture:
        files = [file for file in files if capture in read_json(file, GraphFile).captures]
    if not files:
        wanted = f"truth.json with the capture {capture}" if capture else f"truth.json, and no {data_set.ENTITIES}"
        raise InvalidRequest("no_truth", f"{path} holds no {wanted}.")
    return {file.resolve().parent.name: partial(read_truth, file, capture) for file in files}


def read_truth(path: Path, capture: str | None = None) -> Truth:
    graph = read_json(path, GraphFile)
    if capture is None and len(graph.captures) > 1:
        raise InvalidRequest("which_capture", f"Say with --capture which was used: {', '.join(graph.captures)}.")
    if graph.captures:
        placement = graph.captures[capture or next(iter(graph.captures))]
    else:
        placement = Placement(capture_from_truth=np.linalg.inv(graph.layout_from_capture).tolist())
    views = Views(np.array(graph.poses), np.tile(PHONE_FRUSTUM, (len(graph.poses), 1, 1))) if graph.poses else None
    return Truth(graph.layout(), views, placement, len(graph.levels))


def _read_scene(root: Path, scene: str) -> Truth:
    return Truth(data_set.read_scene(root, scene), data_set.read_views(root, scene), stairs_by_flight=True)
