import json

import numpy as np
import pytest
import trimesh
from click.testing import CliRunner

from houselayout.cli.main import main
from houselayout.model.skeleton import Label
from houselayout.pipeline.scan_files import LABEL_COLOURS
from tests.support import clouds, recordings
from tests.support.recordings import GL, put
from tests.support.scans import room_cloud, room_mesh, room_recording


def houselayout(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def assert_labelled(path):
    mesh = trimesh.load(path, process=False)
    labels = mesh.metadata["_ply_raw"]["vertex"]["data"]["label"]
    assert {Label.WALL, Label.FLOOR, Label.CEILING} <= set(labels)
    assert np.ptp(np.percentile(mesh.vertices[labels == Label.FLOOR, 2], [10, 90])) < 0.03
    assert (mesh.visual.vertex_colors[labels == Label.WALL, :3] == LABEL_COLOURS[Label.WALL]).all()
    return mesh


def test_run_writes_the_results_and_replaces_an_earlier_one(tmp_path):
    out, recording = tmp_path / "out", room_recording()
    result = houselayout("run", recordings.nerfstudio(recording, tmp_path / "capture"), "-o", out)
    assert (result.exit_code, "1 level, 1 room" in result.stdout) == (0, True)
    layout, cameras = (json.loads((out / name).read_text()) for name in ("layout.json", "cameras.json"))
    assert [frame["file_path"] for frame in cameras["frames"]][:2] == ["images/frame_0.jpg", "images/frame_1.jpg"]
    expected = np.array(layout["layout_from_capture"]) @ recording.poses @ GL
    np.testing.assert_allclose([frame["transform_matrix"] for frame in cameras["frames"]], expected, atol=1e-5)
    assert {"reading", "reconstruction", "skeleton"} <= set(layout["provenance"]["seconds"])
    assert layout["provenance"]["engines"]["reader"] == "nerfstudio"
    assert_labelled(out / "mesh.ply")

    mesh = clouds.obj(room_mesh().points, room_mesh().triangles, tmp_path / "scan.obj")
    assert houselayout("run", mesh, "-o", out).exit_code == 0
    assert len(assert_labelled(out / "mesh.ply").faces) == pytest.approx(len(room_mesh().triangles), rel=0.01)
    assert not {"cameras.json", "skeleton.npz"} & {path.name for path in out.iterdir()}


def test_a_rejection_exits_with_3_and_keeps_an_earlier_result(tmp_path):
    earlier = put(tmp_path / "out/layout.json", "{}")
    result = houselayout("run", put(tmp_path / "scan.laz", b""), "-o", tmp_path / "out")
    assert (result.exit_code, "scan.laz: it is empty" in result.stderr) == (3, True)
    assert list(earlier.parent.iterdir()) == [earlier]


def test_results_never_overwrite_the_capture(tmp_path):
    capture = put(tmp_path / "mesh.ply", "the only copy")
    assert houselayout("run", capture, "-o", tmp_path).exit_code == 2
    assert capture.read_text() == "the only copy"


def test_inspect_says_what_is_used_and_skipped(tmp_path):
    folder = recordings.polycam(room_recording(), tmp_path / "capture")
    put(folder / "invoice.pdf", "%PDF")
    result = houselayout("inspect", folder)
    assert result.exit_code == 0
    for words in ("polycam", f"{len(room_recording().poses)} with depth", "invoice.pdf: not needed", "looks good"):
        assert words in result.stdout


def test_inspect_sends_the_user_back_for_half_a_room(tmp_path):
    points = room_cloud().points
    corner = points[(points[:, :2] < np.median(points[:, :2], axis=0)).all(axis=1) & (points[:, 2] > -0.05)]
    result = houselayout("inspect", "--json", clouds.ply(corner, tmp_path / "scan.ply"))
    assert (result.exit_code, json.loads(result.stdout)["rejection"]["code"]) == (3, "no_room")


def test_inspect_answers_in_json_when_nothing_can_be_read(tmp_path):
    result = houselayout("inspect", "--json", put(tmp_path / "scan.laz", b""))
    assert (result.exit_code, json.loads(result.stdout)["rejection"]["code"]) == (3, "unreadable")


def test_inspect_names_dark_photos(tmp_path):
    for number, image in enumerate(room_recording().images[:9]):
        put(tmp_path / f"{number}.jpg", image // 6 if number % 3 == 0 else image)
    report = json.loads(houselayout("inspect", "--json", tmp_path).stdout)
    doubts = {doubt["code"]: doubt["message"] for doubt in report["doubts"]}
    assert ("0.jpg" in doubts["dark_pictures"], "few_pictures" in doubts, report["rejection"]) == (True, True, None)
