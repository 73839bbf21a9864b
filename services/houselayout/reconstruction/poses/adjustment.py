"""Bundle adjustment by Levenberg-Marquardt.

A point is a direction and an inverse depth, so that one seen with no parallax still holds the rotations. That lets a
walk turn on the spot, where a mapper that needs triangulated points breaks into pieces.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import splu
from scipy.spatial.transform import Rotation

from houselayout.geometry.arrays import Floats, Ints, Mask
from houselayout.reconstruction.poses.sparse import MAX_DEPTH_RATIO, SIDE_PX, SparseModel, Tracks, sliding

LENS_SIGMAS = np.array([60.0, 0.03, 3.0, 3.0, 0.1, 0.1])  # how far each call expects a lens to move
MIN_GAIN = 1e-3  # share of the cost; a step that gains less is the last
MAX_DENSE_UNKNOWNS = 6000


@dataclass(frozen=True)
class PoseTerms:
    """Residuals in standard deviations, each of one picture's pose."""

    picture: Ints  # (m,)
    residuals: Floats  # (m,)
    jacobians: Floats  # (m, 6) by a turn about the world's axes, then a move of the centre


Prior = Callable[[SparseModel], PoseTerms]


@dataclass(frozen=True)
class _State:
    model: SparseModel
    points: Floats  # (p, 3) two offsets across the first ray, and the inverse depth along it


def adjust(
    model: SparseModel,
    seen: Tracks,
    free: Mask,
    *,
    steps: int,
    tolerance_px: float = 1.0,
    lenses: bool = False,
    priors: Sequence[Prior] = (),
    planes: Floats | None = None,
) -> None:
    """Move the free pictures and the points in `seen` to agree with it. Errors well past the tolerance count little.

    `planes` (p, 4) are those that points are held to, scaled to give distances in standard deviations.
    """
    if not len(seen):
        return
    problem = _Problem(model, seen[np.argsort(seen.point, kind="stable")], free, tolerance_px, lenses, priors)
    if planes is not None:
        problem.planes = planes[problem.ids]
    state, damping = problem.start, 1e-6
    cost = problem.cost(state)
    for _ in range(steps):
        trial = problem.stepped(state, damping)
        gain = cost - problem.cost(trial)
        if not gain > 0:
            damping = max(30 * damping, 1e-4)
            continue
        state, cost, damping = trial, cost - gain, damping / 10
        if gain < MIN_GAIN * cost:
            break
    model.rotations, model.centres, model.lenses = state.model.rotations, state.model.centres, state.model.lenses
    model.points[problem.ids] = problem.anchors + problem.directions(state) / state.points[:, 2:]


