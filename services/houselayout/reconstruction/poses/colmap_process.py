"""The process that `colmap` starts, and the only user of pycolmap: problem.npz in, solution.npz out."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pycolmap

Arrays = dict[str, Any]

ZOOM = 2  # COLMAP's tolerances are meant for pictures this much larger than ours


def write_database(problem: Arrays, path: Path) -> list[int]:
    """Image ids count from 1 in the pictures' order. Returns the cameras that must stay as they are."""
    with pycolmap.Database.open(path) as database, pycolmap.DatabaseTransaction(database):
        lens_of, panorama_of, side = problem["lens_of"], problem["panorama_of"], ZOOM * int(problem["side"])
        cameras = [_write_camera(database, ZOOM * focal, side) for focal in problem["focals"]]
        rigs = [_write_rig(database, [camera], np.eye(3)[None]) for camera in cameras]
        faces = []
        if (panorama_of >= 0).any():
            focal = ZOOM * problem["focals"][lens_of[panorama_of >= 0][0]]
            faces = [_write_camera(database, focal, side) for _ in problem["face_rotations"]]
            cube = _write_rig(database, faces, problem["face_rotations"])
        frames: dict[int, Any] = {}
        for row, xy in enumerate(np.split(problem["xy"], problem["starts"][1:-1])):
            whole = panorama_of[row] >= 0
            frame = frames.setdefault(panorama_of[row] if whole else -1 - row, pycolmap.Frame())
            frame.rig_id = cube if whole else rigs[lens_of[row]]
            camera = faces[frame.num_data_ids()] if whole else cameras[lens_of[row]]
            image = database.write_image(pycolmap.Image(name=str(row), camera_id=camera))
            database.write_keypoints(image, (ZOOM * xy + side / 2).astype(np.float32))
            frame.add_data_id(pycolmap.data_t(_sensor(camera), image))
        for frame in frames.values():
            database.write_frame(frame)
    return faces


def write_pairs(problem: Arrays, wanted: Any, path: Path) -> None:
    matches = np.split(problem["matches"].astype(np.uint32), np.cumsum(problem["match_counts"])[:-1])
    with pycolmap.Database.open(path) as database, pycolmap.DatabaseTransaction(database):
        for row in np.flatnonzero(wanted):
            geometry = pycolmap.TwoViewGeometry(config=pycolmap.TwoViewGeometryConfiguration.CALIBRATED)
            geometry.inlier_matches = matches[row]
            database.write_two_view_geometry(*problem["pairs"][row] + 1, geometry)


def _sensor(camera: int) -> Any:
    return pycolmap.sensor_t(pycolmap.SensorType.CAMERA, camera)


def _write_camera(database: Any, focal: float, side: int) -> int:
    camera = pycolmap.Camera(model="SIMPLE_RADIAL", width=side, height=side, params=[focal, side / 2, side / 2, 0])
    camera.has_prior_focal_length = True
    return int(database.write_camera(camera))


def _write_rig(database: Any, cameras: list[int], rotations: Any) -> int:
    rig = pycolmap.Rig()
    rig.add_ref_sensor(_sensor(cameras[0]))
    for camera, rotation in zip(cameras[1:], rotations[1:], strict=True):
        rig.add_sensor(_sensor(camera), pycolmap.Rigid3d(pycolmap.Rotation3d(rotation.T), np.zeros(3)))
    return int(database.write_rig(rig))


def mapper_options(fixed_cameras: list[int]) -> Any:
    """Few and short adjustments, since one of everything follows; one thread, so that a run can be repeated."""
    options = pycolmap.IncrementalPipelineOptions(
        num_threads=1,
        random_seed=0,
        extract_colors=False,
        min_model_size=3,
        min_num_matches=12,
        init_num_trials=60,
        ba_refine_sensor_from_rig=False,
        constant_cameras=set(fixed_cameras),
        ba_global_frames_ratio=1.5,
        ba_global_points_ratio=1.5,
        ba_global_max_refinements=2,
        ba_global_max_num_iterations=20,
        ba_global_function_tolerance=1e-4,
        ba_local_max_refinements=1,
        ba_local_max_num_iterations=8,
        ba_local_function_tolerance=1e-3,
    )
    options.mapper.init_min_tri_angle = 8
    options.mapper.init_min_num_inliers = 60
    options.mapper.abs_pose_min_num_inliers = 15
    return options


def solution_of(problem: Arrays, models: list[Any]) -> Arrays:
    """A picture that is in several models belongs to the largest, and a lens is as the largest found it."""
    count, starts = len(problem["lens_of"]), problem["starts"]
    rotations, centres, piece = np.tile(np.eye(3), (count, 1, 1)), np.zeros((count, 3)), np.full(count, -1)
    lenses = np.column_stack([problem["focals"], np.zeros(len(problem["focals"]))])
    point_of = np.full(starts[-1], -1)
    points: list[Any] = []
    for number, model in reversed(list(enumerate(models))):
        for image in (model.image(image_id) for image_id in model.reg_image_ids()):
            row = image.image_id - 1
            rotations[row], centres[row] = image.cam_from_world().rotation.matrix().T, image.projection_center()
            piece[row], point_of[starts[row] : starts[row + 1]] = number, -1
            lenses[problem["lens_of"][row]] = image.camera.params[0] / ZOOM, image.camera.params[3]
        for point in model.points3D.values():
            point_of[[starts[seen.image_id - 1] + seen.point2D_idx for seen in point.track.elements]] = len(points)
            points.append(point.xyz)
    return {
        "rotations": rotations,
        "centres": centres,
        "piece": piece,
        "lenses": lenses,
        "point_of": point_of,
        "points": np.array(points).reshape(-1, 3),
    }


def main(folder: Path) -> None:
    pycolmap.logging.minloglevel, pycolmap.logging.logtostderr = 2, True
    problem = dict(np.load(folder / "problem.npz"))
    database = folder / "database.db"
    options = mapper_options(write_database(problem, database))

    def mapped(pairs: Any, start: Path | str = "") -> list[Any]:
        write_pairs(problem, pairs, database)
        found = pycolmap.incremental_mapping(
            database, folder, folder / "models", options, start, next_image_callback=lambda: print(flush=True)
        )
        return sorted(found.values(), key=lambda model: -model.num_reg_images())

    models = mapped(~problem["spare"])
    inside = np.isin(problem["pairs"] + 1, list(models[0].reg_image_ids()) if models else []).all(1)
    if models and (needed := problem["spare"] & ~inside).any():
        models[0].write(folder)
        models[0] = mapped(needed, folder)[0]
    np.savez(folder / "solution.npz", **solution_of(problem, models))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
