"""The result of reconstruction: surface samples in metres, Z up, near the origin."""

from dataclasses import dataclass, field

import numpy as np

from houselayout.geometry.arrays import Floats, Ints
from houselayout.model.views import Camera
from houselayout.model.votes import NO_VOTES, Votes
from houselayout_shared.contracts.scene_graph import Notice, Scale


@dataclass(frozen=True)
class Sightlines:
    """Segments of air, each from a viewpoint to the surface that it saw."""

    origins: Floats  # (s, 3)
    ends: Floats  # (s, 3)


@dataclass(frozen=True)
class Sightings:
    """What the pictures showed beyond geometry. Empty for clouds and meshes."""

    object_points: Floats = field(default_factory=lambda: np.zeros((0, 3)))  # (o, 3)
    object_names: tuple[str, ...] = ()  # COCO class names, one for each point
    frames: Floats = field(default_factory=lambda: np.zeros((0, 4, 3)))  # door and window outlines, on their walls
    votes: Votes = NO_VOTES


@dataclass(frozen=True)
class Scan:
    points: Floats  # (n, 3) float32, about `spacing` apart
    normals: Floats  # (n, 3) unit length; toward the air where `oriented`, else of either sign
    oriented: bool
    spacing: float  # m
    noise: float  # m; standard deviation of points about the flat surfaces that they lie on
    layout_from_capture: Floats  # (4, 4)
    scale: Scale
    sightlines: Sightlines | None = None  # None where the capture has no viewpoints
    mesh: tuple[Floats, Ints] | None = None  # vertices and triangles, where the capture came with them
    cameras: tuple[Camera, ...] = ()
    sightings: Sightings = field(default_factory=Sightings)
    warnings: tuple[Notice, ...] = ()
    engines: dict[str, str] = field(default_factory=dict)
