"""Captures made of given pictures, and their results set against the truth."""

from functools import partial

import numpy as np
from trimesh.registration import procrustes

from houselayout.geometry.transforms import transform_points
from houselayout.model.capture import Capture, Frame, Video
from houselayout.reconstruction.pictures import shrunk

FPS = 6


def photos(pictures):
    """From {name: picture}, in the order of the names."""
    frames = (Frame(name, image.shape[1::-1], partial(shrunk, image)) for name, image in sorted(pictures.items()))
    return Capture("photos", tuple(frames))


def video(name, pictures):
    def read(side):
        return ((index / FPS, shrunk(picture, side)) for index, picture in enumerate(pictures))

    return Video(name, pictures[0].shape[1::-1], len(pictures) / FPS, len(pictures), read)


def against(cameras, true_centres):
    """The similarity into the truth's frame, its scale, and each camera's error."""
    centres = np.array([camera.pose[:3, 3] for camera in cameras])
    matrix = procrustes(centres, true_centres, reflection=False, return_cost=False)
    errors = np.linalg.norm(transform_points(matrix, centres) - true_centres, axis=1)
    return matrix, np.cbrt(np.linalg.det(matrix)), errors


def wall_distances(scan, matrix, truth):
    """For each long wall of the truth, how far the scan's points near it lie from it, at the median."""
    points, distances = transform_points(matrix, scan.points.astype(float)), []
    for corners in (np.array(surface.outer) for surface in truth.surfaces if surface.kind == "wall"):
        low, high = corners.min(0) - 0.15, corners.max(0) + 0.15
        normal = np.linalg.svd(corners - corners.mean(0))[2][2]
        near = points[((points > low) & (points < high)).all(1)]
        if np.linalg.norm((high - low)[:2]) > 2:
            distances.append(np.median(np.abs((near - corners[0]) @ normal)) if len(near) > 1000 else np.inf)
    return np.array(distances)
