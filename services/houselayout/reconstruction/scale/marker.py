"""Finds the printed marker in the pictures, and from its size the model's."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from houselayout.geometry.arrays import Floats, Pixels
from houselayout.model.progress import Progress, part
from houselayout.reconstruction.pictures import grey, in_parallel, lens_matrix
from houselayout.reconstruction.poses.posed import Shot
from houselayout.reconstruction.scale.estimate import Estimate, combined
from houselayout.reconstruction.scale.sheet import CELLS, DICTIONARY, MARKER_ID, SIDE_MM, pattern

SEARCH_SIDE_PX = 1280
SAME_SHEET_M = 1.0
MIN_VIEWS = 3
FLOOR_VIEWS = 8
FLOOR_REACH_M = 0.5
MAX_DROP_M = 0.05
MIN_FLOOR_POINTS = 20
MAX_ERROR_PX = 2.0
MAX_SIGMA = 0.02
MAX_SURPRISE = 1.5  # against the rough scale; beyond this it is someone else's marker, or a picture of ours
FLOOR_SIGMA = 0.007  # printers, and drift between the sheet and the far rooms
SQUARE = SIDE_MM / 2000 * np.array([[-1.0, 1, 0], [1, 1, 0], [1, -1, 0], [-1, -1, 0]])
BLURS_PX = (0.5, 0.7, 1.0, 1.5, 2.2)  # standard deviations that a picture may have
_CELL_PX = 16
_TRIM_PX = 12  # of the white margin, where the floor shows through the blur
_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 30, 1e-5)


@dataclass(frozen=True)
class _View:
    pose: Floats
    corners: Floats  # (4, 2) on the image plane at distance 1
    focal: float


def marker_scale(
    shots: Sequence[Shot], points: Floats, rough_metres_per_unit: float, progress: Progress
) -> Estimate | None:
    """`points` (p, 3) lie on the model's surfaces. Copies of the sheet may lie in several rooms."""
    sheets: list[tuple[Floats, Floats, list[_View]]] = []
    for view in _views(shots, progress):
        _, turn, shift = cv2.solvePnP(SQUARE, view.corners, np.eye(3), np.zeros(4), flags=cv2.SOLVEPNP_IPPE_SQUARE)
        place = view.pose[:3, 3] + view.pose[:3, :3] @ shift.ravel() / rough_metres_per_unit
        near = (views for at, _, views in sheets if np.linalg.norm(at - place) * rough_metres_per_unit < SAME_SHEET_M)
        if (views := next(near, None)) is None:
            sheets.append((place, view.pose[:3, :3] @ cv2.Rodrigues(turn)[0], views := []))
        views.append(view)
    found = [_fit(*sheet, points, rough_metres_per_unit) for sheet in sheets if len(sheet[2]) >= MIN_VIEWS]
    if not (estimates := [estimate for estimate in found if estimate]):
        return None
    mean = combined(estimates)
    return Estimate(mean.metres_per_unit, float(np.hypot(mean.sigma, FLOOR_SIGMA)), "the printed marker")


def _views(shots: Sequence[Shot], progress: Progress) -> list[_View]:
    """A video shows the sheet in keyframes that follow one another, so most are searched only beside a find."""

    def search(rows: list[int], progress: Progress) -> dict[int, _View | None]:
        found = in_parallel(lambda row: _find(shots[row]), rows, "looking for the marker", progress)
        return dict(zip(rows, found, strict=True))

    first = [row for row, shot in enumerate(shots) if shot.camera.time is None or row % MIN_VIEWS == 0]
    views = search(first, part(progress, 0, 0.9))
    near = {row + step for row, view in views.items() if view for step in range(1 - MIN_VIEWS, MIN_VIEWS)}
    views |= search(sorted(near.intersection(range(len(shots))) - views.keys()), part(progress, 0.9, 1))
    return [view for _, view in sorted(views.items()) if view]


def _find(shot: Shot) -> _View | None:
    picture = grey(shot.frame.read_image(SEARCH_SIDE_PX))
    settings = cv2.aruco.DetectorParameters()
    settings.adaptiveThreshWinSizeMin = settings.adaptiveThreshWinSizeMax = 19
    settings.minMarkerPerimeterRate = 0.08
    outlines, ids, _ = cv2.aruco.ArucoDetector(DICTIONARY, settings).detectMarkers(picture)
    if ids is None or MARKER_ID not in ids:
        return None
    corners = _exact_corners(
        picture, np.asarray(outlines[ids.ravel().tolist().index(MARKER_ID)], np.float32).reshape(4, 2)
    )
    if corners is None:
        return None
    corners = corners - shot.shutter_shift(corners, picture.shape)
    lens = shot.camera.intrinsics.resized(*picture.shape[::-1])
    flat = cv2.undistortPoints(corners[:, None], *lens_matrix(lens)).reshape(4, 2)
    return _View(shot.camera.pose, np.asarray(flat, float), lens.fx)


