"""Runs COLMAP's incremental mapper in a process of its own: loaded beside Pillow, pycolmap corrupts the heap."""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from houselayout.geometry.arrays import Ints, Mask
from houselayout.model.progress import Progress
from houselayout.reconstruction.poses.features import Features
from houselayout.reconstruction.poses.landmarks import Matches
from houselayout.reconstruction.poses.panoramas import FACE_ROTATIONS
from houselayout.reconstruction.poses.sparse import SIDE_PX, SparseModel, Tracks


def map_with_colmap(
    model: SparseModel,
    features: Sequence[Features],
    matches: Matches,
    spare: Mask,
    panorama_of: Ints,
    scratch: Path,
    progress: Progress,
) -> tuple[SparseModel, Matches]:
    """The model in pieces, the largest being 0, and the matches that their points bear out.

    `spare` marks the pairs that are used only for pictures which the others leave out.
    """
    if not matches:
        return model, {}
    starts = np.cumsum([0, *(len(each.xy) for each in features)])
    xy = np.concatenate([each.xy for each in features])
    scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        np.savez(
            Path(folder, "problem.npz"),
            side=SIDE_PX,
            focals=model.lenses[:, 0],
            lens_of=model.lens_of,
            panorama_of=panorama_of,
            face_rotations=FACE_ROTATIONS,
            xy=xy,
            starts=starts,
            pairs=np.array(list(matches)),
            spare=spare,
            matches=np.concatenate(list(matches.values())),
            match_counts=np.array([len(rows) for rows in matches.values()]),
        )
        _run(folder, len(features), progress)
        with np.load(Path(folder, "solution.npz")) as stored:
            solution = dict(stored)
    point_of = solution["point_of"]
    rows = np.flatnonzero(point_of >= 0)
    tracks = Tracks(np.searchsorted(starts, rows, side="right") - 1, point_of[rows], xy[rows])
    model = replace(model, tracks=tracks, **{key: solution[key] for key in ("rotations", "centres", "piece", "points")})
    model.lenses[:, :2] = solution["lenses"]
    ends = {pair: point_of[found + starts[[*pair]]] for pair, found in matches.items()}
    return model, {pair: matches[pair][(ids[:, 0] == ids[:, 1]) & (ids[:, 0] >= 0)] for pair, ids in ends.items()}


def _run(folder: str, count: int, progress: Progress) -> None:
    command = [sys.executable, "-m", "houselayout.reconstruction.poses.colmap_process", folder]
    log = Path(folder, "log.txt")
    with log.open("w") as errors, subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors) as process:
        for done, _ in enumerate(process.stdout or ()):
            progress("placing photos", min(done / count, 1))
    if process.returncode:
        raise RuntimeError(f"COLMAP ended with status {process.returncode}: {log.read_text()[-2000:]}")
