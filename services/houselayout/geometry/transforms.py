"""Rotations and 4 x 4 transforms."""

import numpy as np

from houselayout.geometry.arrays import Floats

# Right-multiplying a camera-to-world pose swaps OpenGL's camera axes (y up, z back) and OpenCV's (y down, z forward).
SWAP_GL_AND_CV = np.diag([1.0, -1.0, -1.0, 1.0])


def unit(vectors: Floats) -> Floats:
    """(..., d) scaled to length 1. Zero stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    scaled: Floats = vectors / np.maximum(lengths, 1e-20)
    return scaled


def affine(linear: Floats, translation: Floats) -> Floats:
    """(..., 3, 3) and (..., 3) -> (..., 4, 4)."""
    matrix = np.zeros((*linear.shape[:-2], 4, 4))
    matrix[..., :3, :3], matrix[..., :3, 3], matrix[..., 3, 3] = linear, translation, 1.0
    return matrix


def transform_points(matrix: Floats, points: Floats) -> Floats:
    """(..., 3) moved by one (4, 4) matrix."""
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def transform_poses(similarity: Floats, poses: Floats) -> Floats:
    """(..., 4, 4) camera-to-world poses in a world that has been moved and scaled. They stay rigid."""
    moved = similarity @ poses
    moved[..., :3, :3] /= np.cbrt(np.linalg.det(similarity[:3, :3]))
    return moved


def scaled_poses(poses: Floats, factor: float) -> Floats:
    """(..., 4, 4) in another unit of length."""
    return affine(poses[..., :3, :3], poses[..., :3, 3] * factor)


def frame_about(axis: Floats) -> Floats:
    """A rotation whose last row is `axis`: it turns that direction to +Z, and +Z itself not at all."""
    axis = unit(np.asarray(axis, np.float64))
    first = unit(np.cross([0.0, 1.0, 0.0] if abs(axis[1]) < 0.9 else [0.0, 0.0, -1.0], axis))
    return np.array([first, np.cross(axis, first), axis])


def rotation_from_quaternion(xyzw: Floats) -> Floats:
    """(..., 4) with the scalar last -> (..., 3, 3)."""
    x, y, z, w = np.moveaxis(unit(np.asarray(xyzw, np.float64)), -1, 0)
    rows = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]
    return np.moveaxis(np.array(rows), (0, 1), (-2, -1))


def rotation_from_vector(vector: Floats) -> Floats:
    """(..., 3) axis times angle in radians -> (..., 3, 3)."""
    vector = np.asarray(vector, np.float64)
    half = np.linalg.norm(vector, axis=-1, keepdims=True) / 2
    return rotation_from_quaternion(np.concatenate([unit(vector) * np.sin(half), np.cos(half)], axis=-1))
