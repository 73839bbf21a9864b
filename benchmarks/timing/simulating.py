"""Writes one simulated capture: python -m benchmarks.timing.simulating SEED FOLDER/BUILDING/CAPTURE"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from houselayout.geometry.arrays import extent
from houselayout.simulation.building import Building, build
from houselayout.simulation.captures import DEPTH_LENS, POSED_PACE, write_building
from houselayout.simulation.design import PRESETS, draw_design
from houselayout.simulation.faults import Faults
from houselayout.simulation.filming import Film, Shoot
from houselayout.simulation.scanning import RANGE_NOISE_M, scan_cloud
from houselayout.simulation.writing import write_nerfstudio, write_scanned

LEVELS = {"bungalow": 1, "house": 2}
STILLS_PACE = 2.0  # every second frame of the walk
ESTATE = (5, 2)  # copies along x and y
SPARSE_SPACING_M = 0.05  # so that ten houses stay under the number of points at which a cloud is thinned


def write(building: Building, path: Path) -> None:
    match path.name:
        case "rooms-1.laz" | "rooms-10.laz":
            scanned = scan_cloud(building, Faults(moved=False), SPARSE_SPACING_M)
            places = np.ndindex(ESTATE if "10" in path.name else (1, 1))
            size = np.diff(extent(scanned.points), axis=0)[0]
            points = np.concatenate([scanned.points + size * (*place, 0) for place in places])
            write_scanned(replace(scanned, points=points), path)
        case "points-10.laz":
            # Ten sweeps of the same stations, each with its own noise.
            scanned = scan_cloud(building)
            points = np.random.default_rng(0).normal(np.tile(scanned.points, (10, 1)), RANGE_NOISE_M)
            write_scanned(replace(scanned, points=points), path)
        case "frames-10":
            write_nerfstudio(Film(building, Shoot(DEPTH_LENS, pace=POSED_PACE / 10)), path)
        case "unordered":
            write_building(building, path.parent, [path.name], shoot=Shoot(pace=STILLS_PACE))
        case _:
            write_building(building, path.parent, [path.name])


def main(seed: int, path: Path) -> None:
    kind = path.parent.name
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as unfinished:
        write(build(seed, PRESETS.get(kind) or draw_design(seed, LEVELS[kind])), Path(unfinished, path.name))
        Path(unfinished, path.name).rename(path)


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]))
