"""The two results that come from the scan itself: mesh.ply and cameras.json, both in layout coordinates."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from houselayout.geometry.transforms import SWAP_GL_AND_CV
from houselayout.model.scan import Scan
from houselayout.model.skeleton import Label, Skeleton
from houselayout.model.views import Camera
from houselayout.reconstruction.tiles import nearest_samples, tile_mesh

LABEL_COLOURS = {
    Label.OBJECT: (160, 160, 160),
    Label.WALL: (230, 159, 0),
    Label.FLOOR: (0, 114, 178),
    Label.CEILING: (240, 228, 66),
    Label.STAIRS: (213, 94, 0),
    Label.RECESS: (86, 180, 233),
    Label.OUTDOOR: (0, 158, 115),
    Label.REFLECTION: (204, 121, 167),
}

_PLY_HEADER = """ply
format binary_little_endian 1.0
comment metres, Z up; labels: {labels}
element vertex {vertices}
property float x
property float y
property float z
property uchar red
property uchar green
property uchar blue
property uchar label
element face {faces}
property list uchar int vertex_indices
end_header
"""


def write_mesh(scan: Scan, skeleton: Skeleton, path: Path) -> None:
    if scan.mesh is None:
        vertices, triangles, sources = tile_mesh(skeleton.points, skeleton.normals, skeleton.spacing)
    else:
        vertices, triangles = scan.mesh
        sources = nearest_samples(vertices, skeleton.points, skeleton.spacing)
    rows = np.empty(len(vertices), [("position", "<f4", 3), ("colour", "u1", 3), ("label", "u1")])
    rows["position"], rows["label"] = vertices, skeleton.labels[sources]
    rows["colour"] = np.array([LABEL_COLOURS[label] for label in Label])[rows["label"]]
    faces = np.empty(len(triangles), [("count", "u1"), ("corners", "<i4", 3)])
    faces["count"], faces["corners"] = 3, triangles
    labels = ", ".join(f"{label.value} {label.name.lower()}" for label in Label)
    with path.open("wb") as stream:
        stream.write(_PLY_HEADER.format(labels=labels, vertices=len(rows), faces=len(faces)).encode())
        rows.tofile(stream)
        faces.tofile(stream)


def write_cameras(cameras: Sequence[Camera], path: Path) -> None:
    """A nerfstudio transforms.json."""
    path.write_text(json.dumps({"camera_model": "OPENCV", "frames": [_frame(camera) for camera in cameras]}))


def _frame(camera: Camera) -> dict[str, Any]:
    lens = camera.intrinsics
    source = {"file_path": camera.name} if camera.time is None else {"time": camera.time, "source": camera.name}
    return {
        **source,
        **({"camera_model": "EQUIRECTANGULAR"} if camera.panorama else {}),
        "transform_matrix": (camera.pose @ SWAP_GL_AND_CV).round(7).tolist(),
        "w": int(lens.width),
        "h": int(lens.height),
        **dict(zip(("fl_x", "fl_y", "cx", "cy"), map(float, (lens.fx, lens.fy, lens.cx, lens.cy)), strict=True)),
        **dict(zip(("k1", "k2", "p1", "p2", "k3"), map(float, lens.distortion), strict=False)),
    }
