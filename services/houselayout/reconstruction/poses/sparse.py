"""Cameras, points and the observations that tie them together.

Image positions are measured from the picture's centre, in pixels of a picture whose longest side is `SIDE_PX`.
Thresholds then hold at any resolution, and a photo shares its lens with one that lies on its side.
"""

from dataclasses import dataclass, replace

import numpy as np

from houselayout.geometry.arrays import Floats, Ints, Mask
from houselayout.model.capture import Intrinsics

SIDE_PX = 640
USUAL_DEPTH_M = 2.5  # indoors; gives a model rough metres until its scale is known
MAX_DEPTH_RATIO = 200.0  # a point this many times farther than is usual stands for one at infinity


@dataclass(frozen=True)
class Tracks:
    """Observations. A track is all those of one point."""

    picture: Ints  # (o,)
    point: Ints  # (o,)
    xy: Floats  # (o, 2)

    def __getitem__(self, rows: Mask | Ints | slice) -> "Tracks":
        return Tracks(self.picture[rows], self.point[rows], self.xy[rows])

    def __len__(self) -> int:
        return len(self.point)

    def rows_by_picture(self, count: int) -> list[Ints]:
        order = np.argsort(self.picture, kind="stable")
        return list(np.split(order, np.searchsorted(self.picture[order], np.arange(1, count))))

    @staticmethod
    def joined(parts: list["Tracks"]) -> "Tracks":
        return Tracks(
            np.concatenate([np.zeros(0, int), *(part.picture for part in parts)]),
            np.concatenate([np.zeros(0, int), *(part.point for part in parts)]),
            np.concatenate([np.zeros((0, 2)), *(part.xy for part in parts)]),
        )


