"""One part of a building as a nerfstudio data set, and its renderings."""

import json
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import trimesh

from houselayout.geometry.arrays import Floats
from houselayout.geometry.transforms import SWAP_GL_AND_CV, transform_points
from houselayout.geometry.voxels import spread, thin
from houselayout.model.capture import Intrinsics
from houselayout.reconstruction.poses.posed import Shot
from houselayout.reconstruction.rgbd.pixels import pixel_rays
from houselayout.reconstruction.stereo.eyes import pinhole, undistorted

PICTURE_SIDE_PX = 640
SEEDS_PER_PICTURE = 20_000
SEED_SPACING_M = 0.025


def write_part(folder: Path, shots: Sequence[Shot], depths: Sequence[Floats], max_seeds: int) -> None:
    """Poses and depths are in metres. The splats start from the depths."""
    frames, seeds = [], []
    for index, (shot, known) in enumerate(zip(shots, depths, strict=True)):
        picture = undistorted(shot, PICTURE_SIDE_PX)
        lens = pinhole(shot.camera).intrinsics.resized(*picture.shape[1::-1])
        depth = cv2.resize(known, (lens.width, lens.height), interpolation=cv2.INTER_NEAREST_EXACT)
        cv2.imwrite(str(_picture_file(folder, index)), picture[..., ::-1])
        np.save(folder / f"{index:05d}-mm.npy", 1000 * depth)
        frames.append(_frame(index, lens, shot.camera.pose))
        pixels = np.flatnonzero(depth)
        pixels = pixels[spread(len(pixels), SEEDS_PER_PICTURE)]
        points = transform_points(shot.camera.pose, (pixel_rays(lens) * depth[..., None]).reshape(-1, 3)[pixels])
        seeds.append(np.c_[points, picture.reshape(-1, 3)[pixels]].astype(np.float32))
    cloud = np.concatenate(seeds)
    cloud = cloud[thin(cloud[:, :3], SEED_SPACING_M)]
    cloud = cloud[spread(len(cloud), max_seeds)]
    trimesh.PointCloud(cloud[:, :3], cloud[:, 3:].astype(np.uint8)).export(folder / "seeds.ply")  # type: ignore[no-untyped-call]
    (folder / "transforms.json").write_text(json.dumps({"frames": frames, "ply_file_path": "seeds.ply"}))


def read_rendering(folder: Path, index: int) -> Floats:
    """(h, w, 1) depth, 0 where the splats are not solid."""
    return np.asarray(np.load(rendering_file(_picture_file(folder, index))))


def rendering_file(picture: Path) -> Path:
    return picture.with_suffix(".rendered.npy")


def _picture_file(folder: Path, index: int) -> Path:
    return folder / f"{index:05d}.jpg"


def _frame(index: int, lens: Intrinsics, pose: Floats) -> dict[str, object]:
    return {
        "file_path": f"{index:05d}.jpg",
        "depth_file_path": f"{index:05d}-mm.npy",
        "transform_matrix": (pose @ SWAP_GL_AND_CV).tolist(),
        "w": lens.width,
        "h": lens.height,
        "fl_x": lens.fx,
        "fl_y": lens.fy,
        "cx": lens.cx,
        "cy": lens.cy,
    }
