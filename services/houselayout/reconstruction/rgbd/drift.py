"""Takes a tracker's drift out of its poses, so that a wall seen twice is one wall.

A phone knows gravity, so its drift is a turn about the vertical and a shift, and both grow slowly along the walk.
They are solved for at knots on the walk, from the distances between overlapping frames' depth. Frames that are close
along the walk are joined first; that leaves little enough error to recognise longer and longer loops.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.transforms import affine, frame_about, rotation_from_vector
from houselayout.geometry.voxels import facing_sides, voxel_keys
from houselayout.reconstruction.rgbd.overlap import PROBES, Matches, Thumbnails, match

KNOT_GAP_M = 0.75
TURN_AS_WALK_M = 0.3  # for each radian, since a tracker drifts while it turns on the spot too
# How far apart along the walk frames may be, and then the largest distance between two surfaces that is matched.
ROUNDS_M = ((4, (0.1, 0.05)), (16, (0.2, 0.08)), (64, (0.3, 0.12)), (np.inf, (0.45, 0.2, 0.1, 0.06, 0.05)))
OVERLAP_CELL_M = 0.7
MIN_OVERLAP = 0.12
MAX_SOURCES = 500
PAIR_ERROR_M = 0.015  # a pair of frames fixes no more than this, since their depth errors are not independent
STEP_ERROR = np.array([np.radians(0.3), 0.03, 0.03, 0.03])  # turn and shift, for each root metre of the walk
RATE_ERROR = np.array([np.radians(0.05), 0.01, 0.01, 0.01])  # of a steady drift, for each metre
MIN_LOOP_M = 8.0
LOOP_TOLERANCE_M = 0.025
MIN_GAIN = 1.12  # in how much surface agrees across loops; for less, the poses are left as they came


@dataclass(frozen=True)
class Walk:
    """Poses about their middle with Z up, and each one's share in the knots."""

    poses: Floats  # (f, 4, 4)
    distances: Floats  # (f,) along the walk, m
    knots: Floats  # (k,) the same for the knots

    def shares(self, distances: Floats) -> sparse.csr_array:
        place = np.interp(distances, self.knots, np.arange(len(self.knots)))
        before = np.minimum(place.astype(int), len(self.knots) - 2)
        rows = np.tile(np.arange(len(place)), 2)
        values = np.r_[before + 1 - place, place - before]
        return sparse.csr_array((values, (rows, np.r_[before, before + 1])), (len(place), len(self.knots)))

    def corrected(self, state: Floats) -> Floats:
        return _moved(self.poses, self.shares(self.distances) @ state[:-1])


def remove_drift(poses: Floats, up: Floats, small: Thumbnails, frames: Ints) -> Floats | None:
    """Better poses, or None where the given ones are as good. All in metres; `small` shows the poses at `frames`."""
    upright = affine(frame_about(up), -frame_about(up) @ poses[:, :3, 3].mean(axis=0))
    level, distances = upright @ poses, walked(poses)
    if distances[-1] < MIN_LOOP_M:
        return None
    knots = np.linspace(0, distances[-1], min(int(distances[-1] / KNOT_GAP_M), len(frames)) + 2)
    walk = Walk(level[frames], distances[frames], knots)
    state = np.zeros((len(knots) + 1, 4))  # each knot's turn and shift, then their steady rate
    for reach, gates in ROUNDS_M:
        for step, gate in enumerate(gates):
            if step % 2 == 0:
                pairs = _overlapping(small, walk.corrected(state), walk.distances, reach)
            state += _step(walk, state, small, pairs, gate)
    loops = pairs[np.abs(np.diff(walk.distances[pairs])[:, 0]) > MIN_LOOP_M]
    before, after = (_agreeing(match(small, each, loops)) for each in (walk.poses, walk.corrected(state)))
    if after <= MIN_GAIN * before:
        return None
    return np.asarray(np.linalg.inv(upright) @ _moved(level, walk.shares(distances) @ state[:-1]))


def walked(poses: Floats) -> Floats:
    """(f,) distance along the walk at each pose, with turning counted as walking."""
    steps = np.linalg.norm(np.diff(poses[:, :3, 3], axis=0), axis=1)
    turns = np.linalg.norm(np.diff(poses[:, :3, :3], axis=0), axis=(1, 2)) / np.sqrt(2)
    return np.append(0.0, np.cumsum(steps + TURN_AS_WALK_M * turns))


def _moved(poses: Floats, changes: Floats) -> Floats:
    """Each turned about its own centre, and shifted."""
    turns = rotation_from_vector(np.outer(changes[:, 0], [0, 0, 1]))
    return affine(turns @ poses[:, :3, :3], poses[:, :3, 3] + changes[:, 1:])


def _agreeing(found: Matches) -> float:
    return float(np.exp(-0.5 * (found.distances[found.alike] / LOOP_TOLERANCE_M) ** 2).sum())


