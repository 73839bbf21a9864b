"""Simulated captures that several test files share, made once, and short ways through the pipeline."""

import functools
import tempfile
from pathlib import Path

import numpy as np

from houselayout.captures.reading import read_capture
from houselayout.model.progress import silent
from houselayout.pipeline.lay_out import lay_out
from houselayout.pipeline.reconstruct import reconstruct
from houselayout.reconstruction.scan import reconstruct_scan
from houselayout.simulation.building import build
from houselayout.simulation.faults import Faults
from houselayout.simulation.scanning import scan_cloud, scan_mesh
from houselayout_shared.contracts.options import Options
from tests.support.recordings import record


@functools.cache
def room():
    return build(1, "one-room")


@functools.cache
def room_cloud():
    return scan_cloud(room(), Faults(moved=False), spacing=0.04)


@functools.cache
def room_mesh():
    return scan_mesh(room(), Faults(moved=False))


@functools.cache
def room_recording():
    return record(room())


def read(path):
    return read_capture(path, path.parent / "unpacked")


def scan_of(capture, **options):
    with tempfile.TemporaryDirectory() as scratch:
        return reconstruct_scan(capture, Options(**options), Path(scratch), silent)


def layout_of(path, **options):
    with tempfile.TemporaryDirectory() as out:
        reconstruct(path, Path(out), Options(**options), silent)
        return lay_out(Path(out, "skeleton.npz"), silent)


def codes(notices):
    return {notice.code for notice in notices}


def assert_upright_in_metres(layout_from_truth, degrees=0.1, scale_error=1e-6):
    linear = np.asarray(layout_from_truth)[:3, :3]
    scale = np.cbrt(np.linalg.det(linear))
    assert abs(scale - 1) < scale_error
    assert np.degrees(np.arctan2(np.hypot(*linear[2, :2]), linear[2, 2])) < degrees
