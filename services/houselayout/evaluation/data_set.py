"""The HouseLayout3D data set, as its authors lay it out. Metres, Z up."""

from pathlib import Path

import numpy as np
import trimesh
from pydantic import Field

from houselayout.evaluation.entities import MIN_POLYGON_M2, Entity, Layout, Views, cornered
from houselayout.evaluation.files import read_json, unreadable
from houselayout.geometry.transforms import SWAP_GL_AND_CV
from houselayout_shared.contracts.scene_graph import Frozen, Matrix4, Point3

ENTITIES = Path("structures/layouts_split_by_entity")


class Outline(Frozen):
    vertices: list[Point3] = Field(min_length=3)


class Outlines(Frozen):
    doors: tuple[Outline, ...] = ()
    windows: tuple[Outline, ...] = ()


class PosedFrame(Frozen):
    transform_matrix: Matrix4
    fl_x: float = Field(gt=0)
    fl_y: float = Field(gt=0)
    cx: float
    cy: float
    w: float
    h: float


class PosedFrames(Frozen):
    frames: list[PosedFrame] = Field(min_length=1)


def scenes_of(root: Path) -> list[str]:
    """Empty where the folder is not such a data set."""
    return sorted(folder.name for folder in (root / ENTITIES).glob("*/"))


def read_scene(root: Path, scene: str) -> Layout:
    doors, windows = (_outlines(root / kind / f"{scene}.json") for kind in ("doors", "windows"))
    return Layout(_meshes(root / ENTITIES / scene), doors, windows, _meshes(root / "stairs" / scene))


def read_views(root: Path, scene: str) -> Views | None:
    path = root / "poses" / f"{scene}.json"
    if not path.exists():
        return None
    frames = read_json(path, PosedFrames).frames
    frusta = [np.array([(-f.cx, -f.cy), (f.w - f.cx, f.h - f.cy)]) / (f.fl_x, f.fl_y) for f in frames]
    return Views(np.array([frame.transform_matrix for frame in frames]) @ SWAP_GL_AND_CV, np.array(frusta))


def _outlines(path: Path) -> list[Entity]:
    """A file of windows may list them under either key."""
    listed = read_json(path, Outlines) if path.exists() else Outlines()
    return [cornered(outline.vertices) for outline in listed.doors + listed.windows]


def _meshes(folder: Path) -> list[Entity]:
    entities = (_mesh(path) for path in sorted(folder.glob("*")) if path.suffix in (".ply", ".obj"))
    return [entity for entity in entities if entity.area > MIN_POLYGON_M2]


def _mesh(path: Path) -> Entity:
    try:
        triangles = np.array(trimesh.load_mesh(path, process=False).triangles).reshape(-1, 3, 3)
    except (ValueError, IndexError, KeyError) as error:
        raise unreadable(path, f"it is not a mesh ({error})") from error
    return Entity(np.unique(triangles.reshape(-1, 3), axis=0), triangles)
