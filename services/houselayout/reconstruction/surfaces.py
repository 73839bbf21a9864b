"""A Scan from a cloud or a mesh. A coarse first look finds its gravity and its unit; then it is sampled in metres."""

from dataclasses import dataclass, replace

import numpy as np

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.transforms import affine
from houselayout.geometry.voxels import spread, thin
from houselayout.model.capture import Geometry
from houselayout.model.progress import Progress
from houselayout.model.rejections import no_room
from houselayout.model.scan import Scan
from houselayout.reconstruction.axes import aligned_share, dominant_axes
from houselayout.reconstruction.clouds import estimate_normals, sample_cloud
from houselayout.reconstruction.gravity import find_up
from houselayout.reconstruction.meshes import sample_mesh, winding
from houselayout.reconstruction.placing import place, stated_up
from houselayout.reconstruction.samples import Samples, measure_grain
from houselayout.reconstruction.units import Units, find_units
from houselayout_shared.contracts.options import Options
from houselayout_shared.contracts.scene_graph import Notice

MIN_POINTS = 1000
MIN_FLAT_SHARE = 0.15  # of the surface, facing along three square axes; noise has 0.05
OVERVIEW_POINTS = 500_000
OVERVIEW_CELLS_PER_RADIUS = 45
MAX_STANDARD_RADIUS_M = 40.0  # a larger scan is hardly in metres, so its exporter heeded no standard
STRAY_RADII = 4.0  # beyond this many times the distance that holds nearly all of the cloud


@dataclass(frozen=True)
class Overview:
    geometry: Geometry  # without far strays, about `centre`, in the capture's unit
    centre: Floats
    coarse: Samples
    up: Floats
    units: Units
    notes: tuple[Notice, ...]


def reconstruct_surfaces(geometry: Geometry, options: Options, progress: Progress) -> Scan:
    progress("finding up and units", 0.0)
    overview = look_over(geometry, options)
    progress("sampling surfaces", 0.3)
    near, metres = overview.geometry, overview.units.metres
    points = near.points * np.float32(metres)
    if near.triangles is None:
        samples = sample_cloud(points, None if near.viewpoints is None else near.viewpoints * metres, near.seen_from)
    else:
        samples = replace(sample_mesh(points, near.triangles), oriented=overview.coarse.oriented)
    engines = {"surface": "cloud" if near.triangles is None else "mesh"}
    scan = place(samples, overview.up, 1.0, overview.units.scale, warnings=overview.notes, engines=engines)
    samples_from_capture = affine(metres * np.eye(3), -metres * overview.centre)
    return replace(scan, layout_from_capture=scan.layout_from_capture @ samples_from_capture)


def look_over(geometry: Geometry, options: Options) -> Overview:
    near, centre, radius = _centred(geometry)
    cell = radius / OVERVIEW_CELLS_PER_RADIUS
    if near.triangles is None:
        coarse = _coarse_cloud(near.points, cell)
    else:
        coarse = sample_mesh(near.points, near.triangles, cell)
    if (
        len(coarse.points) < MIN_POINTS / 4
        or aligned_share(coarse.normals, dominant_axes(coarse.normals)) < MIN_FLAT_SHARE
    ):
        raise no_room("The scan holds no flat floors or walls: its points are scattered")
    if near.triangles is not None:
        sense = winding(coarse)
        coarse = replace(coarse, normals=coarse.normals * (sense or 1), oriented=sense != 0)
        near = replace(near, triangles=near.triangles[:, :: sense or 1])
    standard = geometry.standard_up if radius < MAX_STANDARD_RADIUS_M else None
    up = find_up(coarse, hint=stated_up(options), standard=standard)
    units = find_units(coarse, up, options)
    return Overview(near, centre, coarse, up, units, units.notes + (() if options.up else _unusual_up(up)))


def _unusual_up(up: Floats) -> tuple[Notice, ...]:
    nearest = int(np.argmax(np.abs(up)))
    axis = "-" * bool(up[nearest] < 0) + "xyz"[nearest]
    message = f"Up was found to be near {axis}, from the floors, doors and furniture. Give the axis if that is wrong."
    return () if axis in ("y", "z") else (Notice(code="up_inferred", message=message),)


def _centred(geometry: Geometry) -> tuple[Geometry, Floats, float]:
    """In float32 about its middle, without what lies far outside. Also gives the distance that holds half of it."""
    if geometry.triangles is None and len(geometry.points) < MIN_POINTS:
        raise no_room(f"The cloud has only {len(geometry.points)} points")
    some = _some_points(geometry)
    centre = np.median(some, axis=0)
    radius, most = np.percentile(np.linalg.norm(some - centre, axis=1), [50, 98])
    if not radius > 0:
        raise no_room("All of the scan's points lie in one place")
    points = np.subtract(geometry.points, centre, out=np.empty(geometry.points.shape, np.float32), casting="unsafe")
    inside = np.einsum("ij,ij->i", points, points) < min(STRAY_RADII * most, 100 * radius) ** 2
    if geometry.triangles is not None:
        triangles: Ints = geometry.triangles[inside[geometry.triangles].all(axis=1)]
        return Geometry(points[inside], (np.cumsum(inside) - 1)[triangles]), centre, float(radius)
    viewpoints = None if geometry.viewpoints is None else geometry.viewpoints - centre
    seen_from = None if geometry.seen_from is None else geometry.seen_from[inside]
    return Geometry(points if inside.all() else points[inside], None, viewpoints, seen_from), centre, float(radius)


def _some_points(geometry: Geometry) -> Floats:
    if geometry.triangles is None:
        # Scanners write a ray with no return as one and the same point.
        return np.unique(geometry.points[spread(len(geometry.points), 20_000)], axis=0)
    # By area, since a pot plant may have more vertices than all the walls.
    corners = geometry.points[geometry.triangles]
    areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1).cumsum()
    if not areas[-1:].any():
        raise no_room("The mesh has no surface")
    return np.asarray(
        corners[np.searchsorted(areas, np.linspace(0, 1, 5000, endpoint=False) * areas[-1])].reshape(-1, 3)
    )


def _coarse_cloud(points: Floats, cell: float) -> Samples:
    points = points[spread(len(points), OVERVIEW_POINTS)]
    points = points[thin(points, cell)]
    grain = measure_grain(points, 6 * cell)
    normals, found = estimate_normals(points, grain.spacing, 0.0)
    return Samples(points[found], normals[found], False, grain.spacing, min(grain.noise, 0.25 * grain.spacing))
