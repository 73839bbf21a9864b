"""Closes loops, trusting the walk first: a loop counts only where it agrees with the walk and the loops before it."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from houselayout.geometry.arrays import Floats, Ints, Mask
from houselayout.reconstruction.poses.loops import Loop
from houselayout.reconstruction.poses.pose_graph import Links, PoseGraph, lengths

MIN_LIKENESS = 0.5
FULL_LIKENESS = 0.9
MAX_SIGMAS = 3.5
SURE = np.array([0.03, 0.04, 0.15])  # doubts in rotation, shift and zoom that leave no room for a look-alike
ALIKE = np.array([0.06, 0.12, 0.25])  # two loops that differ by less ask for the same correction
FULL_RELIEF = 20  # matches off the main plane that make a loop's evidence 1
FLAT_EVIDENCE = 0.1  # of a loop with no relief
MIN_EVIDENCE = 0.25  # to pull the walk within its doubts
MIN_JOINING_EVIDENCE = 0.5  # to join parts that nothing else does
MIN_OVERRULING_EVIDENCE = 1.0  # to pull the walk further than its doubts
OVERRULING_SLACK = 5.0


def close_loops(graph: PoseGraph, walk: Links, loops: Sequence[Loop], piece: Ints, known: Mask | None = None) -> Mask:
    """Move the graph to fit the walk and the loops that are true, and say which those are. Some may be known."""
    links = Links.joined([loop.link for loop in loops])
    piece = np.where(piece < 0, -1 - np.arange(len(piece)), piece)  # a picture with no pose is a piece of its own
    credible = np.array([loop.likeness >= MIN_LIKENESS for loop in loops], bool)
    evidence = np.array([_evidence(loop) for loop in loops])
    accepted = np.zeros(len(loops), bool) if known is None else known.copy()
    while (credible & ~accepted).any() and len(walk):
        trusted = Links.joined([walk, links[accepted]])
        doubts = graph.doubts(links, graph.solve(trusted, steps=6))
        ends = components(trusted, len(piece))[links.ends]
        apart = ends[:, 0] != ends[:, 1]
        misfit = (lengths(graph.residuals(links)) / np.hypot(doubts, links.sigmas)).max(1)
        vagueness = np.where(apart, np.inf, (doubts / SURE).max(1))
        waiting = credible & ~accepted
        if (sure := waiting & (misfit < MAX_SIGMAS) & (vagueness < 1)).any():
            accepted |= sure
            continue
        options = (
            (waiting & ~apart & (misfit < MAX_SIGMAS), MIN_EVIDENCE),
            (waiting & (apart | ((vagueness > 1) & (misfit < OVERRULING_SLACK * MAX_SIGMAS))), MIN_OVERRULING_EVIDENCE),
            (waiting & apart, MIN_JOINING_EVIDENCE),
        )
        groups = (_best_group(graph, links, np.flatnonzero(rows), piece, evidence, least) for rows, least in options)
        if (group := next((group for group in groups if len(group)), None)) is None:
            break
        if apart[group[0]]:
            graph.move(components(trusted, len(piece)) == ends[group[0], 1], links[group[:1]])
        accepted[group] = True
    if len(walk):
        graph.solve(Links.joined([walk, links[accepted]]), steps=10)
    return accepted & (lengths(graph.residuals(links)) < 2 * MAX_SIGMAS * links.sigmas).all(1)


def _evidence(loop: Loop) -> float:
    """From 0 to 1. A flat match, which a repeating wall can give, counts only if the whole view is alike."""
    alike = float(np.interp(loop.likeness, (MIN_LIKENESS, FULL_LIKENESS), (0, 1)))
    return min(FLAT_EVIDENCE * alike**3 + alike * loop.relief / FULL_RELIEF, 1)


def components(links: Links, count: int) -> Ints:
    joined = sparse.coo_array((np.ones(len(links)), tuple(links.ends.T)), shape=(count, count))
    return np.asarray(connected_components(joined, directed=False)[1])


def _best_group(graph: PoseGraph, links: Links, rows: Ints, piece: Ints, evidence: Floats, least: float) -> Ints:
    """Of the loops that join the same two pieces in the same way, those with most evidence; their leader first."""
    best, most = rows[:0], least
    between = np.sort(piece[links.ends[rows]], axis=1)
    _, kind = np.unique(between, axis=0, return_inverse=True)
    totals = np.bincount(kind, evidence[rows])
    for each in np.argsort(-totals):
        if totals[each] <= most:
            break
        members = rows[kind == each]
        for leader in members[np.argsort(-evidence[members])[:4]]:
            trial = PoseGraph(graph.rotations.copy(), graph.centres.copy(), graph.depths.copy())
            trial.move(_far_side(links.ends[leader], piece), links[np.array([leader])])
            allowed = np.maximum(ALIKE, MAX_SIGMAS * links.sigmas[members])
            agreeing = members[(lengths(trial.residuals(links[members])) < allowed).all(1)]
            if evidence[agreeing].sum() > most:
                best, most = np.append(leader, agreeing[agreeing != leader]), evidence[agreeing].sum()
    return best


def _far_side(ends: Ints, piece: Ints) -> Mask:
    """The pictures that go with a loop's second end."""
    if piece[ends[0]] != piece[ends[1]]:
        return np.asarray(piece == piece[ends[1]])
    pictures = np.arange(len(piece))
    return np.asarray(np.abs(pictures - ends[1]) < np.abs(pictures - ends[0]))
