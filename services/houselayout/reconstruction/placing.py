"""Sets samples upright in metres, square to the axes, with the lowest floor at zero and the origin in the middle."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from houselayout.geometry.arrays import Floats
from houselayout.geometry.transforms import affine, transform_points, transform_poses
from houselayout.geometry.voxels import spread
from houselayout.model.scan import Scan, Sightings, Sightlines
from houselayout.model.views import Camera
from houselayout.reconstruction.axes import flat_patches, level_frame
from houselayout.reconstruction.heights import floor_heights
from houselayout.reconstruction.samples import Samples
from houselayout_shared.contracts.options import Options
from houselayout_shared.contracts.scene_graph import Notice, Scale


def stated_up(options: Options) -> Floats | None:
    if options.up is None:
        return None
    return np.asarray(np.eye(3)["xyz".index(options.up[-1])] * (-1 if options.up[0] == "-" else 1))


def place(
    samples: Samples,
    up: Floats,
    metres_per_unit: float,
    scale: Scale,
    *,
    cameras: Sequence[Camera] = (),
    sightings: Sightings | None = None,
    warnings: Sequence[Notice] = (),
    engines: Mapping[str, str] | None = None,
) -> Scan:
    """`layout_from_capture` starts from the samples' own frame, which the cameras and sightings share."""
    patches = flat_patches(samples)
    rotation = level_frame(samples, patches, up)
    some = samples.points[spread(len(samples.points), 20_000)] @ rotation.T
    floors = floor_heights(samples, rotation[2])
    origin = np.r_[np.median(some[:, :2], axis=0), floors[0] if len(floors) else some[:, 2].min()]
    matrix = affine(rotation * metres_per_unit, -origin * metres_per_unit)

    def moved(points: Floats) -> Floats:
        return transform_points(matrix.astype(points.dtype), points).astype(np.float32, copy=False)

    seen = sightings or Sightings()
    lines = samples.sightlines
    return Scan(
        points=moved(samples.points),
        normals=samples.normals.astype(np.float32, copy=False) @ rotation.T.astype(np.float32),
        oriented=samples.oriented,
        spacing=samples.spacing * metres_per_unit,
        noise=max(samples.noise, patches.roughness) * metres_per_unit,
        layout_from_capture=matrix,
        scale=scale,
        sightlines=lines and Sightlines(moved(lines.origins), moved(lines.ends)),
        mesh=samples.mesh and (moved(samples.mesh[0]), samples.mesh[1]),
        cameras=tuple(replace(camera, pose=transform_poses(matrix, camera.pose)) for camera in cameras),
        sightings=replace(
            seen,
            object_points=moved(seen.object_points),
            frames=moved(seen.frames),
            votes=replace(seen.votes, viewpoints=moved(seen.votes.viewpoints), points=moved(seen.votes.points)),
        ),
        warnings=tuple(warnings),
        engines=dict(engines or {}),
    )
