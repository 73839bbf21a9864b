"""Clouds and meshes in each file format."""

import struct

import laspy
import lzf
import numpy as np
import pye57
import trimesh
from scipy.spatial.transform import Rotation


def ply(points, path, encoding="binary_little_endian", faces=()):
    """With doubles, between other properties."""
    header = (
        f"ply\nformat {encoding} 1.0\ncomment by a scanner\nelement vertex {len(points)}\nproperty uchar quality\n"
        "property double x\nproperty double y\nproperty double z\nproperty float32 intensity\n"
        f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    if encoding == "ascii":
        rows = [f"7 {x:.5f} {y:.5f} {z:.5f} 0.5" for x, y, z in points]
        body = "\n".join([*rows, *(" ".join(map(str, [len(face), *face])) for face in faces), ""]).encode()
    else:
        order = ">" if "big" in encoding else "<"
        rows = np.zeros(len(points), [("quality", "u1"), ("xyz", f"{order}f8", 3), ("intensity", f"{order}f4")])
        rows["xyz"] = points
        body = rows.tobytes() + b"".join(struct.pack(f"{order}B{len(face)}i", len(face), *face) for face in faces)
    path.write_bytes(header.encode() + body)
    return path


def pcd(points, path, encoding="binary"):
    """With a field of three values before x, and a point that is not a number, as in an organised cloud."""
    points = np.vstack([points, np.full(3, np.nan)]).astype("<f4")
    header = (
        "# .PCD v0.7 - Point Cloud Data file format\nVERSION 0.7\nFIELDS extra x y z\nSIZE 4 4 4 4\nTYPE F F F F\n"
        f"COUNT 3 1 1 1\nWIDTH {len(points)}\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\n"
        f"POINTS {len(points)}\nDATA {encoding}\n"
    )
    if encoding == "ascii":
        body = "".join(f"0 0 0 {x} {y} {z}\n" for x, y, z in points).encode()
    elif encoding == "binary":
        body = np.hstack([np.zeros_like(points), points]).tobytes()
    else:
        plain = np.zeros_like(points).tobytes() + points.T.tobytes()
        packed = lzf.compress(plain)
        body = struct.pack("<II", len(packed), len(plain)) + packed
    path.write_bytes(header.encode() + body)
    return path


def las(points, path, point_format=3):
    header = laspy.LasHeader(point_format=point_format)
    header.scales, header.offsets = np.full(3, 0.0001), points.min(axis=0).round()
    cloud = laspy.LasData(header)
    cloud.xyz = points
    cloud.write(path)
    return path


def xyz(points, path):
    np.savetxt(path, points, "%.5f")
    return path


def e57(scans, path):
    """Each scan is its points in the world's frame and its station, or None for a scan with no pose."""
    with pye57.E57(str(path), "w") as file:
        for index, (points, station) in enumerate(scans):
            turn = Rotation.from_rotvec(np.array([0.1, -0.2, 1 + index]) * (station is not None))
            station = np.zeros(3) if station is None else station
            fields = dict(
                zip(
                    ("cartesianX", "cartesianY", "cartesianZ"), turn.inv().apply(points - station).T.copy(), strict=True
                )
            )
            file.write_scan_raw(fields, rotation=np.roll(turn.as_quat(), 1), translation=station)
    return path


def obj(points, faces, path):
    vertices = "".join(f"v {x:.5f} {y:.5f} {z:.5f}\n" for x, y, z in points)
    path.write_text(
        "mtllib scan.mtl\n" + vertices + "".join(f"f {' '.join(str(i + 1) for i in face)}\n" for face in faces)
    )
    return path


def glb(points, faces, path):
    """In two nodes, one of them moved."""
    scene, half, shift = trimesh.Scene(), len(faces) // 2, np.array([3.0, 1, 2])
    scene.add_geometry(trimesh.Trimesh(points, faces[:half], process=False))
    moved = trimesh.transformations.translation_matrix(shift)
    scene.add_geometry(trimesh.Trimesh(points - shift, faces[half:], process=False), transform=moved)
    scene.export(path)
    return path
