"""A room's type, from the objects seen in it and from its shape and connections; unknown rather than a guess."""

from collections import Counter

import numpy as np
import shapely

from houselayout.geometry.regions import grown, union
from houselayout.layout.spaces import Space
from houselayout.layout.stairs import Stair
from houselayout.model.scan import Sightings
from houselayout_shared.contracts.scene_graph import RoomType

# How strongly each COCO class speaks for a type.
TELLING_OBJECTS: dict[RoomType, dict[str, float]] = {
    "bathroom": {"toilet": 3, "sink": 0.6, "toothbrush": 0.5, "hair drier": 0.5},
    "kitchen": {"oven": 2, "refrigerator": 1.5, "microwave": 1.5, "toaster": 1, "sink": 0.8},
    "bedroom": {"bed": 3},
    "living_room": {"couch": 2, "tv": 0.7},
    "dining_room": {"dining table": 1.2, "chair": 0.3},
    "office": {"laptop": 0.8, "keyboard": 1, "mouse": 0.5, "chair": 0.3},
    "garage": {"car": 3, "motorcycle": 1, "bicycle": 0.5},
}
MIN_EVIDENCE = 1.5
OBJECT_HEIGHT_M = 2.2
STAIRWELL_SHARE = 0.3
HALL_WIDTH_M = 2.1
HALL_WAYS = 3
LANDING_M2 = 20.0


def room_type(room: Space, sightings: Sightings, stairs: list[Stair], ways: int, windows: int) -> RoomType:
    """`ways` counts the room's doors and openings."""
    points = sightings.object_points
    rise = points[:, 2] - room.height
    inside = shapely.contains_xy(room.air, *points[:, :2].T) & (rise > -0.1) & (rise < OBJECT_HEIGHT_M)
    names = Counter(sightings.object_names[k] for k in np.flatnonzero(inside))
    scores = {kind: sum(w for name, w in weights.items() if names[name]) for kind, weights in TELLING_OBJECTS.items()}
    best = max(scores, key=lambda kind: scores[kind])
    if scores[best] >= MIN_EVIDENCE:
        return best
    own = [stair for stair in stairs if room in (stair.foot, stair.head)]
    treads = union(shapely.Polygon(polygon[:, :2]).buffer(0) for stair in own for polygon in stair.polygons)
    if treads.intersection(room.air).area > STAIRWELL_SHARE * room.air.area:
        return "stairwell"
    narrow = grown(room.air, -HALL_WIDTH_M / 2).is_empty
    connections = ways + len(own)
    return (
        "hall"
        if connections >= HALL_WAYS and (narrow or (own and not windows and room.air.area < LANDING_M2))
        else "unknown"
    )
