"""Bends a model's depth maps until they meet the stereo points and each other.

A model has the shape of a room right and its distances wrong, by a factor that differs between pictures and drifts
across each. So each map gets a smooth field of factors, and all the fields are solved for at once: a plain wall is held
by the stereo points on its skirting, and by every other picture of it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.transforms import transform_points
from houselayout.geometry.voxels import spread
from houselayout.reconstruction.stereo.agreement import DepthMap

# All errors are in log depth, which for small ones is the fraction.
NODES = 10  # along each side of a field
FIELD_SIGMA = 0.07
FIELD_LENGTH = 0.35  # a picture is 2 across
PICTURE_SIGMA = 0.15
ANCHORS = 500  # stereo pixels in each picture
ANCHOR_SIGMA = 0.03  # more than their noise, as neighbours err alike
TIES = 300  # pixels in each picture that are looked up in its witnesses
TIE_SIGMA = 0.03
TOLERANCES = (0.15, 0.08, 0.04, 0.025, 0.015, 0.015)  # in each round, past which a residual counts for little

MIN_ANCHORS = 50
ROUGH_FIT = 0.15
MIN_ROUGH_SHARE = 0.6  # of a picture's anchors, with one factor for all of it
MIN_SOUND_SHARE = 0.6  # of the pictures; a model that fails on more is not used at all
MIN_EXPLAINED = 0.3  # of the relief that stereo found
FINE_FIT = 0.04
MIN_FINE_SHARE = 0.6


@dataclass(frozen=True)
class Anchored:
    maps: list[DepthMap]  # empty where the model was wrong
    metres_per_unit: float  # by the model


@dataclass(frozen=True)
class _Anchors:
    pixels: Ints
    errors: Floats  # of the model
    relief: Floats  # the stereo depth, less its median


def anchor(
    guesses: Sequence[DepthMap], stereo: Sequence[DepthMap], witnesses: Sequence[Sequence[int]]
) -> Anchored | None:
    """`guesses` are in metres, and `witnesses` are rows of them. None if the model does not see what stereo saw."""
    anchors = [_anchors(guess.depth, known.depth) for guess, known in zip(guesses, stereo, strict=True)]
    offsets = {row: float(np.median(a.errors)) for row, a in enumerate(anchors) if len(a.pixels) >= MIN_ANCHORS}
    left = {row: np.abs(anchors[row].errors - offset) for row, offset in offsets.items()}
    sound = [row for row in offsets if (left[row] < ROUGH_FIT).mean() > MIN_ROUGH_SHARE]
    if len(sound) <= MIN_SOUND_SHARE * len(offsets):
        return None
    relief = np.mean([np.abs(anchors[row].relief).mean() for row in offsets])
    if np.mean([errors.mean() for errors in left.values()]) > (1 - MIN_EXPLAINED) * relief:
        return None
    usual = float(np.median([offsets[row] for row in sound]))
    wrong = set(offsets) - set(sound)
    maps = [
        replace(view, depth=view.depth * np.float32(np.exp(-usual) * (row not in wrong)))
        for row, view in enumerate(guesses)
    ]
    anchors = [_anchors(view.depth, known.depth) for view, known in zip(maps, stereo, strict=True)]
    fields: Floats = np.zeros((len(maps), NODES, NODES))
    for row in sound:
        fields[row] = usual - offsets[row]
    for tolerance in TOLERANCES:
        fields = _improved(fields, maps, anchors, witnesses, tolerance)
    bent = [_bent(view, field) for view, field in zip(maps, fields, strict=True)]
    return Anchored([_checked(view, known) for view, known in zip(bent, stereo, strict=True)], float(np.exp(usual)))


def _anchors(depth: Floats, known: Floats) -> _Anchors:
    both = np.flatnonzero((depth > 0) & (known > 0))
    pixels = both[spread(len(both), ANCHORS)]
    truth = np.log(known.ravel()[pixels])
    return _Anchors(pixels, np.log(depth.ravel()[pixels]) - truth, truth - (np.median(truth) if len(truth) else 0))


def _checked(view: DepthMap, known: DepthMap) -> DepthMap:
    errors = _anchors(view.depth, known.depth).errors
    fits = len(errors) < MIN_ANCHORS or (np.abs(errors) < FINE_FIT).mean() > MIN_FINE_SHARE
    return view if fits else replace(view, depth=np.zeros_like(view.depth))


def _improved(
    fields: Floats,
    maps: Sequence[DepthMap],
    anchors: Sequence[_Anchors],
    witnesses: Sequence[Sequence[int]],
    tolerance: float,
) -> Floats:
    """One round of reweighted least squares."""
    bent = [_bent(view, field) for view, field in zip(maps, fields, strict=True)]
    own, other, residuals, sigmas = [], [], [], []
    for row, view in enumerate(bent):
        pixels = anchors[row].pixels
        own.append(_weights(row, pixels, view.depth.shape))
        other.append((own[-1][0], 0 * own[-1][1]))
        residuals.append(anchors[row].errors + (fields.ravel()[own[-1][0]] * own[-1][1]).sum(axis=1))
        sigmas.append(np.full(len(pixels), ANCHOR_SIGMA))
        for witness, pixels, theirs, gaps in _ties(view, {k: bent[k] for k in witnesses[row]}):
            own.append(_weights(row, pixels, view.depth.shape))
            other.append(_weights(witness, theirs, bent[witness].depth.shape))
            residuals.append(gaps)
            sigmas.append(np.full(len(pixels), TIE_SIGMA))
    residual = np.concatenate(residuals)
    trust = 1 / np.concatenate(sigmas) / (1 + (residual / tolerance) ** 2)
    nodes, weights = (np.hstack([np.concatenate([part[k] for part in side]) for side in (own, other)]) for k in (0, 1))
    weights *= trust[:, None] * np.repeat([1, -1], 4)
    jacobian = sparse.csr_array(
        (weights.ravel(), nodes.ravel(), np.arange(0, weights.size + 1, 8)), (len(residual), fields.size)
    )
    prior = sparse.kron(sparse.eye_array(len(maps)), _stiffness(), "csr")
    normal = (jacobian.T @ jacobian + prior).tocsr()
    gradient = jacobian.T @ (trust * residual) + prior @ fields.ravel()
    step, _ = cg(normal, -gradient, rtol=1e-4, maxiter=400, M=sparse.diags_array(1 / normal.diagonal()))
    return np.asarray(fields + step.reshape(fields.shape))


def _ties(view: DepthMap, witnesses: dict[int, DepthMap]) -> list[tuple[int, Ints, Ints, Floats]]:
    """For each witness: pixels here, the same there, and how much deeper this map puts them."""
    pixels = np.flatnonzero(view.depth)
    pixels = pixels[spread(len(pixels), TIES)]
    rows, columns = np.unravel_index(pixels, view.depth.shape)
    flat = (2 * np.c_[columns, rows] + 1) / view.depth.shape[::-1] - 1
    local = np.c_[flat, np.ones(len(flat))] * view.depth.ravel()[pixels, None]
    ties: list[tuple[int, Ints, Ints, Floats]] = []
    world = transform_points(np.linalg.inv(view.projection), local)
    for row, witness in witnesses.items():
        there = transform_points(witness.projection, world)
        inside = np.flatnonzero(np.abs(there[:, :2]).max(axis=1) < 0.999 * there[:, 2])
        x, y = ((there[inside, :2] / there[inside, 2:] + 1) / 2 * witness.depth.shape[::-1]).astype(int).T
        seen = witness.depth[y, x]
        gaps = np.log(there[inside, 2][seen > 0] / seen[seen > 0])
        ties.append((row, pixels[inside][seen > 0], (y * witness.depth.shape[1] + x)[seen > 0], gaps))
    return ties


def _places(pixels: Ints, side: int) -> Floats:
    """Pixel centres along one side, counted in nodes."""
    return (pixels + 0.5) / side * (NODES - 1)


def _weights(row: int, pixels: Ints, shape: tuple[int, ...]) -> tuple[Ints, Floats]:
    """(n, 4) twice: the nodes around each pixel, numbered over all the fields, and their bilinear weights."""
    (top, v), (left, u) = (
        np.divmod(_places(*along), 1) for along in zip(np.unravel_index(pixels, shape), shape, strict=True)
    )
    first = ((row * NODES + top) * NODES + left).astype(np.int32)
    return first[:, None] + np.array([0, 1, NODES, NODES + 1], np.int32), np.c_[
        (1 - v) * (1 - u), (1 - v) * u, v * (1 - u), v * u
    ]


def _bent(view: DepthMap, field: Floats) -> DepthMap:
    down, across = (
        np.maximum(1 - np.abs(_places(np.arange(side), side)[:, None] - np.arange(NODES)), 0)
        for side in view.depth.shape
    )
    return replace(view, depth=view.depth * np.exp(down @ field @ across.T, dtype=np.float32))


@cache
def _stiffness() -> Floats:
    """The inverse covariance of one field's nodes."""
    along = np.linspace(-1, 1, NODES)
    alike = np.exp(-0.5 * ((along[:, None] - along) / FIELD_LENGTH) ** 2)
    rough = (FIELD_SIGMA / 10) ** 2 * np.eye(NODES**2)
    return np.asarray(np.linalg.inv(PICTURE_SIGMA**2 + FIELD_SIGMA**2 * np.kron(alike, alike) + rough))
