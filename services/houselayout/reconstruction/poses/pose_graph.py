"""Poses with a scale each, tied by measured links, and how sure the links leave each relative pose."""

from dataclasses import dataclass, fields

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.spatial.transform import Rotation

from houselayout.geometry.arrays import Floats, Ints, Mask

DRAWS = 48  # random solutions, whose spread stands in for the covariance
ROBUST_SIGMAS = 4.0
CURVATURE = 0.1  # share of a doubt that may go any way, since the graph is only nearly linear


@dataclass(frozen=True)
class Links:
    """Each is the second picture's pose seen from the first, in units of the first one's depth of scene."""

    ends: Ints  # (e, 2)
    rotations: Floats  # (e, 3, 3)
    shifts: Floats  # (e, 3)
    zooms: Floats  # (e,) log of the second's depth of scene over the first's
    sigmas: Floats  # (e, 3) of the rotation, the shift and the zoom

    def __getitem__(self, rows: Mask | Ints) -> "Links":
        return Links(*(getattr(self, field.name)[rows] for field in fields(self)))

    def __len__(self) -> int:
        return len(self.ends)

    def reversed(self) -> "Links":
        back = self.rotations.transpose(0, 2, 1)
        shifts = -np.einsum("eij,ej->ei", back, self.shifts) * np.exp(-self.zooms)[:, None]
        return Links(self.ends[:, ::-1], back, shifts, -self.zooms, self.sigmas)

    @staticmethod
    def joined(parts: list["Links"]) -> "Links":
        none = Links(np.zeros((0, 2), int), np.zeros((0, 3, 3)), np.zeros((0, 3)), np.zeros(0), np.zeros((0, 3)))
        return Links(
            *(np.concatenate([getattr(part, field.name) for part in (none, *parts)]) for field in fields(none))
        )


