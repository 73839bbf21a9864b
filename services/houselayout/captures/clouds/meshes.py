"""PLY, OBJ and GLB meshes. Materials and textures are never opened."""

import io
import json
import re
from collections.abc import Sequence

import numpy as np

from houselayout.captures.clouds.gathering import MAX_COORDINATE
from houselayout.captures.clouds.ply import has_faces, read_ply_mesh
from houselayout.captures.damage import Unreadable
from houselayout.captures.upload import File
from houselayout.geometry.transforms import transform_points
from houselayout.model.capture import Geometry

_COMPRESSIONS = re.compile("draco|meshopt")


def is_mesh(file: File) -> bool:
    return file.kind in ("obj", "glb") or (file.kind == "ply" and has_faces(file))


def read_mesh(file: File) -> Geometry:
    """An OBJ or GLB file may turn out to hold points alone."""
    file.check_fits_in_memory()
    geometry = read_ply_mesh(file) if file.kind == "ply" else _read_scene(file)
    if geometry.triangles is None:
        return geometry
    if not 0 <= geometry.triangles.min() <= geometry.triangles.max() < len(geometry.points):
        raise Unreadable(file.name, "its faces name vertices that it does not have")
    known = np.abs(geometry.points).max(axis=1) < MAX_COORDINATE
    triangles = geometry.triangles[known[geometry.triangles].all(axis=1)]
    used, renumbered = np.unique(triangles, return_inverse=True)
    return Geometry(geometry.points[used], renumbered.reshape(-1, 3))


def joined(parts: Sequence[Geometry]) -> Geometry:
    """All as one mesh. Loose points count only where nothing has triangles."""
    meshes = [(part.points, part.triangles) for part in parts if part.triangles is not None]
    if not meshes:
        return Geometry(np.concatenate([np.zeros((0, 3)), *(part.points for part in parts)]))
    starts = np.cumsum([0, *(len(points) for points, _ in meshes)])
    triangles = [triangles + start for (_, triangles), start in zip(meshes, starts, strict=False)]
    return Geometry(np.concatenate([points for points, _ in meshes]), np.concatenate(triangles))


def _read_scene(file: File) -> Geometry:
    import trimesh

    data = file.path.read_bytes()
    if file.kind == "glb":
        _check_glb(file, data)
    else:
        data = "\n".join(" ".join(line.split()) for line in data.decode("utf-8-sig", "replace").splitlines()).encode()
    # From memory, trimesh has no folder in which to follow a path that the file names.
    scene = trimesh.load_scene(io.BytesIO(data), file_type=file.kind, process=False, skip_materials=True)
    parts = []
    for node in scene.graph.nodes_geometry:
        matrix, name = scene.graph[node]
        part = scene.geometry[name]
        points = transform_points(matrix, np.asarray(part.vertices))
        if isinstance(part, trimesh.Trimesh) and len(part.faces):
            parts.append(Geometry(points, np.asarray(part.faces)[:, :: -1 if np.linalg.det(matrix) < 0 else 1]))
        elif isinstance(part, trimesh.PointCloud):
            parts.append(Geometry(points))
    return joined(parts)


def _check_glb(file: File, data: bytes) -> None:
    if int.from_bytes(data[8:12], "little") > len(data):
        raise Unreadable(file.name, "it is cut short")
    document = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])
    if needed := [name for name in document.get("extensionsRequired", []) if _COMPRESSIONS.search(name)]:
        raise Unreadable(file.name, f"it is compressed with {needed[0]}, and a plain GLB is needed")
