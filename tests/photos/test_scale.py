import cv2
import numpy as np
import pypdfium2
import pytest
from click.testing import CliRunner

from houselayout.cli.marker import marker
from houselayout.model.progress import silent
from houselayout.model.views import Camera
from houselayout.reconstruction.poses.posed import Shot
from houselayout.reconstruction.scale.choice import Cues, choose_scale
from houselayout.reconstruction.scale.estimate import Estimate
from houselayout.reconstruction.scale.marker import marker_scale
from houselayout.reconstruction.scale.sheet import DICTIONARY, MARKER_ID, SIDE_MM
from houselayout.simulation.rendering import Renderer, pinhole
from houselayout_shared.contracts.options import Options
from tests.support.photos import photos

USUAL = Estimate(1.0, 0.05, "door height")


@pytest.mark.parametrize(("paper", "width_mm"), [("a4", 210), ("letter", 215.9)])
def test_the_printed_square_has_its_stated_size(tmp_path, paper, width_mm):
    assert CliRunner().invoke(marker, ["-o", str(tmp_path / "sheet.pdf"), "--paper", paper]).exit_code == 0
    page = pypdfium2.PdfDocument(tmp_path / "sheet.pdf")[0].render(scale=4 * 25.4 / 72, grayscale=True).to_numpy()
    (corners,), ids, _ = cv2.aruco.ArucoDetector(DICTIONARY).detectMarkers(page)
    assert ids.ravel().tolist() == [MARKER_ID]
    assert page.shape[1] / 4 == pytest.approx(width_mm, abs=0.5)
    assert np.ptp(corners[0], axis=0) / 4 == pytest.approx([SIDE_MM, SIDE_MM], abs=0.5)


def test_a_marker_of_a_few_pixels_is_measured_without_bias(film):
    sheet, lens = np.array(film.shoot.sheets[0].centre), pinhole(320, 240)
    local = np.einsum("pji,pj->pi", film.poses[:, :3, :3], sheet - film.poses[:, :3, 3])
    poses = film.poses[(np.abs(local[:, :2]) < local[:, 2:] * 0.45).all(1)]
    renderer = Renderer(film.building, sheets=film.shoot.sheets)
    frames = photos({f"{row}.jpg": renderer.image(pose, lens) for row, pose in enumerate(poses)}).frames
    shots = [Shot(frame, Camera(frame.name, lens, pose)) for frame, pose in zip(frames, poses, strict=True)]
    assert marker_scale(shots, np.zeros((0, 3)), 1.1, silent).metres_per_unit == pytest.approx(1, abs=0.003)


def test_the_marker_outranks_a_stated_height_and_the_user_hears_of_it():
    cues = Cues(USUAL, 1.5, None, Estimate(1.0, 0.005, "the printed marker"), None)
    metres_per_unit, scale, notices = choose_scale(cues, Options(camera_height=1.9))
    assert (metres_per_unit, scale.source) == (1.0, "reference")
    assert [notice.code for notice in notices] == ["scale_disputed"]


def test_a_height_that_cannot_be_measured_is_not_passed_off_as_a_reference():
    _, scale, notices = choose_scale(Cues(USUAL, 1.5, None, None, None), Options(ceiling_height=2.5))
    assert scale.source == "assumed"
    assert [notice.code for notice in notices] == ["height_unused", "scale_assumed"]


def test_two_heights_that_disagree_widen_the_bound():
    cues = Cues(USUAL, 1.5, 2.5, None, None)
    agreed, disputed = (choose_scale(cues, Options(camera_height=1.5, ceiling_height=top))[1] for top in (2.5, 3.0))
    assert disputed.uncertainty > 3 * agreed.uncertainty