def _exact_corners(picture: Pixels, corners: Floats) -> Floats | None:
    """By laying the whole pattern on the picture. Glare shifts each edge toward black, and here that cancels."""
    page = np.pad(pattern(_CELL_PX), _CELL_PX, constant_values=255).astype(np.float32)
    square = (_CELL_PX * (1 + CELLS * np.array([[0, 0], [1, 0], [1, 1], [0, 1]])) - 0.5).astype(np.float32)
    warp = cv2.getPerspectiveTransform(square, corners)
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    upright = cv2.warpPerspective(picture, warp, page.shape, flags=flags).astype(np.float32)
    stretch = np.linalg.lstsq(corners - corners.mean(0), square - square.mean(0))[0]
    everywhere, fits = np.ones(page.shape, np.uint8), []
    # A pattern that is sharper than the picture fits it up to 1% too small.
    for blur_px in BLURS_PX:
        template = _blurred(page, blur_px**2 * stretch.T @ stretch)[_TRIM_PX:-_TRIM_PX, _TRIM_PX:-_TRIM_PX]
        start = np.array([[1, 0, _TRIM_PX], [0, 1, _TRIM_PX], [0, 0, 1]], np.float32)
        with suppress(cv2.error):  # it did not converge
            fits.append(cv2.findTransformECC(template, upright, start, cv2.MOTION_HOMOGRAPHY, _UNTIL, everywhere, 1))
    if not fits:
        return None
    change = max(fits, key=lambda fit: fit[0])[1]
    return np.asarray(cv2.perspectiveTransform(square[None] - _TRIM_PX, warp @ change)[0])


def _blurred(image: Floats, covariance: Floats) -> Floats:
    offsets = np.mgrid[-2 * _CELL_PX : 2 * _CELL_PX + 1, -2 * _CELL_PX : 2 * _CELL_PX + 1].T
    kernel = np.exp(-(offsets @ np.linalg.inv(covariance + np.eye(2)) * offsets).sum(2) / 2)
    return np.asarray(cv2.filter2D(image, -1, kernel / kernel.sum(), borderType=cv2.BORDER_REPLICATE), np.float32)


def _fit(
    place: Floats, rotation: Floats, views: Sequence[_View], points: Floats, rough_metres_per_unit: float
) -> Estimate | None:
    poses = np.array([view.pose for view in views])
    corners, focals = np.array([view.corners for view in views]), np.array([view.focal for view in views])

    def errors(unknown: Floats) -> Floats:
        square = Rotation.from_rotvec(unknown[:3]).apply(SQUARE @ rotation.T) * np.exp(-unknown[6]) + unknown[3:6]
        local = (place + square / rough_metres_per_unit - poses[:, None, :3, 3]) @ poses[:, :3, :3]
        misses = (local[..., :2] / local[..., 2:] - corners) * focals[:, None, None]
        # An error in a camera's pose moves all four corners alike, and says nothing of the square's size.
        return np.asarray(misses - 0.8 * misses.mean(1, keepdims=True)).ravel()

    fit = least_squares(errors, np.zeros(7), loss="soft_l1", f_scale=0.3)
    noise = max(1.5 * float(np.median(np.abs(fit.fun))), 0.1)
    sigma = noise * float(np.sqrt(np.linalg.inv(fit.jac.T @ fit.jac + 1e-6 * np.eye(7))[6, 6]))
    if noise > MAX_ERROR_PX or sigma > MAX_SIGMA or abs(fit.x[6]) > np.log(MAX_SURPRISE):
        return None
    metres_per_unit = rough_metres_per_unit * float(np.exp(fit.x[6]))
    centre, up = place + fit.x[3:6] / rough_metres_per_unit, Rotation.from_rotvec(fit.x[:3]).apply(rotation[:, 2])
    drop = _floor_drop((points - centre) * metres_per_unit, up)
    height = float(np.median((poses[:, :3, 3] - centre) @ up)) * metres_per_unit
    # The floor around the sheet is a second measure of how far away it is, as good as a few cameras' poses.
    return Estimate(metres_per_unit / (1 + FLOOR_VIEWS / (FLOOR_VIEWS + len(views)) * drop / height), sigma, "a sheet")


def _floor_drop(offsets: Floats, up: Floats) -> float:
    """How far the model's floor lies below a sheet, from its points in metres about the sheet; 0 if it has too few."""
    near = offsets[(np.linalg.norm(offsets, axis=1) < FLOOR_REACH_M) & (np.abs(offsets @ up) < MAX_DROP_M)]
    return -float(np.median(near @ up)) if len(near) >= MIN_FLOOR_POINTS else 0.0