@dataclass
class SparseModel:
    """Changed in place by the solvers. Each piece has a frame and a scale of its own."""

    rotations: Floats  # (n, 3, 3) camera to world
    centres: Floats  # (n, 3)
    piece: Ints  # (n,) -1 where the picture has no pose
    lens_of: Ints  # (n,)
    lenses: Floats  # (l, 6) focal length, radial distortion, principal point, and the shutter's sweep across and down
    points: Floats  # (p, 3) NaN until triangulated
    tracks: Tracks
    motions: Floats  # (n, 2, 3) how fast each picture slid: an affine function of position; zero for stills

    @staticmethod
    def unposed(lens_of: Ints, focals: Floats, tracks: Tracks) -> "SparseModel":
        count = len(lens_of)
        lenses = np.column_stack([focals, np.zeros((len(focals), 5))])
        points = np.full((tracks.point.max(initial=-1) + 1, 3), np.nan)
        rotations = np.tile(np.eye(3), (count, 1, 1))
        centres, motions = np.zeros((count, 3)), np.zeros((count, 2, 3))
        return SparseModel(rotations, centres, np.full(count, -1), lens_of, lenses, points, tracks, motions)

    def together(self, first: int, second: int) -> bool:
        return bool(self.piece[first] == self.piece[second] >= 0)

    def rays(self, picture: Ints | int, xy: Floats) -> Floats:
        """(o, 3) in the camera's axes, with z = 1."""
        lens = self.lenses[self.lens_of[picture]].reshape(-1, 6)
        flat = distorted = (xy - shutter_shift(lens[:, 4:], self.motions[picture], xy) - lens[:, 2:4]) / lens[:, :1]
        for _ in range(4):
            flat = distorted / (1 + lens[:, 1:2] * (flat**2).sum(1, keepdims=True))
        return np.column_stack([flat, np.ones(len(flat))])

    def bearings(self, seen: Tracks) -> Floats:
        """(o, 3) unit rays in the world's axes."""
        rays = np.einsum("oij,oj->oi", self.rotations[seen.picture], self.rays(seen.picture, seen.xy))
        return np.asarray(rays / np.linalg.norm(rays, axis=1, keepdims=True))

    def in_camera(self, picture: Ints | int, points: Floats) -> Floats:
        return np.asarray(np.einsum("...ji,...j->...i", self.rotations[picture], points - self.centres[picture]))

    def project(self, picture: Ints | int, local: Floats) -> Floats:
        """(o, 2) image positions of points in the camera's axes; far outside for those behind it."""
        lens = self.lenses[self.lens_of[picture]].reshape(-1, 6)
        flat = local[:, :2] / np.maximum(local[:, 2:], 1e-9)
        stretch = 1 + lens[:, 1:2] * np.minimum((flat**2).sum(1, keepdims=True), 2)
        xy = lens[:, :1] * stretch * flat + lens[:, 2:4]
        return np.asarray(xy + shutter_shift(lens[:, 4:], self.motions[picture], np.clip(xy, -SIDE_PX, SIDE_PX)))

    def errors(self, seen: Tracks) -> Floats:
        """(o,) reprojection errors in pixels; NaN where the point is not triangulated."""
        local = self.in_camera(seen.picture, self.points[seen.point])
        return np.asarray(np.linalg.norm(self.project(seen.picture, local) - seen.xy, axis=1))

    def usable(self, seen: Tracks) -> Tracks:
        """The observations, from posed pictures, of points that two of them saw."""
        seen = seen[self.piece[seen.picture] >= 0]
        return seen[np.bincount(seen.point)[seen.point] >= 2]

    def parallax(self, seen: Tracks) -> Floats:
        """(o,) roughly the angle in radians that the cameras of each observation's point span, seen from there."""
        _, slot, counts = np.unique(seen.point, return_inverse=True, return_counts=True)
        toward = self.centres[seen.picture] - self.points[seen.point]
        toward /= np.linalg.norm(toward, axis=1, keepdims=True)
        length = np.linalg.norm([np.bincount(slot, axis) for axis in toward.T], axis=0) / counts
        return np.asarray(2 * np.arccos(np.minimum(length, 1))[slot])

    def triangulate(self, seen: Tracks, usual_depth: float = USUAL_DEPTH_M) -> None:
        """Put each point on its first ray, where the others meet it; at the usual depth if they have no parallax."""
        ids, first, slot = np.unique(seen.point, return_index=True, return_inverse=True)
        bearings, origins = self.bearings(seen), self.centres[seen.picture]
        turn = np.cross(bearings[first][slot], bearings)
        shift = np.cross(origins[first][slot] - origins, bearings)
        prior = (usual_depth / SIDE_PX) ** 2
        nearness = (prior / usual_depth - np.bincount(slot, (turn * shift).sum(1))) / (
            prior + np.bincount(slot, (shift**2).sum(1))
        )
        nearness = np.maximum(nearness, 1 / (MAX_DEPTH_RATIO * usual_depth))
        self.points[ids] = origins[first] + bearings[first] / nearness[:, None]

    def with_tracks(self, tracks: Tracks) -> "SparseModel":
        """The same cameras, with these tracks triangulated."""
        model = replace(self, tracks=tracks, points=np.full((tracks.point.max(initial=-1) + 1, 3), np.nan))
        model.triangulate(model.usable(tracks))
        return model

    def by_piece(self) -> "SparseModel":
        """With tracks cut where they pass from one piece to another, which has a different frame."""
        seen = self.tracks
        _, point = np.unique(seen.point * (self.piece.max() + 2) + self.piece[seen.picture], return_inverse=True)
        return self.with_tracks(replace(seen, point=point))

    def pose(self, picture: int) -> Floats:
        pose = np.eye(4)
        pose[:3, :3], pose[:3, 3] = self.rotations[picture], self.centres[picture]
        return pose

    def intrinsics(self, picture: int, size: tuple[int, int]) -> Intrinsics:
        focal, radial, x, y = (float(value) for value in self.lenses[self.lens_of[picture], :4])
        zoom = max(size) / SIDE_PX
        centre = (size[0] / 2 + x * zoom, size[1] / 2 + y * zoom)
        return Intrinsics(*size, focal * zoom, focal * zoom, *centre, (radial, 0.0, 0.0, 0.0))


def sliding(motion: Floats, xy: Floats) -> Floats:
    """(..., 2) the picture's speed at these positions."""
    return np.asarray(motion[..., 0] * xy[..., :1] + motion[..., 1] * xy[..., 1:] + motion[..., 2])


def shutter_shift(sweep: Floats, motion: Floats, xy: Floats) -> Floats:
    """(..., 2) how far things moved because their row was exposed before or after the middle one."""
    return np.asarray((sweep[..., :1] * xy[..., :1] + sweep[..., 1:] * xy[..., 1:]) / SIDE_PX * sliding(motion, xy))


def centred(pixels: Floats, shape: tuple[int, ...]) -> Floats:
    """Image positions from OpenCV's pixel coordinates in an array of this shape."""
    height, width = shape[:2]
    return np.asarray((pixels + 0.5 - (width / 2, height / 2)) * (SIDE_PX / max(width, height)))
