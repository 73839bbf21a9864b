"""Which pictures look alike: VLAD over their own features, so that nothing has to be downloaded."""

from collections.abc import Sequence

import numpy as np

from houselayout.geometry.arrays import Floats, Ints
from houselayout.reconstruction.poses.features import Features

WORDS = 64
LARGEST = 400  # features of each picture; the small ones are mostly noise, and triple the rank of a true partner
TRAINING_DESCRIPTORS = 30_000
TRAINING_ROUNDS = 8


def likeness(features: Sequence[Features]) -> Floats:
    """(n, n) from -1 to 1; -inf on the diagonal, and for pictures with no features."""
    described = np.flatnonzero([len(each.xy) for each in features])
    scores = np.full((len(features), len(features)), -np.inf, np.float32)
    if len(described) > 1:
        words = _vocabulary([features[row] for row in described.tolist()])
        vectors = np.stack([_vlad(features[row].descriptors(LARGEST), words) for row in described.tolist()])
        vectors = _unit(vectors - vectors.mean(0))
        scores[np.ix_(described, described)] = vectors @ vectors.T
    np.fill_diagonal(scores, -np.inf)
    return scores


def best_pairs(scores: Floats, each: int) -> Ints:
    """(p, 2) every picture with its best partners; each pair once, the lower index first."""
    partners = np.argsort(-scores, axis=1)[:, :each]
    pairs = np.column_stack([np.repeat(np.arange(len(scores)), partners.shape[1]), partners.ravel()])
    return np.unique(np.sort(pairs[np.isfinite(scores[tuple(pairs.T)])], axis=1), axis=0)


def _vocabulary(features: Sequence[Features]) -> Floats:
    stride = LARGEST * len(features) // TRAINING_DESCRIPTORS + 1
    sample = np.concatenate([each.descriptors(LARGEST)[::stride] for each in features])
    words = sample[np.random.default_rng(0).integers(len(sample), size=WORDS)]
    for _ in range(TRAINING_ROUNDS):
        members = _members(sample, words)
        words = (members @ sample + words) / (members.sum(1, keepdims=True) + 1)
    return words


def _members(descriptors: Floats, words: Floats) -> Floats:
    """(w, d) 1 where the word is the descriptor's nearest."""
    nearest = (descriptors @ words.T - (words**2).sum(1) / 2).argmax(1)
    return np.asarray(nearest == np.arange(len(words))[:, None], np.float32)


def _vlad(descriptors: Floats, words: Floats) -> Floats:
    members = _members(descriptors, words)
    return _unit(members @ descriptors - members.sum(1, keepdims=True) * words).ravel()


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9))
