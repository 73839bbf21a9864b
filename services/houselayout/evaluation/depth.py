"""The paper's depth metric (equation 7): both layouts are rendered from the capture's cameras."""

import numpy as np

from houselayout.evaluation.entities import Entity, Views
from houselayout.geometry.arrays import Floats
from houselayout.geometry.tracing import Tracer

DEPTH_RANGE_M = (0.05, 20.0)
RAYS_ACROSS, RAYS_DOWN = 48, 36
MAX_VIEWS = 500


def depth_errors(truth: list[Entity], predicted: list[Entity], views: Views) -> Floats:
    """For each pixel at which the truth lies in range, how far off the prediction's z is: inf where it has none."""
    every = -(-len(views.poses) // MAX_VIEWS)
    poses, frusta = views.poses[::every], views.frusta[::every]
    grid = (np.mgrid[:RAYS_ACROSS, :RAYS_DOWN].reshape(2, -1).T + 0.5) / (RAYS_ACROSS, RAYS_DOWN)
    slopes = frusta[:, :1] + grid * (frusta[:, 1:] - frusta[:, :1])
    rays = (slopes @ poses[:, :3, :2].transpose(0, 2, 1) + poses[:, None, :3, 2]).reshape(-1, 3)
    centre = poses[0, :3, 3]
    origins = np.repeat(poses[:, :3, 3] - centre, len(grid), axis=0)

    def render(entities: list[Entity]) -> Floats:
        if not entities:
            return np.full(len(rays), np.inf)
        return Tracer(np.concatenate([entity.triangles for entity in entities]) - centre).first_hits(origins, rays)[0]

    wanted = render(truth)
    counted = (wanted > DEPTH_RANGE_M[0]) & (wanted < DEPTH_RANGE_M[1])
    return np.asarray(np.abs(render(predicted)[counted] - wanted[counted]))