class _Problem:
    """The unknowns other than points come in blocks of six: the free pictures, then the lenses if they may move."""

    def __init__(
        self, model: SparseModel, seen: Tracks, free: Mask, tolerance_px: float, lenses: bool, priors: Sequence[Prior]
    ) -> None:
        self.seen, self.tolerance, self.priors = seen, tolerance_px, priors
        self.ids, self.first, self.slot = np.unique(seen.point, return_index=True, return_inverse=True)
        self.anchors = model.centres[seen.picture[self.first]]
        offsets = model.points[self.ids] - self.anchors
        nearness = 1 / np.linalg.norm(offsets, axis=1)
        self.rays = offsets * nearness[:, None]
        sideways = np.cross(self.rays, np.eye(3)[np.abs(self.rays).argmin(1)])
        sideways /= np.linalg.norm(sideways, axis=1, keepdims=True)
        self.across = np.stack([sideways, np.cross(self.rays, sideways)], axis=2)
        self.usual_nearness = float(np.median(nearness))
        self.start = _State(model, np.column_stack([np.zeros((len(nearness), 2)), nearness]))
        self.planes: Floats = np.zeros((len(self.ids), 4))
        self.free = np.flatnonzero(free)
        self.block = np.where(free, np.cumsum(free) - 1, -1)
        self.lens_count = len(model.lenses) if lenses else 0
        self.size = 6 * (len(self.free) + self.lens_count)

    def directions(self, state: _State) -> Floats:
        return np.asarray(self.rays + np.einsum("pij,pj->pi", self.across, state.points[:, :2]))

    def cost(self, state: _State) -> float:
        local = self._geometry(state)[2]
        squares = ((state.model.project(self.seen.picture, local) - self.seen.xy) ** 2).sum(1)
        cost = self.tolerance**2 * np.log1p(squares / self.tolerance**2).sum()
        cost += (self._depth_drift(state) ** 2).sum() + (self._lens_drift(state) ** 2).sum()
        cost += np.log1p(self._off_plane(state)[0] ** 2).sum()
        return float(cost + sum(np.log1p(prior(state.model).residuals ** 2).sum() for prior in self.priors))

    def stepped(self, state: _State, damping: float) -> _State:
        """One step: the points are eliminated, the rest is solved for, and the points follow."""
        residuals, by_block, by_point = self._linearised(state)
        normal = np.add.reduceat(by_point.transpose(0, 2, 1) @ by_point, self.first)
        gradient = np.add.reduceat(np.einsum("oki,ok->oi", by_point, residuals), self.first)
        heights, slopes = self._off_plane(state)
        weighted = slopes / (1 + heights[:, None] ** 2)
        normal += weighted[:, :, None] * slopes[:, None]
        gradient += weighted * heights[:, None]
        normal[:, 2, 2] += self.usual_nearness**-2
        gradient[:, 2] += self._depth_drift(state) / self.usual_nearness
        normal[:, range(3), range(3)] = normal[:, range(3), range(3)] * (1 + damping) + 1e-3
        root = _inverse_root(normal)
        gradient = np.einsum("pji,pj->pi", root, gradient).ravel()
        whitened = sparse.bsr_array((by_point @ root[self.slot], self.slot, np.arange(len(self.slot) + 1)))
        transposed = by_block.T
        coupling = transposed @ whitened
        own, pull = transposed @ by_block, transposed @ residuals.ravel()
        stiffness = own.diagonal() * damping + 1e-3
        stiffness[6 * len(self.free) :].reshape(-1, 6)[:] += LENS_SIGMAS**-2
        pull[6 * len(self.free) :].reshape(-1, 6)[:] += self._lens_drift(state) / LENS_SIGMAS
        for prior in self.priors:
            values, rows = self._prior_rows(prior(state.model))
            own, pull = own + rows.T @ rows, pull + rows.T @ values
        back = coupling.T
        step = _solve(own - coupling @ back, stiffness, coupling @ gradient - pull)
        return self._moved(state, step, -np.einsum("pij,pj->pi", root, (gradient + back @ step).reshape(-1, 3)))

    def _depth_drift(self, state: _State) -> Floats:
        """A weak hold on each depth, which matters only where parallax gives none."""
        return (state.points[:, 2] - self.start.points[:, 2]) / self.usual_nearness

    def _off_plane(self, state: _State) -> tuple[Floats, Floats]:
        """Each point's distance from its plane, and the derivatives of that."""
        normals, depths = self.planes[:, :3], 1 / state.points[:, 2]
        along = (normals * self.directions(state)).sum(1) * depths
        slopes = np.column_stack([np.einsum("pi,pij->pj", normals, self.across), -along]) * depths[:, None]
        return (normals * self.anchors).sum(1) + self.planes[:, 3] + along, slopes

    def _lens_drift(self, state: _State) -> Floats:
        return np.asarray((state.model.lenses - self.start.model.lenses)[: self.lens_count] / LENS_SIGMAS)

    def _geometry(self, state: _State) -> tuple[Floats, Floats, Floats]:
        baselines = self.anchors[self.slot] - state.model.centres[self.seen.picture]
        toward = self.directions(state)[self.slot] + state.points[self.slot, 2:] * baselines
        return baselines, toward, np.einsum("oji,oj->oi", state.model.rotations[self.seen.picture], toward)

    def _linearised(self, state: _State) -> tuple[Floats, sparse.bsr_array, Floats]:
        """Robustly weighted residuals (o, 2), and their Jacobians by the blocks and by the points (o, 2, 3)."""
        model, picture = state.model, self.seen.picture
        baselines, toward, local = self._geometry(state)
        residuals = model.project(picture, local) - self.seen.xy
        weights = (local[:, 2] > 1e-3) / np.sqrt(1 + (residuals**2).sum(1) / self.tolerance**2)
        depth = np.maximum(local[:, 2], 1e-3)
        flat, lens = local[:, :2] / depth[:, None], model.lenses[model.lens_of[picture]]
        radius2 = np.minimum((flat**2).sum(1), 2)
        stretch = 1 + lens[:, 1] * radius2
        axes = model.rotations[picture].transpose(0, 2, 1)
        by_ray = axes[:, :2] - flat[:, :, None] * axes[:, 2:]
        radial = 2 * lens[:, 1, None, None] * flat[:, :, None] * (flat[:, None] @ by_ray)
        by_ray = (stretch[:, None, None] * by_ray + radial) * (weights * lens[:, 0] / depth)[:, None, None]
        by_point = by_ray @ np.concatenate([self.across[self.slot], baselines[:, :, None]], axis=2)
        blocks = np.zeros((len(picture), 1 + bool(self.lens_count), 2, 6))
        blocks[:, 0, :, :3] = np.cross(by_ray, toward[:, None])
        blocks[:, 0, :, 3:] = -state.points[self.slot, 2, None, None] * by_ray
        columns = self.block[picture][:, None]
        if self.lens_count:
            blocks[:, 1, :, 0] = flat * (weights * stretch)[:, None]
            blocks[:, 1, :, 1] = flat * (weights * lens[:, 0] * radius2)[:, None]
            blocks[:, 1, 0, 2] = blocks[:, 1, 1, 3] = weights
            speeds = sliding(model.motions[picture], self.seen.xy) * weights[:, None]
            blocks[:, 1, :, 4:] = speeds[:, :, None] * self.seen.xy[:, None] / SIDE_PX
            columns = np.column_stack([columns, len(self.free) + model.lens_of[picture]])
        used = columns >= 0
        starts = np.append(0, np.cumsum(used.sum(1)))
        by_block = sparse.bsr_array((blocks[used], columns[used], starts), shape=(2 * len(picture), self.size))
        return residuals * weights[:, None], by_block, by_point

    def _prior_rows(self, terms: PoseTerms) -> tuple[Floats, sparse.bsr_array]:
        used = self.block[terms.picture] >= 0
        weights = 1 / np.sqrt(1 + terms.residuals[used] ** 2)
        blocks = (terms.jacobians[used] * weights[:, None])[:, None]
        layout = (blocks, self.block[terms.picture[used]], np.arange(len(blocks) + 1))
        return terms.residuals[used] * weights, sparse.bsr_array(layout, shape=(len(blocks), self.size))

    def _moved(self, state: _State, step: Floats, point_step: Floats) -> _State:
        poses, lens_steps = np.split(step.reshape(-1, 6), [len(self.free)])
        old = state.model
        model = replace(old, rotations=old.rotations.copy(), centres=old.centres.copy(), lenses=old.lenses.copy())
        model.rotations[self.free] = Rotation.from_rotvec(poses[:, :3]).as_matrix() @ old.rotations[self.free]
        model.centres[self.free] += poses[:, 3:]
        model.lenses[: self.lens_count] += lens_steps
        points = state.points + point_step
        points[:, 2] = np.maximum(points[:, 2], self.usual_nearness / MAX_DEPTH_RATIO)
        return _State(model, points)


