"""What a camera sees: colour, and each pixel's true depth and label."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from houselayout.geometry.arrays import Floats, Ints, Pixels
from houselayout.model.capture import Intrinsics
from houselayout.simulation.building import Building
from houselayout.simulation.design import Finish
from houselayout.simulation.scenery import Label
from houselayout.simulation.textures import mix_paints, paint, paint_axes
from houselayout.simulation.walking import walk

FOCAL_PER_WIDTH = 0.74  # a phone's main camera
SOFTNESS_PX = 0.55
SHEET_SAMPLES = 4  # along each side of a pixel


@dataclass(frozen=True)
class Panorama:
    """An equirectangular camera, with its z axis in the middle of the picture."""

    width: int
    height: int


Lens = Intrinsics | Panorama


@dataclass(frozen=True)
class Sheet:
    """A picture lying on a floor."""

    image: Pixels  # (h, w) grey or (h, w, 3) RGB
    size: tuple[float, float]  # width and height, m
    centre: tuple[float, float, float]
    heading: float = 0.4


def pinhole(width: int = 480, height: int = 360) -> Intrinsics:
    focal = FOCAL_PER_WIDTH * max(width, height)
    return Intrinsics(width, height, focal, focal, width / 2, height / 2)


def lay_sheet(building: Building, image: Pixels, size: tuple[float, float]) -> Sheet:
    """On the free ground floor, where the walk sees it best."""
    poses, ways = walk(building), building.ways
    places = ways.points[(ways.clearance > 0.25) & (ways.points[:, 2] == 0)][::7]
    local = np.einsum("pji,pnj->pni", poses[:, :3, :3], places - poses[:, None, :3, 3])
    framed = (np.abs(local[..., :2]) < local[..., 2:] * (0.55, 0.42)).all(axis=2) & (local[..., 2] < 3.2)
    views, spots = np.nonzero(framed)
    reach, _ = building.scenery.first_hits(poses[views, :3, 3], places[spots] - poses[views, :3, 3])
    worth = np.bincount(spots, (reach > 0.99) / local[views, spots, 2] ** 2, len(places))
    return Sheet(image, size, tuple(places[worth.argmax()]))


class Renderer:
    def __init__(self, building: Building, finish: Finish = "textured", sheets: tuple[Sheet, ...] = ()) -> None:
        self.scenery, self.sheets = building.scenery, sheets
        self._paints = mix_paints(self.scenery, finish, building.seed)
        self._axes = paint_axes(self.scenery)

    def image(self, pose: Floats, lens: Lens) -> Pixels:
        """(h, w, 3) RGB."""
        origin, rays = rays_of(pose, lens)
        reach, triangles = self.scenery.cast(origin, rays)
        reach = np.minimum(reach, 1e3)
        slant = np.abs(np.einsum("ni,ni->n", rays, self._axes[:, 2].take(triangles, axis=0))).clip(0.05)
        pixel = np.float32(2 * np.pi / lens.width if isinstance(lens, Panorama) else 1 / lens.fx)
        points = origin + reach[:, None] * rays
        colours = paint(points, reach * pixel / np.sqrt(slant), triangles, self._axes, self._paints)
        for sheet in self.sheets:
            _print(sheet, colours, points, origin, rays.reshape(lens.height, lens.width, 3))
        return np.asarray(cv2.GaussianBlur(colours.reshape(lens.height, lens.width, 3), (3, 3), SOFTNESS_PX))

    def depth(self, pose: Floats, lens: Lens) -> Floats:
        """(h, w) z-depth in metres (distance, for a panorama), 0 for sky. A mirror shows its ghost room's depth."""
        reach, _ = self.scenery.cast(*rays_of(pose, lens))
        return np.where(np.isfinite(reach), reach, 0).reshape(lens.height, lens.width)

    def labels(self, pose: Floats, lens: Lens) -> Ints:
        """(h, w) of `Label`."""
        _, triangles = self.scenery.first_hits(*rays_of(pose, lens))
        return np.append(self.scenery.labels, np.uint8(Label.SKY))[triangles].reshape(lens.height, lens.width)


def rays_of(pose: Floats, lens: Lens) -> tuple[Floats, Floats]:
    single = pose.astype(np.float32)
    return single[:3, 3], _directions(lens) @ single[:3, :3].T


@lru_cache(maxsize=4)
def _directions(lens: Lens) -> Floats:
    v, u = np.mgrid[: lens.height, : lens.width].reshape(2, -1) + 0.5
    if isinstance(lens, Panorama):
        right, down = 2 * np.pi * (u / lens.width - 0.5), np.pi * (v / lens.height - 0.5)
        rays = [np.sin(right) * np.cos(down), np.sin(down), np.cos(right) * np.cos(down)]
    else:
        rays = [(u - lens.cx) / lens.fx, (v - lens.cy) / lens.fy, np.ones_like(u)]
    return np.column_stack(rays).astype(np.float32)


def _print(sheet: Sheet, colours: Pixels, points: Floats, origin: Floats, rays: Floats) -> None:
    """Draws the sheet over the floor, sampled within each pixel, since its edges are measured to a fraction of one."""
    near = np.flatnonzero(np.abs(points[:, 2] - sheet.centre[2]) < 1e-3)
    near = near[np.linalg.norm(points[near] - sheet.centre, axis=1) < max(sheet.size)]
    if not len(near):
        return
    down, right = (np.gradient(rays, axis=axis).reshape(-1, 3)[near, None] for axis in (0, 1))
    dv, du = (np.mgrid[:SHEET_SAMPLES, :SHEET_SAMPLES].reshape(2, -1, 1) + 0.5) / SHEET_SAMPLES - 0.5
    fine = rays.reshape(-1, 3)[near, None] + du * right + dv * down
    on_floor = (origin + fine * (sheet.centre[2] - origin[2]) / fine[..., 2:] - sheet.centre)[..., :2]
    cos, sin = np.cos(sheet.heading), np.sin(sheet.heading)
    across = on_floor @ np.array([[cos, sin], [sin, -cos]]) / sheet.size + 0.5
    on_sheet = ((across >= 0) & (across < 1)).all(axis=2, keepdims=True)
    column, row = (across.clip(0, 1 - 1e-6) * sheet.image.shape[1::-1]).astype(int).transpose(2, 0, 1)
    ink = 15 + 0.88 * np.atleast_3d(sheet.image)[row, column]
    colours[near] = np.where(on_sheet, ink, colours[near, None]).mean(axis=1)
