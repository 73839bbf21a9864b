"""`houselayout evaluate` on one building, written in each format."""

import json
import shutil

import numpy as np
import pytest
import trimesh
from click.testing import CliRunner

from houselayout.cli.main import main
from houselayout.evaluation.graph_files import GraphFile
from houselayout.geometry.regions import edges
from houselayout.geometry.transforms import SWAP_GL_AND_CV, affine, rotation_from_vector, transform_points
from houselayout.simulation.building import build
from houselayout.simulation.design import Design
from houselayout.simulation.walking import walk
from houselayout.simulation.writing import write_truth

MOVE = affine(rotation_from_vector(np.array([0.1, 0.2, 1.0])), np.array([3.0, -8, 2]))


def evaluate(*arguments):
    return CliRunner().invoke(main, ["evaluate", *map(str, arguments)])


def means(*arguments):
    result = evaluate(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return {name: standing["mean"] for name, standing in json.loads(result.stdout).items()}


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def moved_graph(truth, matrix):
    def move(points):
        return transform_points(matrix, np.array(points)).tolist()

    graph = truth.model_dump(mode="json")
    for surface in graph["surfaces"]:
        surface.update(outer=move(surface["outer"]), holes=list(map(move, surface["holes"])))
    for aperture in graph["doors"] + graph["windows"]:
        aperture["corners"] = move(aperture["corners"])
    for stair in graph["stairs"]:
        stair["polygons"] = list(map(move, stair["polygons"]))
    return graph | {"layout_from_capture": matrix.tolist()}


def write_data_set(root, scene, building):
    layout = GraphFile.model_validate_json(building.truth.model_dump_json()).layout(by_flight=True)
    for folder, entities in (("structures/layouts_split_by_entity", layout.structures), ("stairs", layout.stairs)):
        (root / folder / scene).mkdir(parents=True)
        for index, entity in enumerate(entities):
            trimesh.Trimesh(**trimesh.triangles.to_kwargs(entity.triangles)).export(
                root / folder / scene / f"{index}.ply"
            )
    for kind in ("doors", "windows"):
        outlines = [{"vertices": item.corners, "normal": [0, 1, 0]} for item in getattr(building.truth, kind)]
        save(root / kind / f"{scene}.json", {kind: outlines})
    lens = {"fl_x": 1075, "fl_y": 1075, "cx": 630, "cy": 510, "w": 1280, "h": 1024}
    frames = [{"transform_matrix": (pose @ SWAP_GL_AND_CV).tolist(), **lens} for pose in walk(building, pace=20)]
    save(root / "poses" / f"{scene}.json", {"camera_model": "OPENCV", "frames": frames})


def scenescript_of(building):
    lines = []
    walls = [(wall, space) for space in building.plan.spaces.values() for wall in edges(space.outline)]
    for index, (wall, space) in enumerate(walls):
        (ax, ay), (bx, by) = wall.start, wall.end
        ends = f"a_x={ax}, a_y={ay}, a_z=0.0, b_x={bx}, b_y={by}, b_z=0.0"
        lines.append(f"make_wall, id={index}, {ends}, height={space.ceiling}, thickness=0.0")
    for kind, gaps in (("door", building.plan.doors), ("window", building.plan.windows)):
        for gap in gaps:
            host = int(np.argmin([wall.line.distance(gap.strip.line) for wall, _ in walls]))
            x, y = gap.strip.middle
            centre = f"position_x={x}, position_y={y}, position_z={(gap.bottom + gap.top) / 2}"
            size = f"width={gap.strip.length}, height={gap.top - gap.bottom}"
            lines.append(f"make_{kind}, id={1000 + len(lines)}, wall0_id={host}, wall1_id={host}, {centre}, {size}")
    return "\ufeff" + "\r\n".join([*lines, "make_bbox, id=3000, class=chair, position_x=1.0", ""])


def roomformer_of(building):
    def pixels(points):
        return np.round((np.array(points) + np.array([1, 2])) / (7, 12) * 256).tolist()

    plan = building.plan
    return {
        "room_polys": [pixels(space.outline.exterior.coords[:-1]) for space in plan.spaces.values()],
        "window_doors": [pixels([gap.strip.start, gap.strip.end]) for gap in plan.doors + plan.windows],
        "window_doors_types": [16] * len(plan.doors) + [17] * len(plan.windows),
        "min_coords": [-1, -2, -3],
        "max_coords": [6, 10, 0.3],
        "floor_z": 0,
        "ceiling_z": plan.spaces["R1"].ceiling,
    }


@pytest.fixture(scope="module")
def flat():
    return build(1, "two-rooms")


@pytest.fixture(scope="module")
def root(tmp_path_factory, flat):
    root = tmp_path_factory.mktemp("evaluation")
    for scene, building in (("flat", flat), ("house", build(1, Design(2, "u")))):
        write_data_set(root / "data", scene, building)
        save(root / "ours" / scene / "layout.json", moved_graph(building.truth, MOVE))
    save(root / "scenescript" / "flat.txt", scenescript_of(flat))
    save(root / "roomformer" / "flat" / "floor_0.json", roomformer_of(flat))
    return root


def test_three_methods_in_one_command(root):
    methods = [f"{name}={root / name}" for name in ("ours", "scenescript", "roomformer", "data")]
    scores = means(root / "data", *methods, "--scene", "flat")
    assert list(scores) == ["ours", "scenescript", "roomformer", "data"]
    for name, mean in scores.items():
        assert [mean[f"{kind}_f1@0.5"] for kind in ("structures", "doors", "windows", "stairs")] == [1] * 4, name
        assert mean["structures_average_f1"] == 1
        assert mean["depth_within_10cm_pct"] > 97


def test_our_stairs_meet_the_data_sets_flights(root):
    assert len(list((root / "data/stairs/house").iterdir())) == 2
    assert means(root / "data", f"ours={root / 'ours'}")["ours"]["stairs_average_f1"] == 1


def test_a_missing_building_scores_as_empty_and_is_named(root):
    result = evaluate(root / "data", f"[red]theirs={root / 'scenescript'}")
    assert "no prediction for house" in result.stderr
    assert "[red]theirs" in result.stdout
    assert "0.500" in next(line for line in result.stdout.splitlines() if "Structures, F1" in line)


def test_a_simulated_truth_places_each_capture(tmp_path, flat):
    captures = {"cloud.laz": {"capture_from_truth": MOVE.tolist()}, "video.mp4": {"fps": 6}}
    write_truth(flat, captures, tmp_path / "truth.json")
    save(tmp_path / "cloud/layout.json", moved_graph(flat.truth, MOVE) | {"layout_from_capture": np.eye(4).tolist()})
    stretched = np.diag([1.05, 1.05, 1.05, 1]) @ MOVE
    save(tmp_path / "video/layout.json", moved_graph(flat.truth, stretched))
    frames = [{"time": i / 6, "transform_matrix": (stretched @ pose).tolist()} for i, pose in enumerate(walk(flat))]
    save(tmp_path / "video/cameras.json", {"frames": frames[::9]})

    for capture, result, area_error in (("cloud.laz", "cloud", 0), ("video.mp4", "video", 10.25)):
        mean = means(tmp_path, f"ours={tmp_path / result}", "--capture", capture)["ours"]
        assert mean["structures_average_f1"] == mean["doors_average_f1"] == mean["levels_exact"] == 1
        assert mean["median_area_error_pct"] == pytest.approx(area_error, abs=0.01)
    assert "--capture" in evaluate(tmp_path, tmp_path / "cloud").output


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("flat.txt", "make_wall, id=0, a_x=1", "lacks 'a_y'"),
        ("flat.txt", "make_wall, id=0, a_x=one", "not name=number"),
        ("flat.txt", "Dear reader,", "not a SceneScript command"),
        ("flat.json", '{"surfaces": [', "Invalid JSON"),
        ("flat.json", '{"room_polys": []}', "min_coords"),
        ("flat.ply", "", "holds no prediction"),
    ],
)
def test_bad_predictions_are_named(root, tmp_path, name, content, cause):
    save(tmp_path / name, content)
    result = evaluate(root / "data", tmp_path)
    assert result.exit_code == 2
    assert cause in result.output
    assert str(tmp_path) in result.output


def test_bad_truths_are_named(root, tmp_path):
    assert "holds no truth.json" in evaluate(tmp_path, root / "ours").output
    assert "no scene attic" in evaluate(root / "data", root / "ours", "--scene", "attic").output
    shutil.copytree(root / "data", tmp_path / "data")
    save(tmp_path / "data/structures/layouts_split_by_entity/flat/0.ply", "not a mesh")
    assert "0.ply" in evaluate(tmp_path / "data", root / "ours").output