def _inverse_root(matrices: Floats) -> Floats:
    """Upper triangular U with U U' the inverse of each (3, 3) matrix. Written out, as LAPACK is slow on small ones."""
    a = np.sqrt(matrices[:, 0, 0])
    b, d = matrices[:, 1, 0] / a, matrices[:, 2, 0] / a
    c = np.sqrt(np.maximum(matrices[:, 1, 1] - b * b, 1e-9))
    e = (matrices[:, 2, 1] - b * d) / c
    f = np.sqrt(np.maximum(matrices[:, 2, 2] - d * d - e * e, 1e-9))
    zero = np.zeros_like(a)
    rows = [1 / a, -b / (a * c), (b * e - c * d) / (a * c * f), zero, 1 / c, -e / (c * f), zero, zero, 1 / f]
    return np.stack(rows, axis=1).reshape(-1, 3, 3)


def _solve(matrix: sparse.bsr_array, diagonal: Floats, right: Floats) -> Floats:
    """A zero step where rounding has made the matrix indefinite, so that the caller damps it more."""
    if len(right) > MAX_DENSE_UNKNOWNS:
        damped = (matrix + sparse.diags_array(diagonal)).tocsc()
        factors = splu(damped, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
        return np.asarray(factors.solve(right))
    dense = matrix.toarray()
    dense[np.diag_indices(len(right))] += diagonal
    _, solution, failed = linalg.lapack.dposv(dense.T, right, overwrite_a=True)
    return np.zeros_like(right) if failed else np.asarray(solution)
