"""A wall face as a map of where sightlines stop at it, pass through it, or end in a recess."""

from dataclasses import dataclass

import numpy as np

from houselayout.geometry.arrays import Floats, Ints, Mask, extent
from houselayout.geometry.raster import Raster
from houselayout.layout.extrusion import Face
from houselayout.layout.site import Site
from houselayout.model.skeleton import Label

ON_WALL_M = 0.07
DEEPEST_RECESS_M = 0.6
IN_FRONT_M = 0.9
BORDER_M = 0.15
FACING_COSINE = 0.7


@dataclass(frozen=True, eq=False)
class WallMap:
    face: Face
    raster: Raster
    within: Mask  # the face itself
    solid: Mask
    passed: Mask
    touched: Mask  # any point lies near it, however sparse
    hidden: Mask  # something stands in front
    relief: Floats  # (p, 3) along, up, and out of the face, for the points that lie almost on it
    recess: Floats  # (r, 3) along, up, and depth behind the face
    recess_normals: Floats  # (r, 3) in the same frame, but with the last axis out of the face


def map_wall(site: Site, face: Face) -> WallMap:
    skeleton, plane = site.skeleton, face.plane
    raster = Raster.around(np.reshape(face.shape.bounds, (2, 2)), max(skeleton.spacing, 0.025), BORDER_M)
    near = _points_near(site, face, raster)
    points, labels = np.take(skeleton.points, near, axis=0).astype(float), skeleton.labels[near]
    flat, out = plane.flatten(points), plane.distance(points)
    normals = np.take(skeleton.normals, near, axis=0) @ np.vstack([plane.axes, plane.normal]).T
    facing = normals[:, 2] > FACING_COSINE
    on_wall = (labels == Label.WALL) & (np.abs(out) < ON_WALL_M + 3 * skeleton.noise)
    on_wall |= (labels != Label.RECESS) & (out > -0.01 - 2 * skeleton.noise) & (out < ON_WALL_M)
    solid = raster.close(raster.mark(flat[on_wall & facing]), raster.cell)
    recess = (labels == Label.RECESS) & (out < 0) & (out > -DEEPEST_RECESS_M) & (normals[:, 2] > -FACING_COSINE)
    solid &= ~raster.close(raster.mark(flat[recess & facing]), raster.cell)
    crossings = site.skeleton.air.crossings(plane, raster.origin, raster.end, site.margin)
    ends = -plane.distance(skeleton.sightlines.ends[crossings.segments])
    # Sightlines that end just behind the face have found a recess too, flat or not.
    shallow = crossings.inward & (ends < DEEPEST_RECESS_M)
    found = skeleton.sightlines.ends[crossings.segments[shallow]]
    return WallMap(
        face=face,
        raster=raster,
        within=raster.fill(face.shape),
        solid=solid,
        passed=raster.mark(crossings.flat),
        touched=raster.close(raster.mark(flat[np.abs(out) < 2 * ON_WALL_M]), BORDER_M),
        hidden=raster.close(
            raster.mark(flat[(out > ON_WALL_M) & (out < IN_FRONT_M) & ~np.isin(labels, (Label.FLOOR, Label.CEILING))]),
            0.1,
        ),
        relief=np.c_[flat, out][facing & (np.abs(out) < ON_WALL_M)],
        recess=np.vstack([np.c_[flat[recess], -out[recess]], np.c_[plane.flatten(found), ends[shallow]]]),
        recess_normals=np.vstack([normals[recess], np.zeros((len(found), 3))]),
    )


def _points_near(site: Site, face: Face, raster: Raster) -> Ints:
    ends = face.plane.lift(np.array([raster.origin, raster.end]))
    corners = np.vstack([ends + IN_FRONT_M * face.plane.normal, ends - DEEPEST_RECESS_M * face.plane.normal])
    return site.skeleton.index.within(*extent(corners))