@dataclass
class PoseGraph:
    rotations: Floats  # (n, 3, 3) camera to world
    centres: Floats  # (n, 3)
    depths: Floats  # (n,) how far each picture's scene is; it carries the scale

    def links(self, ends: Ints, sigmas: Floats) -> Links:
        """The links that say what the graph says now."""
        first, second = ends.T
        back = self.rotations[first].transpose(0, 2, 1)
        shifts = np.einsum("eij,ej->ei", back, self.centres[second] - self.centres[first]) / self.depths[first, None]
        zooms = np.log(self.depths[second] / self.depths[first])
        return Links(ends, back @ self.rotations[second], shifts, zooms, sigmas)

    def residuals(self, links: Links) -> Floats:
        """(e, 7) rotation, shift and zoom, in the world's axes."""
        first, second = links.ends.T
        turn = self.rotations[second] @ (self.rotations[first] @ links.rotations).transpose(0, 2, 1)
        shift = self._spans(links) - np.einsum("eij,ej->ei", self.rotations[first], links.shifts)
        zoom = np.log(self.depths[second] / self.depths[first]) - links.zooms
        return np.column_stack([Rotation.from_matrix(turn, assume_valid=True).as_rotvec(), shift, zoom])

    def move(self, pictures: Mask, link: Links) -> None:
        """Carry these pictures, which hold the link's second end but not its first, to where the link puts them."""
        first, second = link.ends[0]
        turn = self.rotations[first] @ link.rotations[0] @ self.rotations[second].T
        zoom = self.depths[first] * np.exp(link.zooms[0]) / self.depths[second]
        target = self.centres[first] + self.depths[first] * self.rotations[first] @ link.shifts[0]
        self.centres[pictures] = target + zoom * (self.centres[pictures] - self.centres[second]) @ turn.T
        self.rotations[pictures] = turn @ self.rotations[pictures]
        self.depths[pictures] *= zoom

    def copy(self) -> "PoseGraph":
        return PoseGraph(self.rotations.copy(), self.centres.copy(), self.depths.copy())

    def solve(self, links: Links, steps: int) -> Floats:
        """Fit the poses to the links. Returns (7 n, DRAWS) changes that fit them about as well."""
        for _ in range(steps):
            residuals = self.residuals(links)
            misfit = np.linalg.norm(lengths(residuals) / links.sigmas, axis=1, keepdims=True)
            weights = np.repeat(1 / links.sigmas / np.sqrt(1 + misfit / ROBUST_SIGMAS), (3, 3, 1), axis=1).ravel()
            jacobian = sparse.diags_array(weights) @ self._jacobian(links)
            normal = (jacobian.T @ jacobian + 1e-4 * sparse.eye_array(jacobian.shape[1])).tocsc()
            factors = splu(normal, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
            step = -factors.solve(jacobian.T @ (weights * residuals.ravel())).reshape(-1, 7)
            step /= max(1, np.abs(step[:, [0, 1, 2, 6]]).max() / 0.7)
            self.rotations = Rotation.from_rotvec(step[:, :3]).as_matrix() @ self.rotations
            self.centres, self.depths = self.centres + step[:, 3:6], self.depths * np.exp(step[:, 6])
            if np.abs(step).max() < 0.02:
                break
        return np.asarray(factors.solve(jacobian.T @ np.random.default_rng(0).normal(size=(len(weights), DRAWS))))

    def strain(self, links: Links) -> float:
        """What `solve` makes least: for small misfits, the sum of their squares in standard deviations."""
        misfit = np.linalg.norm(lengths(self.residuals(links)) / links.sigmas, axis=1) / ROBUST_SIGMAS
        return 2 * ROBUST_SIGMAS**2 * float((misfit - np.log1p(misfit)).sum())

    def judge(self, links: Links, draws: Floats) -> tuple[Floats, Floats]:
        """(e,) each link's misfit in standard deviations, and (e, 3) the graph's own doubts between its ends.

        The misfit is a Mahalanobis distance: a doubtful turn far away excuses a shift only together with that turn.
        """
        # Not at what the links claim, or the more wrong one was, the more doubt would excuse it.
        spread = (self._jacobian(self.links(links.ends, links.sigmas)) @ draws).reshape(len(links), 7, -1)
        doubts = lengths(spread.std(2))
        covariance = spread @ spread.transpose(0, 2, 1) / DRAWS
        covariance[:, range(7), range(7)] += np.repeat(links.sigmas**2 + (CURVATURE * doubts) ** 2, (3, 3, 1), axis=1)
        residuals = self.residuals(links)
        return np.sqrt((residuals * np.linalg.solve(covariance, residuals[..., None])[..., 0]).sum(1)), doubts

    def _spans(self, links: Links) -> Floats:
        first, second = links.ends.T
        return np.asarray((self.centres[second] - self.centres[first]) / self.depths[first, None])

    def _jacobian(self, links: Links) -> sparse.csr_array:
        first = links.ends[:, 0]
        blocks = np.zeros((len(links), 2, 7, 7))
        blocks[:, 1] = np.eye(7)
        blocks[:, 1, 3:6, 3:6] /= self.depths[first, None, None]
        blocks[:, 0] = -blocks[:, 1]
        blocks[:, 0, 3:6, :3] = np.cross(
            np.eye(3), np.einsum("eij,ej->ei", self.rotations[first], links.shifts)[:, None]
        )
        blocks[:, 0, 3:6, 6] = -self._spans(links)
        layout = (blocks.reshape(-1, 7, 7), links.ends.ravel(), 2 * np.arange(len(links) + 1))
        matrix = sparse.bsr_array(layout, shape=(7 * len(links), 7 * len(self.depths))).tocsr()
        matrix.eliminate_zeros()
        return matrix


def lengths(residuals: Floats) -> Floats:
    """(e, 3) sizes of the rotation, the shift and the zoom."""
    return np.asarray(np.sqrt(np.add.reduceat(residuals**2, [0, 3, 6], axis=1)))
