"""How much added drift is left after reconstruction: python benchmarks/drift.py RGBD_CAPTURE...

Each capture's own poses stand as the truth, so they should be good ones, in metres.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from houselayout.captures.reading import read_capture
from houselayout.geometry.arrays import Floats
from houselayout.geometry.transforms import affine, rotation_from_vector
from houselayout.model.capture import Capture
from houselayout.model.progress import silent
from houselayout.reconstruction.scan import reconstruct_scan
from houselayout.simulation.faults import Faults
from houselayout_shared.contracts.options import Options

WANDER_PER_M = (0.0017, 0.012, 0.012, 0.005)  # radians about the vertical, then metres
WANDER_FRAMES = 60  # for which it keeps its direction


def wandering(poses: Floats, rng: np.random.Generator) -> Floats:
    steps = np.diff(poses[:, :3, 3], axis=0, prepend=poses[:1, :3, 3])
    window = np.ones(WANDER_FRAMES) / np.sqrt(WANDER_FRAMES)
    rates = np.array([np.convolve(rng.normal(size=len(poses)), window, "same") for _ in range(4)]).T
    errors = rates * WANDER_PER_M * np.linalg.norm(steps, axis=1, keepdims=True)
    turns = rotation_from_vector(np.outer(errors[:, 0].cumsum(), [0, 0, 1]))
    centres = poses[0, :3, 3] + (np.einsum("nij,nj->ni", turns, steps) + errors[:, 1:]).cumsum(axis=0)
    return affine(turns @ poses[:, :3, :3], centres)


def error(poses: Floats, truth: Floats) -> str:
    found, wanted = (each[:, :3, 3] - each[:, :3, 3].mean(axis=0) for each in (poses, truth))
    distances = np.linalg.norm(Rotation.align_vectors(wanted, found)[0].apply(found) - wanted, axis=1)
    return f"{100 * np.median(distances):.1f} / {100 * distances.max():.1f} cm"


def measure(path: Path, scratch: Path) -> None:
    def reconstructed(capture: Capture) -> Floats:
        return np.array([camera.pose for camera in reconstruct_scan(capture, Options(), scratch, silent).cameras])

    capture = read_capture(path, scratch)
    truth = reconstructed(capture)  # with Z up
    for name, drift in (("steady 1%", Faults(drift=0.01).drifted), ("wandering", wandering)):
        poses = drift(truth, np.random.default_rng(1))
        frames = tuple(replace(frame, pose=pose) for frame, pose in zip(capture.frames, poses, strict=True))
        after = reconstructed(replace(capture, frames=frames, up=None))
        print(f"{path} {name}: median / worst {error(poses, truth)} before, {error(after, truth)} after")


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(argument), Path(folder))
