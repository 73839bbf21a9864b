"""Paper 4.2: superpoints, and a label for each from its geometry and context."""

from dataclasses import replace

import numpy as np
from scipy.spatial import cKDTree

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.crossings import SegmentIndex
from houselayout.geometry.raster import Raster
from houselayout.model.rejections import no_room
from houselayout.model.scan import Scan, Sightlines
from houselayout.model.skeleton import Flight, Label, Skeleton
from houselayout.skeleton.ceilings import find_ceilings
from houselayout.skeleton.climbs import find_climbs
from houselayout.skeleton.floors import CELL_M, Floor, find_floors
from houselayout.skeleton.grid import Grid
from houselayout.skeleton.mirrors import find_mirrors, reflections, without_reflected
from houselayout.skeleton.patches import Patch, make_patches
from houselayout.skeleton.stairs import find_flights, stair_body
from houselayout.skeleton.superpoints import find_superpoints, plane_tolerance, roughness
from houselayout.skeleton.viewpoints import infer_sightlines
from houselayout.skeleton.votes import with_votes
from houselayout.skeleton.walls import find_recesses, find_walls

INDOOR_REACH_M = 2.0  # from the nearest floor or ceiling
BELOW_FLOOR_M = 0.2
REGROW_RATIO = 1.3
VIEWPOINTS = 50_000


def extract_skeleton(scan: Scan) -> Skeleton:
    grid = Grid.around(scan.points, scan.spacing)
    scan, superpoints, patches = _segment(scan, grid)
    sightlines, patches = (
        (scan.sightlines, patches) if scan.sightlines else infer_sightlines(scan, grid, superpoints, patches)
    )

    mirrors = find_mirrors(patches, scan.sightlines, scan.noise)
    ghosts = reflections(mirrors, scan.points, patches, scan.spacing)
    sightlines, patches = without_reflected(sightlines, mirrors), [p for p in patches if not ghosts[p.members[0]]]

    plan = Raster.around(scan.points[:, :2], max(CELL_M, grid.cell), INDOOR_REACH_M)
    floors = find_floors(patches, sightlines.origins[:: len(sightlines.origins) // VIEWPOINTS + 1], plan, scan.noise)
    if not floors or not len(sightlines.ends):
        raise no_room("It has no floor with walls around it")
    flights = find_flights(patches, floors, plan, grid, scan.noise)
    flights += find_climbs(np.reshape([camera.pose[:3, 3] for camera in scan.cameras], (-1, 3)), floors, flights)

    labels = _labels(scan, patches, floors, flights, sightlines, plan)
    labels[ghosts] = Label.REFLECTION
    skeleton = Skeleton(
        points=scan.points,
        normals=_facing_the_air(scan, superpoints, patches, sightlines),
        labels=labels,
        superpoints=superpoints,
        flights=tuple(flights),
        sightlines=sightlines,
        viewpoints_known=scan.sightlines is not None,
        mirrors=np.reshape([mirror.outline for mirror in mirrors], (-1, 4, 3)),
        spacing=scan.spacing,
        noise=scan.noise,
        layout_from_capture=scan.layout_from_capture,
        scale=scan.scale,
        sightings=scan.sightings,
        warnings=scan.warnings,
        engines=scan.engines | {"labels": "geometry"},
    )
    return with_votes(skeleton, patches, floors)


def _segment(scan: Scan, grid: Grid) -> tuple[Scan, Ints, list[Patch]]:
    """Grown a second time, with the scan's noise raised, where its walls prove to bow."""
    superpoints = find_superpoints(scan, grid)
    patches = make_patches(scan.points, scan.normals, superpoints, scan.spacing)
    if plane_tolerance(noise := roughness(scan, patches)) > REGROW_RATIO * plane_tolerance(scan.noise):
        scan = replace(scan, noise=noise)
        superpoints = find_superpoints(scan, grid)
        patches = make_patches(scan.points, scan.normals, superpoints, scan.spacing)
    if not patches:
        raise no_room("It has no flat surface")
    return scan, superpoints, patches


def _labels(
    scan: Scan, patches: list[Patch], floors: list[Floor], flights: list[Flight], sightlines: Sightlines, plan: Raster
) -> Ints:
    ceilings = find_ceilings(patches, floors, plan, scan.spacing)
    walls = find_walls(patches, floors, ceilings, SegmentIndex(sightlines.origins, sightlines.ends), scan.noise)
    # Where a patch is several of these, the later one holds.
    found = {
        Label.WALL: walls,
        Label.CEILING: ceilings,
        Label.RECESS: find_recesses(patches, walls),
        Label.STAIRS: stair_body(patches, flights),
        Label.FLOOR: [patch for floor in floors for patch in floor.patches],
    }
    labels = np.full(len(scan.points), Label.OBJECT, np.uint8)
    for label, members in found.items():
        for patch in members:
            labels[patch.members] = label
    _mark_outdoors(labels, scan.points, floors, plan)
    return labels


def _mark_outdoors(labels: Ints, points: Floats, floors: list[Floor], plan: Raster) -> None:
    indoors = plan.mark(points[(labels == Label.FLOOR) | (labels == Label.CEILING), :2])
    near = plan.read(plan.grow(indoors, INDOOR_REACH_M), points[:, :2])
    labels[(~near & (labels != Label.WALL)) | (points[:, 2] < floors[0].height - BELOW_FLOOR_M)] = Label.OUTDOOR


def _facing_the_air(scan: Scan, superpoints: Ints, patches: list[Patch], sightlines: Sightlines) -> Floats:
    """Flat points face as their patch does, and the rest face the nearest viewpoint."""
    if scan.oriented:
        return scan.normals
    facing = np.zeros((superpoints.max() + 1, 3), np.float32)
    facing[[p.id for p in patches]] = [p.plane.normal for p in patches]
    towards = facing[superpoints]
    loose = np.flatnonzero(superpoints < 0)
    viewpoints = sightlines.origins[np.diff(sightlines.origins, axis=0, prepend=np.inf).any(axis=1)]
    towards[loose] = viewpoints[cKDTree(viewpoints).query(scan.points[loose])[1]] - scan.points[loose]
    return np.where(np.einsum("ij,ij->i", scan.normals, towards)[:, None] < 0, -scan.normals, scan.normals)