def _overlapping(small: Thumbnails, poses: Floats, distances: Floats, reach: float) -> Ints:
    """For each frame, the frame that shares most with it at 1 to 2 m further along the walk, at 2 to 4 m, and so on."""
    turn = poses[:, :3, :3].transpose(0, 2, 1)
    known = small.probes[..., 2].ravel() > 0
    points = (small.probes[..., :3] @ turn + poses[:, None, :3, 3]).reshape(-1, 3)[known]
    sides = facing_sides((small.probes[..., 3:] @ turn).reshape(-1, 3)[known])
    _, cells = np.unique(voxel_keys(points, OVERLAP_CELL_M) << 3 | sides, return_inverse=True)
    counts = sparse.csr_array(
        (np.ones(len(cells)), (np.flatnonzero(known) // PROBES, cells)), (len(poses), cells.max() + 1)
    )
    sources = np.arange(0, len(poses), -(-len(poses) // MAX_SOURCES))
    shared = (counts[sources].sqrt() @ counts.sqrt().T).tocoo()
    first, second = sources[shared.row], shared.col
    apart = distances[second] - distances[first]
    wanted = (shared.data > MIN_OVERLAP * PROBES) & (first != second) & (np.abs(apart) < reach)
    bands = (np.ceil(np.log2(np.maximum(np.abs(apart), 0.6))) + 1) * np.sign(apart)
    best_first = np.flatnonzero(wanted)[np.argsort(-shared.data[wanted], kind="stable")]
    chosen = best_first[np.unique((first * 256 + bands)[best_first], return_index=True)[1]]
    return np.stack([first[chosen], second[chosen]], axis=1)


def _step(walk: Walk, state: Floats, small: Thumbnails, pairs: Ints, gate: float) -> Floats:
    """One Gauss-Newton step."""
    poses = walk.corrected(state)
    hessians, gradients = _pair_terms(match(small, poses, pairs), poses[pairs[:, 1]], gate)
    knots = sparse.kron(
        sparse.hstack([walk.shares(walk.distances), sparse.csr_array((len(poses), 1))]), np.eye(4), "csr"
    )
    # A pair's terms are in its second frame's turn and shift. The first frame's turn moves it by a lever.
    rows = pairs[:, :, None] * 4 + np.arange(4)
    levers = _levers(poses[pairs[:, 1], :3, 3] - poses[pairs[:, 0], :3, 3])
    relative = _diagonal(levers) @ knots[rows[:, 0].ravel()] - knots[rows[:, 1].ravel()]
    prior, misfit = _tracker_terms(walk, state)
    system = relative.T @ _diagonal(hessians) @ relative + prior.T @ prior
    change = spsolve(system.tocsc(), -(relative.T @ gradients.ravel() + prior.T @ misfit))
    return np.asarray(change).reshape(-1, 4)


def _pair_terms(found: Matches, poses: Floats, gate: float) -> tuple[Floats, Floats]:
    turn = poses[:, :3, :3].transpose(0, 2, 1).astype(np.float32)
    points, normals = found.points @ turn, found.normals @ turn
    turning = points[..., :1] * normals[..., 1:2] - points[..., 1:2] * normals[..., :1]
    slopes = np.concatenate([turning, normals], axis=2)
    weights = found.alike * np.maximum(1 - (found.distances / gate) ** 2, 0) ** 2
    weights *= 1 / (1 + (found.points[..., 2] / 3) ** 2) / (PAIR_ERROR_M**2 * PROBES / 2)
    weighted = (slopes * weights[..., None]).transpose(0, 2, 1)
    return (weighted @ slopes).astype(float), (weighted @ found.distances[..., None])[..., 0].astype(float)


def _tracker_terms(walk: Walk, state: Floats) -> tuple[sparse.csr_array, Floats]:
    """Each step between knots stays near what the tracker measured, but for a steady rate."""
    count, gap = len(walk.knots), walk.knots[1]
    steps = np.diff([np.interp(walk.knots, walk.distances, axis) for axis in walk.poses[:, :3, 3].T]).T
    turned = np.einsum("kij,kj->ki", rotation_from_vector(np.outer(state[:-2, 0], [0, 0, 1])), steps)
    misfit = np.diff(state[:-1], axis=0) - gap * state[-1] - np.c_[np.zeros(count - 1), turned - steps]
    each = sparse.eye_array(4 * count + 4, format="csr")
    rate = sparse.vstack([each[-4:]] * (count - 1))
    differences = each[4:-4] - _diagonal(_levers(turned)) @ each[:-8] - gap * rate
    stiffness = np.tile(1 / (STEP_ERROR * np.sqrt(gap)), count - 1)
    # A faint pull towards the given poses fixes where the whole walk lies.
    pull = np.r_[np.full(4 * count, 0.02), 1 / RATE_ERROR]
    rows = sparse.vstack([sparse.diags_array(stiffness) @ differences, sparse.diags_array(pull)])
    return rows.tocsr(), np.r_[stiffness * misfit.ravel(), pull * state.ravel()]


def _levers(offsets: Floats) -> Floats:
    """(n, 4, 4) from a turn and shift at one place to the same motion as seen at an offset from it."""
    levers = np.tile(np.eye(4), (len(offsets), 1, 1))
    levers[:, 1, 0], levers[:, 2, 0] = -offsets[:, 1], offsets[:, 0]
    return levers


def _diagonal(blocks: Floats) -> sparse.csr_array:
    count = len(blocks)
    return sparse.bsr_array((blocks, np.arange(count), np.arange(count + 1)), (4 * count, 4 * count)).tocsr()
