"""Each kind of RGB capture, from its pictures to a scan."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from houselayout.model.capture import Capture
from houselayout.model.progress import silent
from houselayout.reconstruction.photos import reconstruct_photos, scan_of
from houselayout.reconstruction.poses.estimation import estimate_poses
from houselayout.reconstruction.survey import load_survey
from houselayout.simulation.filming import Film, Shoot
from houselayout.simulation.rendering import Panorama
from houselayout_shared.contracts.errors import CaptureRejected
from houselayout_shared.contracts.options import Options
from tests.support.photos import FPS, against, photos, video, wall_distances


@pytest.fixture(scope="module")
def walked(film, tmp_path_factory):
    keep = tmp_path_factory.mktemp("keep")
    return reconstruct_photos(film.capture(), Options(), keep / "scratch", silent, keep), keep


def truth_of(film, cameras):
    return film.poses[[int(camera.name[-9:-4]) for camera in cameras], :3, 3]


def test_ordered_photos_all_get_cameras_and_give_the_walls(film, walked):
    scan, _ = walked
    matrix, _, errors = against(scan.cameras, truth_of(film, scan.cameras))
    assert sorted(camera.name for camera in scan.cameras) == [frame.name for frame in film.capture().frames]
    assert errors.max() < 0.03
    assert matrix[2, 2] / np.linalg.norm(matrix[:3, 2]) > np.cos(np.radians(0.5))
    assert wall_distances(scan, matrix, film.building.truth).max() < 0.03
    assert not scan.warnings


def test_the_marker_gives_the_scale_within_its_bound(film, walked):
    scan, _ = walked
    _, zoom, _ = against(scan.cameras, truth_of(film, scan.cameras))
    assert scan.scale.source == "reference"
    assert abs(zoom - 1) < min(scan.scale.uncertainty, 0.01)


@pytest.mark.parametrize("given", ["camera_height", "ceiling_height", None])
def test_without_the_marker_the_bound_still_holds(film, walked, given):
    survey = load_survey(next(walked[1].glob("survey*.npz")))
    findings = survey.findings.model_copy(update={"cues": replace(survey.findings.cues, marker=None)})
    top = max(surface.outer[0][2] for surface in film.building.truth.surfaces if surface.kind == "ceiling")
    heights = {"camera_height": film.shoot.height, "ceiling_height": top - film.building.truth.levels[0].elevation}
    scan = scan_of(replace(survey, findings=findings), Options(**{given: heights[given]} if given else {}))
    _, zoom, _ = against(scan.cameras, truth_of(film, scan.cameras))
    assert scan.scale.source == ("reference" if given else "assumed")
    assert abs(zoom - 1) < (0.015 if given else scan.scale.uncertainty)
    assert [notice.code for notice in scan.warnings] == ([] if given else ["scale_assumed"])


def test_a_retry_reads_no_pictures(walked, tmp_path):
    scan, keep = walked
    again = reconstruct_photos(Capture("photos"), Options(), tmp_path, silent, keep)
    assert np.array_equal(again.points, scan.points)
    assert again.scale == scan.scale


def test_shuffled_photos_on_their_side_from_two_cameras(film, tmp_path):
    rng, pictures = np.random.default_rng(0), {}
    for index in range(0, len(film), 2):
        picture = film.image(index)[20:-20, 30:-30] if index % 8 == 0 else film.image(index)
        pictures[f"{rng.integers(10**6):06d}-{index:05d}.jpg"] = np.rot90(picture, rng.choice([0, 1, 3])).copy()
    scan = reconstruct_photos(photos(pictures), Options(camera_height=film.shoot.height), tmp_path, silent)
    matrix, zoom, errors = against(scan.cameras, truth_of(film, scan.cameras))
    assert scan.engines["poses"].startswith("COLMAP")
    assert len(scan.cameras) == len(pictures)
    assert np.median(errors) < 0.02
    assert matrix[2, 2] == pytest.approx(1, abs=0.02), "upright, and to scale"
    assert abs(zoom - 1) < 0.02
    assert wall_distances(scan, matrix, film.building.truth).max() < 0.04


def test_two_videos_and_a_loose_photo_make_one_model(film, tmp_path):
    cut, loose = len(film) // 2, 20
    starts = {"a.mp4": 0, "b.mp4": cut - 4}
    videos = (
        video("a.mp4", [film.image(index) for index in range(cut)]),
        video("b.mp4", [film.image(index) for index in range(starts["b.mp4"], len(film))]),
    )
    posed = estimate_poses(replace(photos({"c.jpg": film.image(loose)}), videos=videos), tmp_path, silent)
    rows = [loose if each.time is None else starts[each.name] + round(each.time * FPS) for each in posed.cameras]
    assert {camera.name for camera in posed.cameras} == {"a.mp4", "b.mp4", "c.jpg"}
    assert posed.share == 1
    assert np.median(against(posed.cameras, film.poses[rows, :3, 3])[2]) < 0.02


def test_panoramas(film, tmp_path):
    around = Film(film.building, Shoot(lens=Panorama(1024, 512)))
    capture = photos({f"{index:05d}.jpg": around.image(index) for index in range(len(around))})
    scan = reconstruct_photos(capture, Options(camera_height=around.shoot.height), tmp_path, silent)
    matrix, _, errors = against(scan.cameras, truth_of(around, scan.cameras))
    assert [camera.panorama for camera in scan.cameras] == [True] * len(around)
    assert errors.max() < 0.03
    assert matrix[2, 2] == pytest.approx(1, abs=0.02), "upright, and to scale"
    assert wall_distances(scan, matrix, film.building.truth).max() < 0.03


@pytest.mark.parametrize("in_order", [True, False])
def test_given_poses_keep_their_coordinates(film, tmp_path, in_order):
    capture = film.capture(posed=True)
    frames = capture.frames[::2] if in_order else tuple(np.random.default_rng(0).permutation(capture.frames[::3]))
    scan = reconstruct_photos(replace(capture, frames=frames), Options(units="m"), tmp_path, silent)
    matrix = np.linalg.inv(scan.layout_from_capture @ film.capture_from_truth)
    assert scan.scale.source == "sensor"
    assert matrix[2, 2] == pytest.approx(1, abs=1e-3)
    assert wall_distances(scan, matrix, film.building.truth).max() < 0.04


def _panned(picture, count):
    lens = np.array([[355, 0, 240], [0, 355, 180], [0, 0, 1.0]])
    turns = (cv2.Rodrigues(np.array([0, angle, 0]))[0] for angle in np.linspace(-0.25, 0.25, count))
    return [cv2.warpPerspective(picture, lens @ turn @ np.linalg.inv(lens), (480, 360)) for turn in turns]


@pytest.mark.parametrize("kind", ["one photo", "icons", "black video", "black photos", "on the spot", "still video"])
def test_pictures_that_give_no_depth_are_rejected_with_advice(film, tmp_path, kind):
    picture = film.image(10)
    capture = {
        "one photo": photos({"a.jpg": picture}),
        "icons": photos({"a.png": picture[:1, :2], "b.png": picture[:16, :16]}),
        "black video": Capture("video", videos=(video("a.mp4", [0 * picture] * 8),)),
        "black photos": photos({f"{index}.jpg": 0 * picture for index in range(4)}),
        "on the spot": Capture("video", videos=(video("a.mp4", _panned(picture, 20)),)),
        "still video": Capture("video", videos=(video("a.mp4", [picture] * 8),)),
    }[kind]
    with pytest.raises(CaptureRejected, match="Walk slowly") as raised:
        reconstruct_photos(capture, Options(), tmp_path, silent)
    assert raised.value.code == "poses_failed"


def test_a_video_that_is_mostly_dark_is_rejected_with_its_seconds(film, tmp_path):
    pictures = [film.image(index) * (index < 24) for index in range(60)]
    with pytest.raises(CaptureRejected, match=r"seconds [34] to 10 of walk\.mp4"):
        reconstruct_photos(Capture("video", videos=(video("walk.mp4", pictures),)), Options(), tmp_path, silent)
