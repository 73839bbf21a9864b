"""The poses of a hand-held camera carried through every room and up the stairs."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from houselayout.geometry.arrays import Floats
from houselayout.simulation.building import Building
from houselayout.simulation.ways import Spot

CAMERA_HEIGHT_M = 1.45
STEP_M = 0.11  # the most that the camera moves between frames
TURN = np.radians(6.0)  # and turns sideways
PITCH_SWING = np.radians(19)
PITCH_PERIOD_FRAMES = 34
MAX_ORBIT_M = 1.1
LOOK_AHEAD_M = 0.3
FINE_M = 0.02


def walk(building: Building, pace: float = 1.0, height: float = CAMERA_HEIGHT_M) -> Floats:
    """(n, 4, 4) camera to world; x right, y down, z forward. A pace of 2 gives every second frame.

    At each spot the camera circles, looking across the room, so that it never turns without moving.
    """
    track = _track(building.ways.tour())
    effort = np.hypot(np.linalg.norm(np.diff(track[:, :3], axis=0), axis=1) / STEP_M, np.diff(track[:, 3]) / TURN)
    spent = np.append(0, effort.cumsum())
    frames = np.arange(0, spent[-1], pace)
    x, y, z, yaw = (np.interp(frames, spent, column) for column in track.T)
    pitch = PITCH_SWING * np.sin(2 * np.pi * frames / PITCH_PERIOD_FRAMES) - np.radians(4)
    roll, bob = np.radians(1.5) * np.sin(frames / 7.3), 0.02 * np.sin(frames / 2.9)
    return poses_of(np.column_stack([x, y, z + height + bob]), yaw, pitch, roll)


def poses_of(centres: Floats, yaw: Floats, pitch: Floats, roll: Floats) -> Floats:
    """Yaw is the heading from +x, counter-clockwise; a positive pitch looks up."""
    poses = np.tile(np.eye(4), (len(centres), 1, 1))
    poses[:, :3, :3] = Rotation.from_euler(
        "ZXZ", np.column_stack([yaw - np.pi / 2, pitch - np.pi / 2, roll])
    ).as_matrix()
    poses[:, :3, 3] = centres
    return poses


def _track(legs: list[tuple[Floats, Spot]]) -> Floats:
    """(n, 4) x, y, z and yaw, finely spaced."""
    pieces = []
    for index, (path, spot) in enumerate(legs):
        onward = _evenly(legs[index + 1][0]) if index + 1 < len(legs) else None
        arrival = 0.0
        if index:
            path = _evenly(path)
            pieces.append(np.column_stack([path, _headings(path)]))
            arrival = pieces[-1][-1, 3]
        departure = arrival if onward is None else _headings(onward)[0]
        pieces.append(_orbit(spot, arrival, departure))
    track = np.concatenate(pieces)
    track[:, 3] = np.unwrap(track[:, 3])
    return np.asarray(gaussian_filter1d(track, 0.1 / FINE_M, axis=0, mode="nearest"))


def _orbit(spot: Spot, arrival: float, departure: float) -> Floats:
    """Out from the spot, at least once around, and back, facing the way on."""
    turn = (departure - arrival + np.pi) % (2 * np.pi) - np.pi
    sweep = turn + np.copysign(2 * np.pi, turn)
    share = np.linspace(0, 1, 300)
    yaw = arrival + sweep * share
    radius = min(spot.clearance - 0.12, MAX_ORBIT_M) * np.sin(
        np.pi / 2 * np.minimum(1, 6 * np.minimum(share, 1 - share))
    )
    behind = -radius[:, None] * np.column_stack([np.cos(yaw), np.sin(yaw), np.zeros_like(yaw)])
    return np.column_stack([spot.point + behind, yaw])


def _headings(path: Floats) -> Floats:
    way = gaussian_filter1d(path[:, :2], LOOK_AHEAD_M / FINE_M, axis=0, order=1, mode="nearest")
    return np.asarray(np.arctan2(way[:, 1], way[:, 0]))


def distances_along(path: Floats) -> Floats:
    """(n,) from the start to each point of a path (n, 3)."""
    return np.append(0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum())


def _evenly(path: Floats) -> Floats:
    travelled = distances_along(path)
    return np.column_stack([np.interp(np.arange(0, travelled[-1], FINE_M), travelled, column) for column in path.T])
