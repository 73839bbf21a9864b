"""Where a person can stand and go: spots from which each room is seen, and a route through all of them."""

from dataclasses import dataclass

import numpy as np
import shapely
from scipy.ndimage import distance_transform_edt
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial import KDTree

from houselayout.geometry.arrays import Floats
from houselayout.simulation.fabric import leaf_of
from houselayout.simulation.furnishing import BODY_RADIUS_M
from houselayout.simulation.plan import Plan, Unbuildable

GRID_M = 0.07
HEADROOM_M = 1.85
SIGHT_M = 3.6  # a spot serves the floor that it sees within this distance
MAX_UNSEEN_M2 = 0.8


@dataclass(frozen=True)
class Spot:
    room: str
    node: int
    point: Floats  # (3,) on the floor
    clearance: float


class Ways:
    """A graph of places to stand, on a grid over each level and on each tread."""

    def __init__(self, plan: Plan, free: dict[str, shapely.Geometry]) -> None:
        self.plan = plan
        levels = [self._standing_room(level, free) for level in range(len(plan.elevations))]
        self.points: Floats = np.concatenate([points for points, _ in levels])
        self.clearance: Floats = np.concatenate([clearance for _, clearance in levels])
        tree = KDTree(self.points)
        self.links = tree.query_pairs(1.5 * GRID_M, output_type="ndarray")
        for flight in plan.flights:
            ends = zip((flight.foot, flight.head), flight.rooms, strict=True)
            gaps, (foot, head) = tree.query([(*xy, plan.floor(room)) for xy, room in ends])
            if gaps.max() > 0.3:
                raise Unbuildable
            chain = [foot, *range(len(self.points), len(self.points) + len(flight.treads)), head]
            self.links = np.concatenate([self.links, np.column_stack([chain[:-1], chain[1:]])])
            self.points = np.concatenate([self.points, [(*t.centroid.coords[0], z) for t, z in flight.treads]])
            self.clearance = np.append(self.clearance, np.full(len(flight.treads), 0.4))
        lengths = np.linalg.norm(np.diff(self.points[self.links], axis=1)[:, 0], axis=1)
        costs = lengths * (1 + 0.15 / self.clearance[self.links].min(axis=1) ** 2)  # keep to the middle
        self.graph = coo_array((costs, self.links.T), shape=(len(self.points),) * 2).tocsr()
        _, islands = connected_components(self.graph, directed=False)
        self.reachable = islands == np.bincount(islands).argmax()
        self.spots = [spot for room in plan.spaces for spot in self._spots(room)]

    def tour(self) -> list[tuple[Floats, Spot]]:
        """Every spot, level by level and nearest first, each with the path (n, 3) that leads to it."""
        here, waiting = self.spots[0], self.spots[1:]
        legs = [(here.point[None], here)]
        while waiting:
            costs, previous = dijkstra(self.graph, directed=False, indices=here.node, return_predecessors=True)
            here = waiting.pop(int(np.argmin([costs[spot.node] + 1e3 * spot.point[2] for spot in waiting])))
            path = [here.node]
            while previous[path[-1]] >= 0:
                path.append(previous[path[-1]])
            legs.append((self.points[path[::-1]], here))
        return legs

    def _standing_room(self, level: int, free: dict[str, shapely.Geometry]) -> tuple[Floats, Floats]:
        plan, z = self.plan, self.plan.elevations[level]
        rooms = [room for room, space in plan.spaces.items() if space.level == level]
        doors = [door for door in plan.doors if door.angle and door.rooms[0] in rooms]
        floor = shapely.union_all(
            [free[room].buffer(1e-3) for room in rooms] + [d.strip.band(-d.depth, 0) for d in doors]
        )
        floor -= shapely.union_all([leaf_of(door).band(-0.7 * GRID_M, 0.7 * GRID_M) for door in doors])
        left, front, right, back = floor.buffer(2 * GRID_M).bounds
        xy = np.stack(np.meshgrid(np.arange(left, right, GRID_M), np.arange(front, back, GRID_M)), axis=-1)
        open_ = shapely.contains_xy(floor, xy[..., 0], xy[..., 1])
        for cell in plan.cells:
            if cell.owner in rooms and cell.ceiling[0]:
                open_ &= ~shapely.contains_xy(cell.outline, xy[..., 0], xy[..., 1]) | (
                    cell.top(xy) > z + HEADROOM_M - 0.1
                )
        clearance = (distance_transform_edt(open_) - 0.5) * GRID_M
        stands = clearance > BODY_RADIUS_M
        return np.column_stack([xy[stands], np.full(stands.sum(), z)]), clearance[stands]

    def _spots(self, room: str) -> list[Spot]:
        """The roomiest places, until nearly all of the floor is in sight of one."""
        outline = self.plan.spaces[room].outline
        inside = shapely.contains_xy(outline, *self.points[:, :2].T) & (self.points[:, 2] == self.plan.floor(room))
        unseen = np.flatnonzero(inside & self.reachable)
        if len(unseen) <= 0.7 * inside.sum():
            raise Unbuildable
        spots: list[Spot] = []
        while not spots or len(unseen) * GRID_M**2 > MAX_UNSEEN_M2:
            off_centre = np.linalg.norm(self.points[unseen] - self.points[unseen].mean(axis=0), axis=1)
            node = int(unseen[np.argmax(self.clearance[unseen] - 0.15 * off_centre)])
            spots.append(Spot(room, node, self.points[node], float(self.clearance[node])))
            sights = shapely.linestrings(np.stack(np.broadcast_arrays(self.points[node], self.points[unseen]), axis=1))
            unseen = unseen[(shapely.length(sights) > SIGHT_M) | shapely.intersects(outline.exterior, sights)]
        return spots
