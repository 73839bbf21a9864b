"""Closes loops, trusting the walk first: a loop counts only where it agrees with the walk and the loops before it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from houselayout.geometry.arrays import Floats, Ints, Mask
from houselayout.reconstruction.poses.loops import Loop
from houselayout.reconstruction.poses.pose_graph import Links, PoseGraph, lengths

MIN_LIKENESS = 0.5
FULL_LIKENESS = 0.9
MAX_SIGMAS = 3.5  # in any one of rotation, shift and zoom
MAX_MISFIT_SIGMAS = 4.5  # in all together
SURE = np.array([0.03, 0.04, 0.15])  # doubts in rotation, shift and zoom that leave no room for a look-alike
RELIEF_SLACK = 3.0  # with relief, a look-alike is a whole room away, not a brick
ALIKE = np.array([0.06, 0.12, 0.25])  # two loops that differ by less ask for the same correction
FULL_RELIEF = 20  # matches off the main plane that make a loop's evidence 1
FLAT_EVIDENCE = 0.1  # of a loop with no relief
MAX_FLAT_EVIDENCE = 0.3  # of any number of them: they may all show the same two brick walls
MIN_EVIDENCE = 0.25  # to pull the walk within its doubts
MIN_JOINING_EVIDENCE = 0.5  # to join parts that nothing else does
MIN_OVERRULING_EVIDENCE = 1.0  # to say that a bridge is wrong
WRONG_BRIDGE = np.array([0.2, 0.05, 0.5])  # its turn and zoom may be anything; but the camera did not leap


def close_loops(graph: PoseGraph, walk: Links, loops: Sequence[Loop], piece: Ints, known: Mask | None = None) -> Mask:
    """Move the graph to fit the walk and the loops that are true, and say which those are. Some may be known.

    A bridge that the loops prove wrong is loosened in `walk`.
    """
    links = Links.joined([loop.link for loop in loops])
    piece = np.where(piece < 0, -1 - np.arange(len(piece)), piece)  # a picture with no pose is a piece of its own
    evidence = np.array([_evidence(loop) for loop in loops]).reshape(-1, 2)
    credible = np.array([loop.likeness >= MIN_LIKENESS for loop in loops], bool)
    accepted = np.zeros(len(loops), bool) if known is None else known.copy()
    is_bridge = (np.ptp(piece[walk.ends], axis=1) > 0) & (np.ptp(walk.ends, axis=1) == 1)
    doubted = replace(walk, sigmas=np.maximum(walk.sigmas, is_bridge[:, None] * WRONG_BRIDGE))
    while (waiting := credible & ~accepted).any() and len(walk):
        trusted = Links.joined([walk, links[accepted]])
        misfit, doubts = graph.judge(links, graph.solve(trusted, steps=6))
        parts = components(trusted, len(piece))
        apart = np.ptp(parts[links.ends], axis=1) > 0
        fitting = waiting & ~apart & (misfit < MAX_MISFIT_SIGMAS)
        if (sure := fitting & (doubts < SURE * (1 + RELIEF_SLACK * evidence[:, :1])).all(1)).any():
            accepted |= sure
        elif len(group := _best_group(graph, links, fitting, piece, evidence, MIN_EVIDENCE)):
            accepted[group] = credible[group] = _pulled(graph, trusted, links[group[:1]]) is not None
        elif len(group := _best_group(graph, links, waiting & apart, piece, evidence, MIN_JOINING_EVIDENCE)):
            graph.move(parts == parts[links.ends[group[0], 1]], links[group[:1]])
            accepted[group] = True
        else:
            loose, rest = graph.copy(), Links.joined([doubted, links[accepted]])
            excused = waiting & ~apart & (loose.judge(links, loose.solve(rest, steps=6))[0] < MAX_MISFIT_SIGMAS)
            if not len(group := _best_group(graph, links, excused, piece, evidence, MIN_OVERRULING_EVIDENCE)):
                break
            pulled = _pulled(loose, rest, links[group[:1]])
            accepted[group] = credible[group] = pulled is not None
            if pulled is not None:
                wrong = ~_borne_out(pulled, walk, MAX_SIGMAS)
                walk.sigmas[wrong] = doubted.sigmas[wrong]
    if len(walk):
        graph.solve(Links.joined([walk, links[accepted]]), steps=10)
    return accepted & _borne_out(graph, links, 2 * MAX_SIGMAS)


def _pulled(graph: PoseGraph, trusted: Links, link: Links) -> PoseGraph | None:
    """The graph with one more link, unless that strains the others. Its doubts only foretell this, and roughly."""
    pulled, together = graph.copy(), Links.joined([trusted, link])
    pulled.solve(together, steps=10)
    return pulled if pulled.strain(together) - graph.strain(trusted) < MAX_MISFIT_SIGMAS**2 else None


def _borne_out(graph: PoseGraph, links: Links, sigmas: float) -> Mask:
    return np.asarray((lengths(graph.residuals(links)) < sigmas * links.sigmas).all(1))


def _evidence(loop: Loop) -> tuple[float, float]:
    """Of its relief, and of its flat match, which a repeating wall can give and counts only if the view is alike."""
    alike = float(np.interp(loop.likeness, (MIN_LIKENESS, FULL_LIKENESS), (0, 1)))
    return min(alike * loop.relief / FULL_RELIEF, 1), FLAT_EVIDENCE * alike**3


def _weight(evidence: Floats) -> float:
    relief, flat = evidence.sum(0)
    return float(relief + min(flat, MAX_FLAT_EVIDENCE))


def components(links: Links, count: int) -> Ints:
    joined = sparse.coo_array((np.ones(len(links)), tuple(links.ends.T)), shape=(count, count))
    return np.asarray(connected_components(joined, directed=False)[1])


def _best_group(graph: PoseGraph, links: Links, among: Mask, piece: Ints, evidence: Floats, least: float) -> Ints:
    """Of the loops that join the same two pieces in the same way, those with most evidence; their leader first."""
    rows = np.flatnonzero(among)
    best, most = rows[:0], least
    between = np.sort(piece[links.ends[rows]], axis=1)
    _, kind = np.unique(between, axis=0, return_inverse=True)
    totals = np.bincount(kind, evidence[rows].sum(1))
    for each in np.argsort(-totals):
        if totals[each] <= most:
            break
        members = rows[kind == each]
        for leader in members[np.argsort(-evidence[members].sum(1))[:4]]:
            trial = graph.copy()
            trial.move(_far_side(links.ends[leader], piece), links[np.array([leader])])
            allowed = np.maximum(ALIKE, MAX_SIGMAS * links.sigmas[members])
            agreeing = members[(lengths(trial.residuals(links[members])) < allowed).all(1)]
            if _weight(evidence[agreeing]) > most:
                best, most = np.append(leader, agreeing[agreeing != leader]), _weight(evidence[agreeing])
    return best


def _far_side(ends: Ints, piece: Ints) -> Mask:
    """The pictures that go with a loop's second end."""
    if piece[ends[0]] != piece[ends[1]]:
        return np.asarray(piece == piece[ends[1]])
    pictures = np.arange(len(piece))
    return np.asarray(np.abs(pictures - ends[1]) < np.abs(pictures - ends[0]))
