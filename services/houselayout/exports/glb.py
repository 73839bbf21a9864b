"""The binary glTF container: nodes, flat-shaded meshes and one buffer."""

import json
import struct
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from houselayout.geometry.arrays import Floats

FLOAT, ARRAY_BUFFER = 5126, 34962
MIN_TRIANGLE_M2 = 1e-9
VERTEX_BYTES = 24

Json = dict[str, Any]


@dataclass(frozen=True)
class Material:
    name: str
    colour: tuple[float, float, float, float]  # linear RGB and opacity
    two_sided: bool = False


@dataclass
class Node:
    name: str
    extras: Json
    children: list["Node"] = field(default_factory=list)
    mesh: tuple[Floats, Material] | None = None  # triangles (t, 3, 3), Z up


def glb_bytes(root: Node, generator: str) -> bytes:
    writer = _Writer()
    document = {"asset": {"version": "2.0", "generator": generator}, "scene": 0}
    document |= {"scenes": [{"nodes": [writer.add(root)]}], "nodes": writer.nodes}
    data = bytes(writer.vertices)
    if data:
        view = {"buffer": 0, "byteLength": len(data), "byteStride": VERTEX_BYTES, "target": ARRAY_BUFFER}
        document |= {"buffers": [{"byteLength": len(data)}], "bufferViews": [view], "accessors": writer.accessors}
        document |= {"meshes": writer.meshes, "materials": [_material(material) for material in writer.materials]}
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = b"".join(struct.pack("<I4s", len(c), kind) + c for kind, c in ((b"JSON", text), (b"BIN", data)) if c)
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


class _Writer:
    def __init__(self) -> None:
        self.nodes: list[Json] = []
        self.meshes: list[Json] = []
        self.accessors: list[Json] = []
        self.materials: dict[Material, int] = {}
        self.vertices = bytearray()

    def add(self, node: Node) -> int:
        entry: Json = {"name": node.name, "extras": node.extras}
        if node.children:
            entry["children"] = [self.add(child) for child in node.children]
        if node.mesh and (primitive := self._primitive(*node.mesh)):
            entry["mesh"] = len(self.meshes)
            self.meshes.append({"name": node.name, "primitives": [primitive]})
        self.nodes.append(entry)
        return len(self.nodes) - 1

    def _primitive(self, triangles: Floats, material: Material) -> Json | None:
        corners = triangles[..., [0, 2, 1]] * (1, 1, -1)
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        sizes = np.linalg.norm(normals, axis=1)
        kept = sizes > MIN_TRIANGLE_M2
        if not kept.any():
            return None
        points = corners[kept].reshape(-1, 3).astype("<f4")
        accessor = {"bufferView": 0, "componentType": FLOAT, "count": len(points), "type": "VEC3"}
        bounds = {"min": points.min(axis=0).tolist(), "max": points.max(axis=0).tolist()}
        start, first = len(self.vertices), len(self.accessors)
        self.accessors += [accessor | bounds | {"byteOffset": start}, accessor | {"byteOffset": start + 12}]
        directions = np.repeat(normals[kept] / sizes[kept, None], 3, axis=0)
        self.vertices += np.hstack([points, directions]).astype("<f4").tobytes()
        index = self.materials.setdefault(material, len(self.materials))
        return {"attributes": {"POSITION": first, "NORMAL": first + 1}, "material": index}


def _material(material: Material) -> Json:
    return {
        "name": material.name,
        "pbrMetallicRoughness": {"baseColorFactor": material.colour, "metallicFactor": 0, "roughnessFactor": 0.9},
        "alphaMode": "BLEND" if material.colour[3] < 1 else "OPAQUE",
        "doubleSided": material.two_sided,
    }
