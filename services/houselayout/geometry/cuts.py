"""Labelling by graph cuts."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csgraph, csr_array

from houselayout.geometry.arrays import Floats, Ints, Mask

TOTAL_CAPACITY = 1e9  # the solver takes 32-bit integers


def minimum_cut(gain: Floats, first: Ints, second: Ints, cost: Floats) -> Mask:
    """The nodes to choose, for the most gain less the cost of each pair with its first chosen and its second not."""
    count = len(gain)
    nodes, source, sink = np.arange(count), count, count + 1
    tails = np.concatenate([np.where(gain > 0, source, nodes), first])
    heads = np.concatenate([np.where(gain > 0, nodes, sink), second])
    weights = np.concatenate([np.abs(gain), cost])
    capacity = np.round(weights * TOTAL_CAPACITY / max(weights.sum(), 1e-9)).astype(np.int32)
    graph = csr_array((capacity, (tails.astype(np.int32), heads.astype(np.int32))), shape=(count + 2, count + 2))
    spare = graph - csgraph.maximum_flow(graph, source, sink).flow
    chosen = np.zeros(count + 2, bool)
    chosen[csgraph.breadth_first_order(spare > 0, source, return_predecessors=False)] = True
    return chosen[:count]


def expand_labels(costs: Floats, first: Ints, second: Ints, border: Callable[[Ints, Ints], Floats]) -> Ints:
    """Alpha expansion. `costs` is (nodes, labels); `border` gives each pair's cost for its labels, and is a metric."""
    labels = np.full(len(costs), costs.sum(axis=0).argmin())
    nodes = np.arange(len(costs))
    for alpha in np.tile(np.argsort(costs.sum(axis=0)), 2):
        new = np.full(len(first), alpha)
        neither, only_first = border(labels[first], labels[second]), border(new, labels[second])
        only_second = border(labels[first], new)
        gain = costs[nodes, labels] - costs[:, alpha]
        np.add.at(gain, first, only_second)
        np.add.at(gain, second, neither - only_second)
        labels[minimum_cut(gain, first, second, np.maximum(only_first + only_second - neither, 0))] = alpha
    return labels
